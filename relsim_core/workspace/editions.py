"""Make a dataset's next edition from a file's documents, under the ids that the dataset already has."""

import uuid
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from msgspec.structs import replace as with_fields

from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import declaring, documented, relabelled
from relsim_core.data.documents import Change, Document, Schema
from relsim_core.workspace.matching import match_documents, with_ids_of
from relsim_core.workspace.snapshots import Snapshot


def is_pairs_for_documents(present: Dataset, incoming: Dataset) -> bool:
    """A table of pairs cannot hold whole documents, so it would wipe them out if it took their place."""
    has_documents = any(not document.single_pair for document in present.documents)
    return has_documents and all(document.single_pair for document in incoming.documents)


def names_parts(dataset: Dataset) -> bool:
    """A file that says nothing of parts is read as training data, but need not mean it."""
    has_column = any(role == "split" for table in dataset.tables for role, _ in table.roles)
    return has_column or any(document.part != "train" for document in dataset.documents)


def next_edition(
    stored: Snapshot, present: Dataset, incoming: Dataset, keep_unlinked: bool, keep_parts: bool
) -> Snapshot:
    """`present` is the stored dataset with the annotators' marks."""
    if is_pairs_for_documents(present, incoming):
        return _with_pairs(stored, present, incoming, keep_parts)
    states: dict[str, list[Document]] = defaultdict(list)
    for document in (*present.documents, *stored.retired):
        states[document.id].append(document)
    old = [earlier[0] for earlier in states.values()]
    matches = match_documents(old, incoming.documents, _renamed_tasks(present.documents, incoming.documents))
    tag, documents = f"~{uuid.uuid4().hex[:6]}", []
    for position, document in enumerate(incoming.documents):
        if position in matches:
            earlier = states[old[matches[position]].id]
            documents.append(
                with_ids_of(earlier, document._replace(part=earlier[0].part) if keep_parts else document, tag)
            )
        else:
            documents.append(document._replace(id=document.id + tag) if document.id in states else document)
    now = {document.id: document for document in documents}
    retired = (d._replace(row=None) for d in (*stored.documents, *stored.retired) if _has_more(d, now.get(d.id)))
    schema = _merged_schema(stored.schema, incoming.schema)
    if keep_unlinked:
        schema = schema._replace(unlinked=stored.schema.unlinked)
    return Snapshot(tuple(documents), schema, incoming.tables, stored.credit, tuple(retired))


def _has_more(old: Document, new: Document | None) -> bool:
    if new is None:
        return True
    return not old.single_pair and not {m.id for m in old.mentions} <= {m.id for m in new.mentions}


def _renamed_tasks(old: Sequence[Document], new: Sequence[Document]) -> Mapping[str, str]:
    """If one task goes and one comes, it is the same under a new name."""
    before, after = ({relation.task for d in documents for relation in d.relations} for documents in (old, new))
    gone, come = before - after, after - before
    return {gone.pop(): come.pop()} if len(gone) == len(come) == 1 else {}


def _merged_schema(old: Schema, new: Schema) -> Schema:
    """What the user defined and declared stays."""
    relations = {relation.name: relation for relation in (*new.relations, *old.relations)}
    types = dict.fromkeys((*old.mention_types, *new.mention_types))
    return new._replace(
        mention_types=tuple(types), relations=declaring(list(relations.values()), sorted(new.symmetric))
    )


def _with_pairs(stored: Snapshot, present: Dataset, incoming: Dataset, keep_parts: bool) -> Snapshot:
    """Keep every document. Rows that are among their pairs give labels and parts; the others are added."""
    examples = [example for task in present.tasks for part in task.parts.values() for example in part]
    pairs = documented(Dataset(present.name, present.tasks)).documents
    matches = match_documents(pairs, incoming.documents, _renamed_tasks(pairs, incoming.documents))
    tag, labels, parts, added = f"~{uuid.uuid4().hex[:6]}", {}, {}, []
    for position, row in enumerate(incoming.documents):
        if position not in matches:
            added.append(row._replace(id=row.id + tag, row=None))
            continue
        example, relation = examples[matches[position]], row.relations[0]
        if not keep_parts:
            parts[example.document] = row.part
        if (relation.label, relation.given_by) != (example.label, example.given_by):
            labels[example.uid] = Change(relation.label, relation.given_by)
    documents = (d._replace(part=parts[d.id]) if d.id in parts else d for d in present.documents)
    return with_fields(stored, documents=relabelled(replace(present, documents=(*documents, *added)), labels).documents)
