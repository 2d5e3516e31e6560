"""A dataset's content as it is stored: JSON, with the documents field by field."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any, get_type_hints

import msgspec

from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive, documented, without_cycle_collection
from relsim_core.data.documents import Document, Schema, SourceTable
from relsim_core.data.releases import identified
from relsim_core.errors import RelSimError

_TYPES = get_type_hints(Document)


class Snapshot(msgspec.Struct, frozen=True):
    documents: tuple[Document, ...]
    schema: Schema
    tables: tuple[SourceTable, ...] = ()
    credit: str = ""
    retired: tuple[Document, ...] = ()
    """What updates took away, the latest first: whole documents, and earlier states of those that lost a mention.
    One that comes back gets its old id, and so its labels."""

    @classmethod
    def of(cls, dataset: Dataset) -> "Snapshot":
        dataset = documented(dataset)
        return cls(dataset.documents, dataset.schema, dataset.tables, dataset.credit)

    def dataset(self, name: str, id: str) -> Dataset:
        bare = Dataset(name, (), self.credit, id=id, documents=self.documents, schema=self.schema, tables=self.tables)
        return identified(derive(bare))

    @without_cycle_collection()
    def encode(self) -> bytes:
        try:
            stored = _Stored(_columns(self.documents), self.schema, self.tables, self.credit, _columns(self.retired))
            return msgspec.json.encode(stored)
        except UnicodeEncodeError as error:
            around = ascii(error.object[max(0, error.start - 30) : error.end])
            raise RelSimError(f"The text {around} ends in half a character, which cannot be stored.") from error


class _Column(msgspec.Struct, omit_defaults=True):
    """One field of all documents. Most fields have few distinct values, and reading each once is twice as
    fast. Records within a value, such as mentions, are arrays of their fields."""

    values: msgspec.Raw
    positions: list[int] | None = None
    """Each document's place in `values`, unless they all differ."""


class _Stored(msgspec.Struct):
    documents: dict[str, _Column]
    schema: Schema
    tables: tuple[SourceTable, ...] = ()
    credit: str = ""
    retired: dict[str, _Column] = {}


def _columns(documents: Sequence[Document]) -> dict[str, _Column]:
    columns = {}
    for field, values in zip(Document._fields, zip(*documents, strict=True), strict=False):
        places: dict[Any, int] = {}
        positions = [places.setdefault(value, len(places)) for value in values]
        distinct = msgspec.Raw(msgspec.json.encode(list(places)))
        columns[field] = _Column(distinct, positions if len(places) < len(values) else None)
    return columns


def _documents(columns: dict[str, _Column]) -> tuple[Document, ...]:
    """A field that came after the dataset was stored takes its default."""

    def values(field: str) -> Iterable[Any]:
        if field not in columns:
            return repeat(Document._field_defaults[field])
        distinct = msgspec.json.decode(columns[field].values, type=list[_TYPES[field]])  # type: ignore[valid-type]
        positions = columns[field].positions
        return distinct if positions is None else map(distinct.__getitem__, positions)

    return tuple(map(Document._make, zip(*map(values, Document._fields), strict=False))) if columns else ()


@without_cycle_collection()
def decode(content: bytes, name: str) -> Snapshot:
    try:
        stored = msgspec.json.decode(content, type=_Stored)
        documents, retired = _documents(stored.documents), _documents(stored.retired)
    except (msgspec.DecodeError, LookupError) as error:
        raise RelSimError(f"The stored dataset {name} is damaged ({error}). Restore a backup.") from error
    return Snapshot(documents, stored.schema, stored.tables, stored.credit, retired)
