"""Replay what annotators marked in a dataset's documents.

A `marks` event holds a `MarkChange` and has a document's id as its key. A `schema` event holds the mention types and
the relations.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace

from relsim_core.data.dataset import Dataset
from relsim_core.data.documents import SOURCE, Document, Mention, Relation, RelationType, Schema
from relsim_core.data.pairs import is_finished, passages, task_of
from relsim_core.text.tokens import Span
from relsim_core.workspace.events import Event, in_force
from relsim_core.workspace.layers import FINISHED, OPEN, MarkChange, Marks, Sheet, joined
from relsim_core.workspace.text_edits import Edit, moved
from relsim_core.workspace.type_renames import with_types_renamed


def marks_event(document: str, change: MarkChange, annotator: str, token: str = "") -> Event:
    value = change._asdict() | {
        "mentions": [(mention.id, mention.fragments, mention.type) for mention in change.mentions],
        "relations": [(link.id, link.modifier, link.head, link.label) for link in change.relations],
    }
    return Event("marks", document, {name: field for name, field in value.items() if field}, annotator, token)


def schema_event(schema: Schema) -> Event:
    return Event("schema", value={"mention_types": schema.mention_types, "relations": schema.relations})


def edit_event(document: str, edits: Sequence[Edit]) -> Event:
    """An update changed the document's text, so the mentions marked before it move."""
    return Event("edit", document, edits)


def marks_by_document(events: Sequence[Event]) -> dict[str, list[Event]]:
    found = defaultdict(list)
    for event in in_force(events):
        if event.kind == "marks":
            found[event.key].append(event)
    return found


def schema_after(schema: Schema, events: Sequence[Event]) -> Schema:
    value = next((event.value for event in reversed(events) if event.kind == "schema"), None)
    if value is None:
        return schema
    relations = tuple(
        RelationType(name, definition, tuple((first, second) for first, second in joins), symmetric)
        for name, definition, joins, symmetric in value["relations"]
    )
    return schema._replace(mention_types=tuple(value["mention_types"]), relations=relations)


def marks_within(document: Document, spans: Sequence[Span]) -> dict[Span, Marks]:
    """The marks that lie wholly in each of the spans, which are in order. Spans with none are left out."""
    mentions, relations, span_of = defaultdict(list), defaultdict(list), {}
    for mention in document.mentions:
        span = _span_at(spans, mention.span[0])
        if span[0] <= mention.span[0] and mention.span[1] <= span[1]:
            mentions[span].append(mention)
            span_of[mention.id] = span
    for relation in document.relations:
        if relation.modifier in span_of and span_of[relation.modifier] == span_of.get(relation.head):
            relations[span_of[relation.head]].append(relation)
    return {span: Marks.in_order(own, relations[span]) for span, own in mentions.items()}


def _span_at(spans: Sequence[Span], offset: int) -> Span:
    return spans[max(bisect_right(spans, offset, key=lambda span: span[0]) - 1, 0)]


