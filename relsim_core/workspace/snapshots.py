"""A dataset's content as it is stored: JSON in which each record is an array of its fields."""

import msgspec

from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive, documented, without_cycle_collection
from relsim_core.data.documents import Document, Schema, SourceTable
from relsim_core.data.releases import identified
from relsim_core.errors import RelSimError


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

    def encode(self) -> bytes:
        try:
            return msgspec.json.encode(self)
        except UnicodeEncodeError as error:
            around = ascii(error.object[max(0, error.start - 30) : error.end])
            raise RelSimError(f"The text {around} ends in half a character, which cannot be stored.") from error


@without_cycle_collection()
def decode(content: bytes, name: str) -> Snapshot:
    try:
        return msgspec.json.decode(content, type=Snapshot)
    except msgspec.DecodeError as error:
        raise RelSimError(f"The stored dataset {name} is damaged ({error}). Restore a backup.") from error
