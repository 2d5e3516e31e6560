"""Stream a shard as blocks of UTF-8 text, whatever its format and compression."""

import bz2
import codecs
import io
import json
import lzma
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from isal import igzip, isal_zlib

from relsim_core.data.decoding import best_reading
from relsim_core.errors import RelSimError

BLOCK = 1 << 22
TEXT_FIELDS = ("text", "content", "contents", "raw_content", "body", "article", "abstract", "sentence")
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


def read_blocks(path: str) -> Iterator[bytes]:
    """Blocks of about `BLOCK` bytes that end between sentences. Damage anywhere raises `RelSimError`."""
    try:
        with Path(path).open("rb") as file:
            magic = file.read(8)
        if magic.startswith(b"PAR1") or path.lower().endswith(".parquet"):
            yield from _join(_parquet_documents(path))
            return
        opener = next((how for start, how in _DECOMPRESSORS.items() if magic.startswith(start)), pa.OSFile)
        if opener is pa.OSFile and path.lower().endswith((".gz", ".bz2", ".xz", ".zst", ".lz4")):
            raise RelSimError("it is not compressed as its name says, so the download may have failed")
        with opener(path) as stream:
            sample = stream.read(_SAMPLE)
        encoding = _encoding(sample)
        is_json = _JSON_NAME.search(path) or _JSON_START.match(sample.decode(encoding, "replace"))
        with opener(path) as stream, io.TextIOWrapper(stream, encoding=encoding, errors="replace") as text:
            if is_json:
                yield from _join(_json_documents(text))
            elif encoding == _UTF8:
                yield from _text_blocks(lambda: stream.read(BLOCK).removeprefix(codecs.BOM_UTF8))
            else:
                yield from _text_blocks(lambda: text.read(BLOCK).encode())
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
        yield _plain_line_ends(block[:end])
        block = block[end:] + more
    yield _plain_line_ends(block)


def _plain_line_ends(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def _text_field(names: Iterable[str]) -> str:
    spelled = {name.strip().lower(): name for name in names}
    for field in TEXT_FIELDS:
        if field in spelled:
            return spelled[field]
    raise RelSimError(f"it has no field named text; its fields are: {', '.join(spelled.values())[:200]}")


def _json_documents(text: io.TextIOWrapper) -> Iterator[str | None]:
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
        yield document


def _parquet_documents(path: str) -> Iterator[str | None]:
    with pq.ParquetFile(path, buffer_size=BLOCK, pre_buffer=False) as file:
        field = _text_field(file.schema_arrow.names)
        for batch in file.iter_batches(batch_size=512, columns=[field], use_threads=False):
            for document in batch.column(0).to_pylist():
                if not isinstance(document, str | None):
                    raise RelSimError(f"its column {field} does not hold strings")
                yield document


def _join(documents: Iterable[str | None]) -> Iterator[bytes]:
    """A blank line keeps documents apart."""
    block, size = [], 0
    for document in filter(None, documents):
        block.append(_plain_line_ends(document.encode(errors="replace")))
        size += len(block[-1])
        if size >= BLOCK:
            yield b"\n\n".join(block)
            block, size = [], 0
    if block:
        yield b"\n\n".join(block)
