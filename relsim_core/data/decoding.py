"""Turn a file's bytes into text."""

import math

import charset_normalizer

from relsim_core.errors import RelSimError


def decode(raw: bytes, name: str = "The file") -> str:
    """Line ends stay as they are, since offsets into the text count them."""
    if (reading := best_reading(raw)) is None:
        raise RelSimError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(reading)


def best_reading(raw: bytes) -> charset_normalizer.CharsetMatch | None:
    # Tags and emoji look like a mess to the library, so no reading is ruled out for being messy,
    # and it need not spend time on measuring the mess.
    matches = charset_normalizer.from_bytes(
        raw,
        steps=1,
        chunk_size=16,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    return min(matches, key=lambda match: match.encoding == "cp1252", default=None)
