"""A dataset of documents that is open for marking: its sentences by position, kept in step with its log."""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from relsim_core.data.dataset import Dataset
from relsim_core.data.documents import Document, Relation, RelationType, Schema
from relsim_core.data.pairs import is_finished, passages
from relsim_core.text.tokens import Span
from relsim_core.workspace import library
from relsim_core.workspace.corrections import renamed_schema
from relsim_core.workspace.events import Event, Log, in_force
from relsim_core.workspace.excerpts import excerpt
from relsim_core.workspace.judgements import tally
from relsim_core.workspace.layers import Marks, Sheet, Standing
from relsim_core.workspace.loading import dataset_stamp, load_dataset, locate
from relsim_core.workspace.marks import Replay, schema_after, schema_event
from relsim_core.workspace.store import Workspace
from relsim_core.workspace.type_renames import present_type_names, with_types_renamed

ASIDE_ONE_IN = 10
_REPLAYED_FROM_START = {"undo", "edit", "schema"}


class Place(NamedTuple):
    document: Document
    span: Span

    @property
    def text(self) -> str:
        return self.document.text[slice(*self.span)]


class Counts(NamedTuple):
    """Of sentences."""

    finished: int
    disputed: int
    kept_aside: int
    """Of the finished."""


class Project:
    """All tabs and the model's thread share it. Hold `lock` while reading what annotators have marked."""

    def __init__(self, workspace: Workspace, dataset: Dataset) -> None:
        """`dataset` is without its log, and needs no tasks."""
        self.workspace, self.dataset = workspace, dataset
        self.lock = threading.RLock()
        documents = [document for document in dataset.documents if not document.single_pair]
        self.places = [Place(document, span) for document in documents for span in passages(document)]
        self.positions = {(document.id, span): position for position, (document, span) in enumerate(self.places)}
        self.finished_in_source = {position for position, place in enumerate(self.places) if is_finished(*place)}
        self.matching = lru_cache(8)(self._matching)
        self._events: Sequence[Event] = ()
        self._start_again(())
        self.refresh()

    def _start_again(self, events: Sequence[Event]) -> Sequence[Event]:
        """Forget all that was replayed. Returns these events, which are in force, as they are to be taken in."""
        documents, events = with_types_renamed(self.dataset.documents, events)
        self._replay = Replay(documents)
        self._in_source = _one_of_each(documents)
        self.renamed_types = present_type_names(events)
        self.sheets: dict[int, Sheet] = {}
        """Of the sentences that annotators have touched, as are the `standings`."""
        self.standings: dict[int, Standing] = {}
        self.terms: Mapping[str, Sequence[str]] = {}
        self.corrections: dict[str, dict[str, str]] = {}
        """By document and relation id, the labels given to pairs on other pages. They outrank a link's own."""
        self._renamed: Mapping[str, str] = {}
        self.schema = self._with_used(self.dataset.schema)
        return events

    def refresh(self) -> None:
        """Take in what any tab or process has added to the log."""
        with self.lock:
            events, known = Log(self.workspace, self.dataset.id).events(), len(self._events)
            new = events[known:]
            if events[known - 1 : known] != self._events[-1:] or any(e.kind in _REPLAYED_FROM_START for e in new):
                new = tuple(self._start_again(in_force(events)))
            self._events = events
            changed = self._replay.take(new)
            self.sheets |= {self.positions[key]: self._replay.sheets[key] for key in changed if key in self.positions}
            self.terms = next((event.value for event in reversed(new) if event.kind == "terms"), self.terms)
            if any(event.kind != "marks" for event in new) or not known:
                self._take_corrections(events)
            for position in map(self.positions.get, changed):
                if position is not None:
                    self.standings[position] = self.sheets[position].standing(self.schema.symmetric)

    @property
    def revision(self) -> int:
        return len(self._events)

    def _take_corrections(self, events: Sequence[Event]) -> None:
        said = tally(events, {event.key for event in events if event.kind in ("label", "settle")})
        self.corrections, self._renamed = defaultdict(dict), said.renamed
        for uid, label in said.final.items():
            document, _, relation = uid.rpartition("/")
            self.corrections[document][relation] = label
        self.schema = self._with_used(renamed_schema(schema_after(self.dataset.schema, in_force(events)), said.renamed))

    def _with_used(self, schema: Schema) -> Schema:
        """Whatever a mark has stays on offer."""
        layers = (layer for sheet in self.sheets.values() for layer in sheet.layers.values())
        used = [self._in_source, *(layer.marks for layer in layers)]
        types = {mention.type for marks in used for mention in marks.mentions if mention.type}
        labels = {self._called(r.label) or schema.negative for marks in used for r in marks.relations}
        relations = [relation for relation in schema.relations if relation.name != schema.negative]
        relations += map(RelationType, sorted(labels - {schema.negative, *(relation.name for relation in relations)}))
        more_types = sorted(types.difference(schema.mention_types))
        return schema._replace(mention_types=(*schema.mention_types, *more_types), relations=tuple(relations))

    def _called(self, label: str | None) -> str | None:
        return label and self._renamed.get(label, label)

    def append(self, *events: Event) -> None:
        library.keep(self.workspace, self.dataset).append(*events)
        self.refresh()

    def set_schema(self, schema: Schema) -> None:
        self.append(schema_event(schema))

    def set_terms(self, terms: Mapping[str, Sequence[str]]) -> None:
        """By mention type, the words to mark ahead."""
        self.append(terms_event(terms))

    def sheet(self, position: int) -> Sheet:
        document, span = self.places[position]
        return self._replay.sheet(document.id, span)

    def is_finished(self, position: int) -> bool:
        standing = self.standings.get(position)
        return standing.is_finished if standing else position in self.finished_in_source

    def finished(self) -> list[int]:
        """Those that the source finished, in random order; then the others, in the order in which they were."""
        by_hand = [p for p, standing in self.standings.items() if standing.is_finished]
        by_hand.sort(key=lambda p: min((layer.finished for layer in self.sheets[p].finished_layers()), default=0))
        by_source = np.fromiter(self.finished_in_source.difference(by_hand), int)
        return [*by_source[self._hashes[by_source].argsort()].tolist(), *by_hand]

    def counts(self) -> Counts:
        with self.lock:
            finished = self.finished_in_source.union(
                p for p, standing in self.standings.items() if standing.is_finished
            )
            disputed = sum(standing.is_disputed for standing in self.standings.values())
        return Counts(len(finished), disputed, len(finished & self.kept_aside))

    def corrected(self, position: int, marks: Marks) -> Marks:
        """As exports have them: with the pairs' labels from other pages, and with no link for a negative."""
        relations = {link.id: link._replace(label=self._called(link.label)) for link in marks.relations}
        ids = {mention.id for mention in marks.mentions}
        for id, label in self.corrections.get(self.places[position].document.id, {}).items():
            modifier, _, head = id.partition(">")
            if id in relations or {modifier, head} <= ids:
                relations[id] = relations.get(id, Relation(id, modifier, head))._replace(label=label)
        return Marks(marks.mentions, tuple(r for r in relations.values() if r.label != self.schema.negative))

    def excerpts(self, positions: Iterable[int]) -> list[Document]:
        """Finished sentences as documents, to learn from or to score on."""
        documents = []
        for position in positions:
            document, span = self.places[position]
            standing = self.standings.get(position) or self.sheet(position).standing()
            documents.append(excerpt(document, [span], self.corrected(position, standing.marks)))
        return documents

    @cached_property
    def _hashes(self) -> np.ndarray:
        """By the text alone, so that copies of a sentence are kept aside together, also once documents are added."""
        salt = self.dataset.id.encode()
        texts = (" ".join(place.text.casefold().split()).encode() for place in self.places)
        return np.frombuffer(b"".join(hashlib.blake2b(salt + text, digest_size=8).digest() for text in texts), "<u8")

    @cached_property
    def shuffled(self) -> list[int]:
        """The same random order for everyone, with only the first copy of a sentence."""
        return np.unique(self._hashes, return_index=True)[1].tolist()

    @cached_property
    def kept_aside(self) -> frozenset[int]:
        """A random share, which the desk's model neither learns from nor marks, and is scored on."""
        return frozenset(np.flatnonzero(self._hashes % ASIDE_ONE_IN == 0).tolist())

    def _matching(self, search: str) -> frozenset[int]:
        wanted = search.strip().casefold()
        return frozenset(
            position
            for position, place in enumerate(self.places)
            if wanted in place.text.casefold() or wanted == (place.document.name or place.document.id).casefold()
        )


def terms_event(terms: Mapping[str, Sequence[str]]) -> Event:
    return Event("terms", value={type: list(listed) for type, listed in terms.items() if listed})


def _one_of_each(documents: Sequence[Document]) -> Marks:
    """One mention of each type, and one relation of each label."""
    mentions = {mention.type: mention for document in documents for mention in document.mentions}
    relations = {relation.label: relation for document in documents for relation in document.relations}
    return Marks(tuple(mentions.values()), tuple(relations.values()))


_opening = threading.Lock()
_open: "LRUCache[object, Project]" = LRUCache(3)


def open_project(workspace: Workspace, name_or_path: str) -> Project:
    """Any dataset opens, but one of marked pairs has no `places`. It is read again only if its documents change."""
    entry, _ = locate(workspace, name_or_path)
    own = entry if entry and entry.is_project else None
    key = workspace, own or (name_or_path, dataset_stamp(name_or_path, workspace))
    with _opening:
        if key not in _open:
            dataset = library.read(workspace, own) if own else load_dataset(name_or_path, workspace=workspace)
            _open[key] = Project(workspace, dataset)
        project = _open[key]
    project.refresh()
    return project
