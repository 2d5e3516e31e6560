"""Apply a dataset's log to its documents. Exports, training and the pages all see annotations through here."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from relsim_core.caching import digest
from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive, relabelled
from relsim_core.data.documents import Change, Schema
from relsim_core.data.metric import relation_of
from relsim_core.workspace.events import Event, Log
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.marks import with_marks
from relsim_core.workspace.store import Workspace


class Changes(NamedTuple):
    """How many labels `corrected` changes in each part, how many examples gain one, and in how many documents
    mentions or relations were marked."""

    train: int = 0
    dev: int = 0
    test: int = 0
    added: int = 0
    marked: int = 0
    digest: str = ""
    """Differs between any two sets of corrections; empty for none."""

    @property
    def total(self) -> int:
        return self.train + self.dev + self.test + self.added + self.marked


def marked(workspace: Workspace, dataset: Dataset) -> Dataset:
    """With the annotators' mentions and relations but not their labels; itself if there are none."""
    return marked_by(dataset, Log(workspace, dataset.id).events())


def marked_by(dataset: Dataset, events: Sequence[Event]) -> Dataset:
    with_them = with_marks(dataset, events)
    return dataset if with_them is dataset else derive(replace(with_them, benchmark=None))


def corrected(workspace: Workspace, dataset: Dataset, credit_confirmed: bool = False) -> Dataset:
    """With all that the log says; itself if that changes nothing. No example changes its part.

    `credit_confirmed` also names annotators as the givers of labels that they only confirmed.
    """
    if not Log(workspace, dataset.id).revision():
        return dataset
    dataset = marked(workspace, dataset)
    new, renamed = _new_labels(workspace, dataset, credit_confirmed)
    schema = renamed_schema(dataset.schema, renamed)
    if not new and schema == dataset.schema:
        return dataset
    # A changed dataset is no longer the benchmark, so published scores don't apply.
    dataset = replace(dataset, schema=schema, benchmark=None)
    return relabelled(dataset, new) if new else derive(dataset)


def changes(workspace: Workspace, dataset: Dataset) -> Changes:
    if not Log(workspace, dataset.id).revision():
        return Changes()
    with_them = marked(workspace, dataset)
    documents = [new for new, old in zip(with_them.documents, dataset.documents, strict=True) if new != old]
    new, _ = _new_labels(workspace, with_them)
    if not (new or documents):
        return Changes()
    counts = Counter("added" if e.label is None else e.part for e in with_them.examples if e.uid in new)
    identity = digest(sorted((uid, change.label) for uid, change in new.items()), documents)
    return Changes(counts["train"], counts["dev"], counts["test"], counts["added"], len(documents), identity)


def _new_labels(
    workspace: Workspace, dataset: Dataset, credit_confirmed: bool = False
) -> tuple[dict[str, Change], dict[str, str]]:
    said = judgements(workspace, dataset)
    new, given_by = {}, said.given_by
    for example in dataset.examples if said.final or said.renamed else ():
        uid = example.uid
        if uid in said.final:
            if credit_confirmed or said.final[uid] != example.label:
                new[uid] = Change(said.final[uid], given_by[uid])
        elif example.label and said.renamed.get(example.label, example.label) != example.label:
            new[uid] = Change(said.renamed[example.label], example.given_by)
    return new, said.renamed


def renamed_schema(schema: Schema, renamed: Mapping[str, str]) -> Schema:
    """A relation keeps its definition and symmetry under its new name, unless it is merged into one with its own."""
    names = {relation_of(old): relation_of(new) for old, new in renamed.items()}
    staying = {relation.name: relation for relation in schema.relations if relation.name not in names}
    relations = {}
    for relation in schema.relations:
        name = names.get(relation.name, relation.name)
        relations[name] = staying.get(name, relation._replace(name=name))
    return schema._replace(relations=tuple(relations.values()), negative=renamed.get(schema.negative, schema.negative))
