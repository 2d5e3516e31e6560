"""Plain documents, from what users paste or upload."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from relsim_core.data import limits
from relsim_core.data.decoding import decode
from relsim_core.data.documents import Document, Mention, Relation, pair_id
from relsim_core.data.files import unpack
from relsim_core.data.formats.recognise import tables_in
from relsim_core.data.formats.table_files import CellTable
from relsim_core.data.markup import TAG, untag
from relsim_core.errors import RelSimError
from relsim_core.extraction.texts import read_texts
from relsim_core.mining.corpus.reading import ID_FIELDS, TEXT_FIELDS, field_among
from relsim_core.text.sentences import split_sentences
from relsim_core.text.tokens import Span

TEXT_SUFFIXES = ("txt", "text", "md")
TABLE_SUFFIXES = ("csv", "tsv", "xlsx", "jsonl", "parquet")
_ROWS_ABOVE_HEADER = 20
_BLANK_LINE = re.compile(r"\n\s*\n")
_PIECE = re.compile(rf"\S.{{0,{limits.MAX_SENTENCE_CHARS - 1}}}(?<!\s)(?!\S)|\S{{1,1000}}", re.DOTALL)


def raw_document(name: str, text: str) -> Document:
    """The text stays as it is, line ends included, so that offsets hold in the user's own file."""
    return Document(name, text, source_id=name, sentences=tuple(_sentences(text)), name=name, raw=True)


def _sentences(text: str) -> Iterator[Span]:
    """One that is too long to give examples is cut between words."""
    for start, end in split_sentences(text):
        if end - start <= limits.MAX_SENTENCE_CHARS:
            yield start, end
        else:
            yield from (piece.span() for piece in _PIECE.finditer(text, start, end))


def pasted_documents(text: str, name: str = "text") -> list[Document]:
    """A blank line parts two documents. So does any line end, if the text has pairs in <e1> and <e2> tags."""
    pieces = text.splitlines() if TAG.search(text) else _BLANK_LINE.split(text)
    numbered = ((f"{name}-{number}", piece.strip()) for number, piece in enumerate(pieces, 1) if piece.strip())
    return [_tagged(*named) if TAG.search(named[1]) else raw_document(*named) for named in numbered]


def _tagged(name: str, line: str) -> Document:
    try:
        text, *spans = untag(line)
    except RelSimError as error:
        raise RelSimError(f"{name}: {error}.") from None
    mentions = (Mention("e1", (spans[0],)), Mention("e2", (spans[1],)))
    link = Relation(pair_id("e1", "e2"), "e1", "e2")
    return raw_document(name, text)._replace(mentions=mentions, relations=(link,), sentences=((0, len(text)),))


def file_documents(files: Iterable[tuple[str, bytes]]) -> list[Document]:
    """A text file is a document, as is a row of a table or a record of JSON Lines. Archives are unpacked."""
    documents: list[Document] = []
    for name, content in sorted(unpack(files)):
        path = PurePosixPath(name)
        suffix = path.suffix[1:].lower()
        if suffix in ("jsonl", "parquet"):
            documents += _records(path.name, content)
        elif suffix in TABLE_SUFFIXES and (tables := tables_in(name, content)):
            documents += _rows(tables, path.stem)
        elif suffix not in TEXT_SUFFIXES:
            raise RelSimError(
                f"{name} is neither plain text nor a table of texts. Give {', '.join(TEXT_SUFFIXES + TABLE_SUFFIXES)} "
                "files. Documents that are annotated already open here once they are imported on the Data page."
            )
        elif TAG.search(text := decode(content, name)):
            documents += pasted_documents(text, path.stem)
        else:
            documents.append(raw_document(path.stem, text))
    return documents


def _records(name: str, content: bytes) -> list[Document]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_bytes(content)
        return [raw_document(str(id), text) for id, text in read_texts([str(path)])]


def _rows(tables: list[CellTable], name: str) -> list[Document]:
    """The other columns become notes. A title above the header is passed over, and so is a sheet without texts."""
    documents: list[Document] = []
    for table in tables:
        if table.problems:
            raise RelSimError(str(table.problems[0]))
        for number, header in enumerate(table.rows[:_ROWS_ABOVE_HEADER], 1):
            if text_column := field_among(tuple(header), TEXT_FIELDS):
                id_column = field_among(tuple(header), ID_FIELDS)
                for row, place in zip(table.rows[number:], table.places[number:], strict=True):
                    if len(row) > len(header):
                        raise RelSimError(f"{table.file}, {place}: more cells than columns. Put the text in quotes.")
                    cells = dict(zip(header, row, strict=False))
                    id = cells.pop(id_column or "", "").strip() or f"{name}-{len(documents) + 1}"
                    document = raw_document(id, cells.pop(text_column, ""))
                    documents.append(document._replace(notes=tuple(cells.items())))
                break
    if not documents:
        choices = ", ".join(TEXT_FIELDS)
        raise RelSimError(f"{tables[0].file} has no column with the documents. Name that column one of: {choices}.")
    return documents