class Replay:
    """The sheets of the sentences that annotators have touched, by document id and span."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.documents = {document.id: document for document in documents}
        self.sheets: dict[tuple[str, Span], Sheet] = {}
        self._position = 0
        self._sources: dict[str, tuple[Sequence[Span], dict[Span, Marks]]] = {}

    def sheet(self, document: str, span: Span) -> Sheet:
        """A blank one for a sentence that nobody has touched."""
        source = self._source(document)[1].get(span, Marks())
        return self.sheets.get((document, span)) or Sheet(source, is_finished(self.documents[document], span))

    def take(self, events: Sequence[Event]) -> set[tuple[str, Span]]:
        """Apply the next events in force, and return the keys of the sheets that they change.

        An `edit` moves only the marks that come with it, so a log that gains one must be replayed from its start.
        """
        later_edits = defaultdict(list)
        for event in events:
            if event.kind == "edit":
                later_edits[event.key].append(event.value)
        changed: set[tuple[str, Span]] = set()
        for event in events:
            self._position += 1
            if event.kind == "edit":
                later_edits[event.key].pop(0)
            elif event.kind == "rename":
                self._rename(event.value["labels"])
                changed |= self.sheets.keys()
            elif event.kind == "marks" and event.key in self.documents:
                changed.update(self._mark(event, later_edits.get(event.key, ())))
        return changed

    def marked(self, document: Document, symmetric: Container[str]) -> Document:
        """With the marks that stand."""
        spans, sources = self._source(document.id)
        standings = {
            span: self.sheets[document.id, span].standing(symmetric)
            for span in spans
            if (document.id, span) in self.sheets
        }
        if any(standing.marks != sources.get(span, Marks()) for span, standing in standings.items()):
            parts = sources | {span: standing.marks for span, standing in standings.items()}
            mentions, relations = joined(parts[span] for span in sorted(parts))
            document = document._replace(mentions=mentions, relations=relations)
        if document.exhaustive:
            return document
        finished = {span for span, standing in standings.items() if standing.is_finished}
        return document._replace(finished=tuple(sorted(finished.union(document.finished))))

    def _source(self, id: str) -> tuple[Sequence[Span], dict[Span, Marks]]:
        if id not in self._sources:
            spans = passages(self.documents[id])
            self._sources[id] = spans, marks_within(self.documents[id], spans)
        return self._sources[id]

    def _mark(self, event: Event, later_edits: Iterable[Sequence[Edit]]) -> list[tuple[str, Span]]:
        document, spans = self.documents[event.key], self._source(event.key)[0]
        change: MarkChange | None = _change_in(event, task_of(document))
        for edits in later_edits:
            change = change and _moved_change(change, edits)
        if change is None or not spans:
            return []
        span = _span_at(spans, change.sentence[0])
        if change.state == FINISHED and span[1] > change.sentence[1]:  # an update has added words that nobody read
            change = change._replace(state=OPEN)
        sheet = self.sheets[document.id, span] = self.sheet(document.id, span)
        sheet.apply(event.annotator, change, self._position, event.time)
        return [(document.id, span)]

    def _rename(self, names: Mapping[str, str]) -> None:
        """The source's own labels are renamed with the corrections."""
        for sheet in self.sheets.values():
            for layer in (*sheet.layers.values(), *sheet.settlements):
                for id, relation in layer.relations.items():
                    if relation.label and relation.label in names and relation.given_by != SOURCE:
                        layer.relations[id] = relation._replace(label=names[relation.label])


def _change_in(event: Event, task: str) -> MarkChange:
    change = MarkChange(**event.value)
    mentions = (
        Mention(id, tuple((start, end) for start, end in fragments), type)
        for id, fragments, type in event.value.get("mentions", ())
    )
    relations = (Relation(*link)._replace(task=task) for link in event.value.get("relations", ()))
    return change._replace(mentions=tuple(mentions), relations=tuple(relations))


def _moved_change(change: MarkChange, edits: Sequence[Edit]) -> MarkChange | None:
    """None if its sentence was deleted."""
    if not (sentence := moved([change.sentence], edits)):
        return None
    mentions = [mention._replace(fragments=moved(mention.fragments, edits)) for mention in change.mentions]
    deleted = (mention.id for mention in mentions if not mention.fragments)
    left = tuple(mention for mention in mentions if mention.fragments)
    return change._replace(sentence=sentence[0], mentions=left, removed=(*change.removed, *deleted))


def with_marks(dataset: Dataset, events: Sequence[Event]) -> Dataset:
    """With its documents and schema changed but its tasks not yet derived; itself if the log changes neither."""
    if dataset.has_marks:
        return dataset
    documents, events = with_types_renamed(dataset.documents, in_force(events))
    schema, touched = schema_after(dataset.schema, events), marks_by_document(events)
    if touched:
        replay = Replay(document for document in documents if document.id in touched)
        replay.take(events)
        symmetric = set(schema.symmetric)
        for names in (event.value["labels"] for event in events if event.kind == "rename"):
            symmetric |= {names[old] for old in symmetric & names.keys()}
        documents = tuple(replay.marked(d, symmetric) if d.id in touched else d for d in documents)
    if (documents, schema) == (dataset.documents, dataset.schema):
        return dataset
    return replace(dataset, documents=documents, schema=schema, has_marks=True)
