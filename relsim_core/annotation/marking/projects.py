"""Start a project from documents and a schema, add to it, and rename its mention types."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace as with_fields

from relsim_core.annotation.marking.project import Project, terms_event
from relsim_core.annotation.marking.schema_text import checked_type_name
from relsim_core.annotation.marking.texts import raw_document
from relsim_core.caching import digest
from relsim_core.data.dataset import Dataset
from relsim_core.data.documents import Document, RelationType, Schema
from relsim_core.errors import RelSimError
from relsim_core.workspace import library
from relsim_core.workspace.library import Entry
from relsim_core.workspace.marks import schema_event
from relsim_core.workspace.snapshots import Snapshot
from relsim_core.workspace.sources import read_sample
from relsim_core.workspace.store import Workspace

MAX_SENTENCES = 500_000
_SAMPLE = "sample-documents"
_SAMPLE_SCHEMA = Schema(
    ("Drug", "Condition", "Protein"),
    (
        RelationType("treats", "X is given against Y, or prevents it", (("Drug", "Condition"),)),
        RelationType("causes", "X brings about Y", (("Drug", "Condition"),)),
        RelationType("inhibits", "X blocks Y", (("Drug", "Protein"),)),
    ),
)


def start_project(workspace: Workspace, name: str, documents: Iterable[Document], schema: Schema) -> Dataset:
    """Keep the documents as a new dataset. One that repeats another's text is left out."""
    if not name.strip():
        raise RelSimError("Give the project a name.")
    snapshot = Snapshot(_with_new((), documents), schema)
    entry = library.add(workspace, Entry("", name.strip(), is_project=True), snapshot)
    return snapshot.dataset(entry.name, entry.id)


def start_sample_project(workspace: Workspace) -> Dataset:
    """The shipped documents without their marks, to try the desk on."""
    documents = (raw_document(f"note-{n}", d.text) for n, d in enumerate(read_sample(_SAMPLE).documents, 1))
    return start_project(workspace, library.free_name(workspace, "drug-notes"), documents, _SAMPLE_SCHEMA)


def add_documents(workspace: Workspace, dataset: Dataset, documents: Iterable[Document]) -> int:
    """Returns how many of them are new to the dataset."""
    library.keep(workspace, dataset)
    entry = library.find(workspace, id=dataset.id)
    if entry is None or entry.path:
        raise RelSimError(f"Documents can be added to a project or an imported dataset, and {dataset.name} is neither.")
    stored = library.snapshot_of(workspace, entry)
    together = _with_new(stored.documents, documents, {document.id for document in stored.retired})
    if added := len(together) - len(stored.documents):
        library.replace_content(workspace, entry, with_fields(stored, documents=together))
    return added


def rename_type(project: Project, old: str, new: str) -> None:
    """In the schema, the term lists and everyone's marks. Under another type's name, the two are merged."""
    with project.lock:
        schema, terms = project.schema, dict(project.terms)
    if old not in schema.mention_types:
        raise RelSimError(f"There is no mention type {old!r} any more.")
    others = {name.casefold(): name for name in schema.mention_types if name != old}
    new = checked_type_name(new)
    new = others.get(new.casefold(), new)

    def renamed(type: str) -> str:
        return new if type == old else type

    relations = []
    for relation in schema.relations:
        joins = ((renamed(first), renamed(second)) for first, second in relation.joins)
        relations.append(relation._replace(joins=tuple(dict.fromkeys(joins))))
    types = tuple(dict.fromkeys(map(renamed, schema.mention_types)))
    event = schema_event(schema._replace(mention_types=types, relations=tuple(relations)))
    moved_terms = terms.pop(old, ())
    terms[new] = list(dict.fromkeys([*terms.get(new, ()), *moved_terms]))
    project.append(event._replace(value=event.value | {"renamed_types": {old: new}}), terms_event(terms))


def _with_new(old: Sequence[Document], new: Iterable[Document], retired: Iterable[str] = ()) -> tuple[Document, ...]:
    with_text = [document for document in new if document.text.strip()]
    if not with_text:
        raise RelSimError("Paste or upload some text.")
    contents = {(document.text, document.mentions) for document in old}
    ids, documents = {*retired, *(document.id for document in old)}, list(old)
    for document in with_text:
        if (document.text, document.mentions) in contents:
            continue
        contents.add((document.text, document.mentions))
        if document.id in ids:
            id = f"{document.id}-{digest(document.text, document.mentions)[:8]}"
            document = document._replace(id=id, name=id, source_id=id)
        ids.add(document.id)
        documents.append(document)
    if sum(len(document.sentences) for document in documents) > MAX_SENTENCES:
        raise RelSimError(f"A project holds up to {MAX_SENTENCES:,} sentences. Start with a part of the text.")
    return tuple(documents)
