"""Two arrays for each sentence that the encoder has read, in a file of their own."""

import os
from contextlib import suppress
from pathlib import Path

import numpy as np

from relsim_core.storage import atomic_write

Arrays = tuple[np.ndarray, np.ndarray]
CACHE_BYTES = 8 << 30
"""For each folder of such files."""


def load_arrays(path: Path) -> Arrays | None:
    with suppress(OSError, ValueError, EOFError), path.open("rb") as file:
        # Marks it as used lately, which a read-only cache refuses.
        with suppress(OSError):
            os.utime(path)
        return np.load(file), np.load(file)
    return None


def save_arrays(path: Path, arrays: Arrays) -> None:
    """A full disk costs the next call time, not this one its result."""
    with suppress(OSError), atomic_write(path) as scratch, scratch.open("wb") as file:
        for array in arrays:
            np.save(file, array)
