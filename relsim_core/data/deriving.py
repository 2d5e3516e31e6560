"""A dataset's tasks follow from its documents and schema. Whatever changes those derives the tasks again."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.documents import UNLINKED, Change, Document, Relation, RelationType
from relsim_core.data.pairs import PairMaker, task_of
from relsim_core.data.records import pair_document
from relsim_core.errors import RelSimError
from relsim_core.wording import some


@contextmanager
def without_cycle_collection() -> Iterator[None]:
    """Reading makes millions of objects and no cycles; looking for cycles would take most of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            # This files the new objects as old, so that the next collection does not go through them all.
            gc.freeze()
            gc.unfreeze()
            gc.enable()


@without_cycle_collection()
def derive(dataset: Dataset) -> Dataset:
    """The dataset with the tasks that its documents and schema give, whatever tasks it had."""
    maker = PairMaker(dataset.schema)
    for document in dataset.documents:
        maker.add(document)
    groups = maker.tasks
    if dataset.documents and not groups:
        groups[""] = defaultdict(list)
    tasks = tuple(
        Task(
            name=dataset.benchmark if dataset.benchmark and len(groups) == 1 else task or dataset.name,
            train=tuple(parts["train"]),
            test=tuple(parts["test"]),
            unlabelled=tuple(parts["unlabelled"]),
            dev=tuple(parts["dev"]),
            symmetric=maker.symmetric,
            negative=dataset.schema.negative if task in maker.tasks_with_negatives else None,
            dataset=dataset.id,
        )
        for task, parts in groups.items()
    )
    return replace(dataset, tasks=tasks, remarks=tuple(maker.remarks()))


@without_cycle_collection()
def documented(dataset: Dataset) -> Dataset:
    """Give a dataset of plain tasks a document for each example. One that has documents stays as it is."""
    if dataset.documents:
        return dataset
    own_name = dataset.benchmark or dataset.name
    names = ["" if task.name == own_name else task.name for task in dataset.tasks]
    documents = [
        _document_of(example, name, example.part if part == "unlabelled" else part)
        for name, task in zip(names, dataset.tasks, strict=True)
        for part, examples in task.parts.items()
        for example in examples
    ]
    schema = dataset.schema._replace(tasks=tuple(names))
    symmetric = [label for task in dataset.tasks for label in sorted(task.symmetric)]
    schema = schema._replace(relations=declaring(schema.relations, symmetric))
    return derive(replace(dataset, documents=with_unique_ids(documents), schema=schema))


def _document_of(e: Example, task: str, part: str) -> Document:
    document = pair_document(
        e.id, e.id or None, e.text, e.modifier_span, e.head_span, e.label, e.notes, task, part, e.types, e.has_sentence
    )
    (relation,) = document.relations
    if relation.given_by == e.given_by:
        return document
    return document._replace(relations=(relation._replace(given_by=e.given_by),))


def with_unique_ids(documents: Sequence[Document]) -> tuple[Document, ...]:
    """An id that repeats gets its task and part before it and, if it still repeats, a number after it."""
    uses = Counter(document.id for document in documents)
    if len(uses) == len(documents) and "" not in uses:
        return tuple(documents)
    taken = set(uses)
    copies: Counter[str] = Counter()
    unique = []
    for document in documents:
        id = document.id
        if uses[id] > 1 or not id:
            base = id = ":".join(filter(None, (task_of(document), document.part, id)))
            while id in taken:
                copies[base] += 1
                id = f"{base}#{copies[base] + 1}"
            taken.add(id)
            document = document._replace(id=id)
        unique.append(document)
    return tuple(unique)


def relabelled(dataset: Dataset, changes: Mapping[str, Change]) -> Dataset:
    """The dataset with these labels, by `Example.uid`, in its documents. No example changes its part."""
    if not changes:
        return dataset
    by_document: dict[str, dict[str, Change]] = defaultdict(dict)
    for uid, change in changes.items():
        document_id, _, relation_id = uid.rpartition("/")
        by_document[document_id][relation_id] = change
    documents = tuple(_changed(d, by_document[d.id]) if d.id in by_document else d for d in dataset.documents)
    return derive(replace(dataset, documents=documents))


def _changed(document: Document, changes: dict[str, Change]) -> Document:
    relations = {relation.id: relation for relation in document.relations}
    mentions = {mention.id for mention in document.mentions}
    for id, change in changes.items():
        modifier, _, head = id.partition(">")
        if id not in relations and modifier in mentions and head in mentions:
            relations[id] = Relation(id, modifier, head, task=task_of(document))
        if id in relations:
            relations[id] = relations[id]._replace(label=change.label, given_by=change.given_by)
    return document._replace(relations=tuple(relations.values()))


def with_pairing(dataset: Dataset, unlinked: str | None = None, symmetric: Iterable[str] = ()) -> Dataset:
    """Say what unlinked pairs are, and which relations hold in either order."""
    paired = pairing_chosen(documented(dataset), unlinked, symmetric) if unlinked or symmetric else dataset
    return dataset if paired.schema == dataset.schema else derive(paired)


def pairing_chosen(dataset: Dataset, unlinked: str | None, symmetric: Iterable[str]) -> Dataset:
    """As `with_pairing`, but with the tasks yet to be derived."""
    schema = dataset.schema
    if unlinked:
        choice = unlinked.lower().replace("unlabeled", "unlabelled")
        if choice not in UNLINKED:
            raise RelSimError(f"Unknown choice {unlinked!r} for unlinked pairs. Choose from: {', '.join(UNLINKED)}.")
        schema = schema._replace(unlinked=choice)
    if wanted := [symmetric] if isinstance(symmetric, str) else list(symmetric):
        labels = {r.label for d in dataset.documents for r in d.relations if r.label}
        spelled = {label.casefold(): label for label in [*sorted(labels), *(r.name for r in schema.relations)]}
        if unknown := [label for label in wanted if label.casefold() not in spelled]:
            choices = some(spelled.values(), 20) or "none yet"
            raise RelSimError(f"{dataset.name} has no relation named {unknown[0]!r}. Choose from: {choices}.")
        schema = schema._replace(relations=declaring(schema.relations, [spelled[x.casefold()] for x in wanted]))
    return replace(dataset, schema=schema)


def declaring(relations: Sequence[RelationType], symmetric: Iterable[str]) -> tuple[RelationType, ...]:
    """The relation types, with these among them and symmetric."""
    by_name = {relation.name: relation for relation in relations}
    for name in symmetric:
        by_name[name] = by_name.get(name, RelationType(name))._replace(symmetric=True)
    return tuple(by_name.values())
