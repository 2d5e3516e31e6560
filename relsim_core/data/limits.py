"""How much input is accepted. Each limit is well above the largest public relation datasets."""

from relsim_core.errors import RelSimError

MEGABYTE = 1 << 20
MAX_FILE_BYTES = 200 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_PACKING = 100
"""How many times its size an archive may unpack to, beyond the first `FREELY_UNPACKED_BYTES`."""
FREELY_UNPACKED_BYTES = 50 * MEGABYTE
MAX_FILES = 100_000
MAX_ARCHIVE_DEPTH = 3
MAX_RECORDS = 1_000_000
MAX_BAD_RECORDS = 100_000
MAX_LINES = 10_000_000
MAX_TABLE_LINES = 3_000_000
MAX_LINE_CHARS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000
MAX_WORKBOOK_CELLS = 10_000_000
MAX_JSON_CONTAINERS = 8_000_000
MAX_SEPARATORS = 40_000_000
MAX_SENTENCE_CHARS = 5_000
MAX_SENTENCE_MENTIONS = 100
MAX_UNLINKED_PAIRS = 3_000_000


def check_file_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise RelSimError(f"{name} is over the limit of {MAX_FILE_BYTES // MEGABYTE} MB a file. Split it.")


def check_unpacked_size(name: str, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise RelSimError(
            f"{name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB. "
            "Give only the files that hold the examples."
        )


def check_packing(name: str, packed: int, unpacked: int) -> None:
    if unpacked > FREELY_UNPACKED_BYTES and unpacked > MAX_PACKING * packed:
        raise RelSimError(
            f"{name} unpacks to more than the limit of {MAX_PACKING} times its size, so it is nearly all repetition. "
            "If that is meant, unpack it first."
        )


def check_count(name: str, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise RelSimError(f"{name} is over the limit of {limit:,} {what} a file. Split it.")


def check_record_count(name: str, count: int) -> None:
    check_count(name, count, MAX_RECORDS, "records")


def check_sentence_length(length: int) -> None:
    if length > MAX_SENTENCE_CHARS:
        raise RelSimError(f"the text has {length:,} characters; the limit is {MAX_SENTENCE_CHARS:,}")
