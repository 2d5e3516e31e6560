"""Mentions and relations that annotators marked in a dataset's documents.

Each of these events has a document's id as its key. A relation's label is not here: it is voted on like any other.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from relsim_core.data.dataset import Dataset
from relsim_core.data.documents import Document, Mention, Relation
from relsim_core.workspace.events import Event, in_force
from relsim_core.workspace.text_edits import Edit, moved

_KINDS = ("mention", "relation", "edit")


def edit_event(document: str, edits: Sequence[Edit]) -> Event:
    """An update changed the document's text, so the mentions marked before it move."""
    return Event("edit", document, edits)


def marks_by_document(events: Sequence[Event]) -> dict[str, list[Event]]:
    found = defaultdict(list)
    for event in in_force(events):
        if event.kind in _KINDS:
            found[event.key].append(event)
    return found


def with_marks(dataset: Dataset, events: Sequence[Event]) -> Dataset:
    """With its documents changed but its tasks not yet derived; itself if the marks change nothing."""
    marks = marks_by_document(events)
    if not marks:
        return dataset
    documents = tuple(_marked(d, marks[d.id]) if d.id in marks else d for d in dataset.documents)
    return dataset if documents == dataset.documents else replace(dataset, documents=documents)


def _marked(document: Document, events: Sequence[Event]) -> Document:
    added: dict[str, Mention] = {}
    relations = {relation.id: relation for relation in document.relations}
    for event in events:
        if event.kind == "mention":
            id, fragments, type = event.value
            added[id] = Mention(id, tuple((start, end) for start, end in fragments), type)
        elif event.kind == "edit":
            added = {id: m._replace(fragments=moved(m.fragments, event.value)) for id, m in added.items()}
        elif event.value[0] not in relations:
            id, modifier, head, task = event.value
            relations[id] = Relation(id, modifier, head, task=task, name=str(len(relations) + 1) if relations else "")
    mentions = {mention.id: mention for mention in document.mentions}
    mentions |= {id: m for id, m in added.items() if m.fragments and m.span[1] <= len(document.text)}
    whole = (relation for relation in relations.values() if relation.modifier in mentions and relation.head in mentions)
    return document._replace(mentions=tuple(mentions.values()), relations=tuple(whole))
