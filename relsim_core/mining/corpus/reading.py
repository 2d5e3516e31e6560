"""Stream a shard as records or as blocks of UTF-8 text, whatever its format and compression."""

import bz2
import codecs
import io
import json
import lzma
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from isal import igzip, isal_zlib

from relsim_core.data.decoding import best_reading
from relsim_core.errors import RelSimError

T = TypeVar("T")
BLOCK = 1 << 22
TEXT_FIELDS = ("text", "content", "contents", "raw_content", "body", "article", "abstract", "sentence")
ID_FIELDS = ("id", "_id", "doc_id", "document_id", "doc_key", "docid", "pmid")
_LONGEST_RECORD = 1 << 27
_SAMPLE = 1 << 16
_UTF8 = "utf_8_sig"
_DECOMPRESSORS: dict[bytes, Callable[[str], Any]] = {
    b"\x1f\x8b": igzip.open,
    **{b"BZh%d" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda path: pa.input_stream(path, compression="zstd"),
    b"\x04\x22\x4d\x18": lambda path: pa.input_stream(path, compression="lz4"),
}
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.\w+)?$", re.IGNORECASE)
_JSON_START = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
# Where to cut a block, best first: after a paragraph, a sentence, a line or a word.
_CUTS = [re.compile(b"(?s).*" + end) for end in (rb"[.?!\n]\r?\n", rb"[.?!] (?=[A-Z])", rb"\n", rb" ")]
_FAULTS: tuple[Any, ...] = (OSError, EOFError, UnicodeError, isal_zlib.error, lzma.LZMAError, pa.ArrowException)


class Record(NamedTuple):
    position: int
    """Its line or row, from 1."""
    id: object
    """None if it has no field in `ID_FIELDS`."""
    text: str


def read_blocks(path: str) -> Iterator[bytes]:
    """Blocks of about `BLOCK` bytes that end between sentences. Damage anywhere raises `RelSimError`."""
    return map(_plain_line_ends, read_shard(path, _join, iter))


def read_shard(
    path: str,
    from_records: Callable[[Iterator[Record]], Iterator[T]],
    from_blocks: Callable[[Iterator[bytes]], Iterator[T]],
) -> Iterator[T]:
    """What `from_records` makes of JSON Lines or Parquet, or `from_blocks` of plain text."""
    try:
        with Path(path).open("rb") as file:
            magic = file.read(8)
        if magic.startswith(b"PAR1") or path.lower().endswith(".parquet"):
            yield from from_records(_parquet_records(path))
            return
        opener = next((how for start, how in _DECOMPRESSORS.items() if magic.startswith(start)), pa.OSFile)
        if opener is pa.OSFile and path.lower().endswith((".gz", ".bz2", ".xz", ".zst", ".lz4")):
            raise RelSimError("it is not compressed as its name says, so the download may have failed")
        with opener(path) as stream:
            sample = stream.read(_SAMPLE)
        encoding = _encoding(sample)
        is_json = _JSON_NAME.search(path) or _JSON_START.match(sample.decode(encoding, "replace"))
        with opener(path) as stream, io.TextIOWrapper(stream, encoding, errors="replace", newline="") as text:
            if is_json:
                yield from from_records(_json_records(text))
            elif encoding == _UTF8:
                yield from from_blocks(_text_blocks(lambda: stream.read(BLOCK).removeprefix(codecs.BOM_UTF8)))
            else:
                yield from from_blocks(_text_blocks(lambda: text.read(BLOCK).encode()))
    except _FAULTS as error:
        raise RelSimError(getattr(error, "strerror", None) or str(error)) from error


def _encoding(sample: bytes) -> str:
    # A sample cut inside a character would pass for another encoding.
    end = len(sample)
    while len(sample) == _SAMPLE and end > 2 and (sample[end - 1] > 127 or sample[end - 2] > 127):
        end -= 2
    match = best_reading(sample[:end])
    binary = sample.startswith((b"%PDF", b"PK\x03\x04"))
    if match is None or binary or str(match).count("\0") > max(2, end // 1000):
        raise RelSimError("it is not plain text, JSON Lines or Parquet (unpack archives, convert documents)")
    return _UTF8 if match.encoding in {"utf_8", "ascii"} else match.encoding


def _text_blocks(read: Callable[[], bytes]) -> Iterator[bytes]:
    block = read()
    while more := read():
        cuts = (cut.match(block, max(0, len(block) - _SAMPLE)) for cut in _CUTS)
        end = next((match.end() for match in cuts if match), len(block))
        yield block[:end]
        block = block[end:] + more
    yield block


def _plain_line_ends(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


@lru_cache(maxsize=64)
def field_among(names: tuple[str, ...], wanted: tuple[str, ...]) -> str | None:
    """The first of the wanted fields that is there, in any letter case."""
    spelled = {name.strip().lower(): name for name in names}
    return next((spelled[field] for field in wanted if field in spelled), None)


def _text_field(names: Iterable[str]) -> str:
    fields = tuple(names)
    if field := field_among(fields, TEXT_FIELDS):
        return field
    raise RelSimError(f"it has no field named text; its fields are: {', '.join(fields)[:200]}")


def _json_records(text: io.TextIOWrapper) -> Iterator[Record]:
    for number, line in enumerate(iter(lambda: text.readline(_LONGEST_RECORD), ""), 1):
        if line.isspace():
            continue
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise RelSimError(f"line {number} is not one whole JSON object, as JSON Lines requires")
        try:
            document = record["text" if "text" in record else _text_field(record)]
        except RelSimError as error:
            raise RelSimError(f"at line {number}, {error}") from None
        if not isinstance(document, str | None):
            raise RelSimError(f"at line {number}, the text is not a string")
        id_field = field_among(tuple(record), ID_FIELDS)
        yield Record(number, record[id_field] if id_field else None, document or "")


def _parquet_records(path: str) -> Iterator[Record]:
    with pq.ParquetFile(path, buffer_size=BLOCK, pre_buffer=False) as file:
        names = tuple(file.schema_arrow.names)
        field, id_field = _text_field(names), field_among(names, ID_FIELDS)
        columns = [field, id_field] if id_field else [field]
        batches = file.iter_batches(batch_size=512, columns=columns, use_threads=False)
        for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            if not isinstance(row[field], str | None):
                raise RelSimError(f"its column {field} does not hold strings")
            yield Record(number, row.get(id_field), row[field] or "")


def _join(records: Iterable[Record]) -> Iterator[bytes]:
    """A blank line keeps documents apart."""
    block, size = [], 0
    for document in filter(None, (record.text for record in records)):
        block.append(document.encode(errors="replace"))
        size += len(block[-1])
        if size >= BLOCK:
            yield b"\n\n".join(block)
            block, size = [], 0
    if block:
        yield b"\n\n".join(block)
