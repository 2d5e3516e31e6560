"""The documents in a corpus's files, one at a time."""

import csv
import io
import os
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from relsim_core.errors import RelSimError
from relsim_core.mining.corpus.reading import ID_FIELDS, TEXT_FIELDS, Record, field_among, read_shard
from relsim_core.text.sentences import split_sentences

_TABLE_NAME = re.compile(r"\.[ct]sv(\.\w+)?$", re.IGNORECASE)
_LINE_END = re.compile(r"\r\n|[\r\n]")
_LONGEST_CELL = 1 << 27


class Text(NamedTuple):
    id: str | int
    """The record's own id, or else its file and line, as in `notes.txt:12`."""
    text: str


def read_texts(paths: Sequence[str]) -> Generator[Text, None, None]:
    """A document is a record of JSON Lines or Parquet, a row of a table, or a paragraph of plain text."""
    folder = os.path.commonpath([Path(path).parent for path in paths]) if paths else ""
    for path in paths:
        name = Path(path).relative_to(folder).as_posix()
        try:
            for record in read_shard(path, iter, partial(_plain_records, is_table=bool(_TABLE_NAME.search(path)))):
                yield Text(_id_of(record, name), record.text)
        except (RelSimError, csv.Error) as error:
            raise RelSimError(f"Cannot read {name}: {error}.") from error


def uploaded_texts(files: Iterable[tuple[str, bytes]], enough: int) -> list[Text]:
    """From each file's name and content. Reading stops once past `enough` characters: a file may be compressed."""
    texts, size = [], 0
    with TemporaryDirectory() as folder:
        for name, content in files:
            path = Path(folder, Path(name).name)
            path.write_bytes(content)
            with closing(read_texts([str(path)])) as reading:
                for text in reading:
                    texts.append(text)
                    size += len(text.text)
                    if size > enough:
                        return texts
    return texts


def pasted_texts(text: str) -> list[Text]:
    return [Text(_id_of(record, "text"), record.text) for record in _paragraphs(iter([text]))]


def _id_of(record: Record, file: str) -> str | int:
    if record.id in (None, ""):
        return f"{file}:{record.position}"
    return record.id if isinstance(record.id, int) else str(record.id)


def _plain_records(blocks: Iterator[bytes], is_table: bool) -> Iterator[Record]:
    decoded = (block.decode(errors="replace") for block in blocks)
    return _rows(decoded) if is_table else _paragraphs(decoded)


def _paragraphs(blocks: Iterator[str]) -> Iterator[Record]:
    """A paragraph ends with the first line that ends with a sentence, so a wrapped sentence stays whole."""
    line = 1
    for block in blocks:
        spans: list[tuple[int, int]] = []
        for start, end in split_sentences(block):
            if spans and not _LINE_END.search(block, spans[-1][1], start):
                start = spans.pop()[0]
            spans.append((start, end))
        counted_to = 0
        for start, end in spans:
            line += len(_LINE_END.findall(block, counted_to, start))
            counted_to = start
            yield Record(line, None, block[start:end])
        line += len(_LINE_END.findall(block, counted_to))


def _rows(blocks: Iterator[str]) -> Iterator[Record]:
    """Rows above the header, such as a title, are passed over."""
    csv.field_size_limit(_LONGEST_CELL)
    lines = chain.from_iterable(io.StringIO(block, newline="") for block in blocks)
    for header_line, line in enumerate(lines, 1):
        for separator in ",\t;":
            header = tuple(next(csv.reader([line], delimiter=separator), ()))
            if field := field_among(header, TEXT_FIELDS):
                id_field = field_among(header, ID_FIELDS)
                for number, row in enumerate(csv.DictReader(lines, header, delimiter=separator), header_line + 1):
                    if any(row.values()):
                        yield Record(number, row[id_field] if id_field else None, row[field] or "")
                return
    raise RelSimError(f"it has no column with the documents. Name that column one of: {', '.join(TEXT_FIELDS)}")
