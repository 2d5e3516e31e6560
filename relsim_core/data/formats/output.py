"""What the writers share: the order and ids of the examples, the documents' links, and how a loss is worded."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.documents import NO_RELATION, SOURCE, Document, Notes, Relation
from relsim_core.data.markup import TAG
from relsim_core.data.pairs import is_finished, sentence_groups
from relsim_core.data.records import NOTE_PREFIX
from relsim_core.wording import counted, some

UNTYPED = "Entity"
"""Written for a mention that has no type, since the annotation tools need one."""


class Row(NamedTuple):
    id: str
    example: Example
    place: dict[str, str]
    """Its task and split, where the dataset could not be rebuilt without them."""


def rows_of(dataset: Dataset) -> list[Row]:
    """In the order of the user's tables if there are any, and otherwise by task and part."""
    entries = [
        (task.name, part, example)
        for task in dataset.tasks
        for part, examples in task.parts.items()
        for example in examples
    ]
    if dataset.tables or not all(document.single_pair for document in dataset.documents):
        position = {document.id: i for i, document in enumerate(dataset.documents)}
        entries.sort(key=lambda entry: position.get(entry[2].document, len(position)))
    splits = [
        example.part if part == "unlabelled" and example.part != "train" else part for _, part, example in entries
    ]
    ids = _unique_ids(dataset, entries, splits)
    ids_repeat = len({(task, id) for (task, _, _), id in zip(entries, ids, strict=True)}) < len(ids)
    name_parts = ids_repeat or len({"train" if split == "unlabelled" else split for split in splits}) > 1
    name_tasks = len(dataset.tasks) > 1 or any(t.name not in (dataset.name, dataset.benchmark) for t in dataset.tasks)
    rows = []
    for id, (task, _, example), split in zip(ids, entries, splits, strict=True):
        place = ({"task": task} if name_tasks else {}) | ({"split": split} if name_parts else {})
        rows.append(Row(id, example, place))
    return rows


def _unique_ids(dataset: Dataset, entries: list[tuple[str, str, Example]], splits: list[str]) -> list[str]:
    """The files' own ids may repeat from part to part. Any other repeat gets its part before it, or a number after."""
    numbered = {document.id for document in dataset.documents if document.source_id is None}
    keys = [
        (task, "" if example.document in numbered else split, example.id)
        for (task, _, example), split in zip(entries, splits, strict=True)
    ]
    if len(set(keys)) == len(keys):
        return [id for _, _, id in keys]
    uses: Counter[tuple[str, str]] = Counter()
    ids = []
    for (task, _, example), split in zip(entries, splits, strict=True):
        id = f"{split}-{example.id}"
        uses[task, id] += 1
        ids.append(id if uses[task, id] == 1 else f"{id}#{uses[task, id]}")
    return ids


def named_notes(notes: Notes, is_field: Callable[[str], bool] = lambda name: False) -> dict[str, str]:
    named: dict[str, str] = {}
    for name, value in notes:
        key = NOTE_PREFIX + name if is_field(name) else name
        named[key] = f"{named[key]}; {value}" if key in named else value
    return named


def affecting(ids: Iterable[str], loss: str, noun: str = "example") -> Iterator[str]:
    if listed := list(ids):
        yield f"{loss}: {counted(len(listed), noun)} ({some(listed, 3)})."


def tag_losses(dataset: Dataset) -> Iterator[str]:
    """Of formats that mark the arguments with tags."""
    holding_tags = (e.id for e in dataset.examples if e.has_sentence and TAG.search(e.text))
    yield from affecting(holding_tags, "Text that itself holds an <e1> or <e2> tag will not read back")
    yield from affecting(filter(None, map(_crossed, dataset.examples)), "Arguments that cross will not read back")
    yield from pair_losses(dataset)


def _crossed(example: Example) -> str:
    (a, b), (c, d) = sorted([example.modifier_span, example.head_span])
    return example.id if a < c < b < d else ""


def pair_losses(dataset: Dataset) -> Iterator[str]:
    """Of formats with a record for each pair."""
    documents = [document for document in dataset.documents if not document.single_pair]
    if documents:
        yield "A record holds a pair and its sentence. Whole documents need --to brat, spert, doccano or labelstudio."
    yield from _fragment_losses(documents)
    yield from _symmetry_losses(dataset)


def links_of(dataset: Dataset, document: Document) -> list[Relation]:
    """The relations to draw. A negative is left undrawn where reading the document back makes it anew."""
    implied = None if document.single_pair else NO_RELATION
    return [relation for relation in document.relations if relation.label not in (None, implied)]


def document_place(dataset: Dataset) -> Callable[[Document], dict[str, str]]:
    """Gives a document's split, if the dataset has several parts."""
    several = len({document.part for document in dataset.documents}) > 1
    return lambda document: {"split": document.part} if several else {}


def document_losses(dataset: Dataset, kept: Iterable[str] = ()) -> Iterator[str]:
    """Of formats with a record for each document. `kept` may name fragments, notes and symmetry."""
    documents, kept = dataset.documents, set(kept)
    if len(dataset.tasks) > 1:
        yield "The tasks run together."
    if "fragments" not in kept:
        yield from _fragment_losses(documents)
    if "symmetry" not in kept:
        yield from _symmetry_losses(dataset)
    notes = [m.notes for d in documents for m in d.mentions] + [r.notes for d in documents for r in d.relations]
    if "notes" not in kept and (lost := sorted({name for given in notes for name, _ in given})):
        yield f"These notes on mentions and relations are left out: {some(lost, 10)}."
    checks: dict[str, Callable[[Document], bool]] = {
        "Concepts and their relations are left out": lambda d: any(mention.concept for mention in d.mentions),
        "Of several annotators' labels, only the majority's is written": lambda d: any(r.votes for r in d.relations),
        "Who gave a label is left out": lambda d: any(r.given_by != SOURCE for r in d.relations),
        "A bare pair becomes a two-word sentence": lambda d: not d.has_sentence,
    }
    if any(relation.label for document in documents for relation in document.relations):
        checks["Which sentences are finished is left out"] = lambda d: bool(d.finished) and not d.exhaustive
        checks["Pairs that nobody labelled are not linked, so they read back as negatives"] = _has_open_pairs
    for loss, applies in checks.items():
        yield from affecting((document.name for document in documents if applies(document)), loss, "document")


def _has_open_pairs(document: Document) -> bool:
    if not all(relation.label for relation in document.relations):
        return True
    if document.exhaustive or len(document.mentions) < 2:
        return False
    return not all(is_finished(document, sentence) for sentence, members in sentence_groups(document) if members[1:])


def _fragment_losses(documents: Iterable[Document]) -> Iterator[str]:
    in_pieces = (d.name for d in documents if any(len(mention.fragments) > 1 for mention in d.mentions))
    return affecting(in_pieces, "A discontinuous mention becomes its whole stretch", "document")


def _symmetry_losses(dataset: Dataset) -> Iterator[str]:
    if symmetric := sorted(dataset.schema.symmetric):
        yield f"That these relations are symmetric: {some(symmetric, 10)}. Say so again with --symmetric."
