"""Each annotator's own marks of a sentence, and what stands when they differ."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from relsim_core.data.documents import ANNOTATOR, SETTLEMENT, Mention, Relation, pair_id
from relsim_core.text.tokens import Span

OPEN, SKIPPED, FINISHED = "open", "skipped", "finished"


class Marks(NamedTuple):
    """With offsets into the document. Both ends of each relation are among the mentions."""

    mentions: tuple[Mention, ...] = ()
    relations: tuple[Relation, ...] = ()

    @classmethod
    def in_order(cls, mentions: Iterable[Mention], relations: Iterable[Relation]) -> "Marks":
        """The same marks are then equal, in whatever order they were made."""
        by_place = sorted(mentions, key=lambda mention: (mention.fragments, mention.type, mention.id))
        return cls(tuple(by_place), tuple(sorted(relations, key=lambda relation: relation.id)))

    def contents(self, symmetric: Container[str] = ()) -> dict[str, Hashable]:
        """By id, what each mark says. Two annotators agree on a mark if this is the same, whatever its id."""
        said: dict[str, Hashable] = {m.id: (m.fragments, m.type, m.concept) for m in self.mentions}
        for relation in self.relations:
            ends = said[relation.modifier], said[relation.head]
            said[relation.id] = relation.label, frozenset(ends) if relation.label in symmetric else ends
        return said


def joined(parts: Iterable[Marks], symmetric: Container[str] = ()) -> Marks:
    """All the marks, each once. A mark keeps its id unless a different one has it."""
    ids: dict[Hashable, str] = {}
    mentions: dict[str, Mention] = {}
    relations: dict[str, Relation] = {}
    for marks in parts:
        said = marks.contents(symmetric)
        for mention in marks.mentions:
            if said[mention.id] not in ids:
                id = ids[said[mention.id]] = _free_id(mention.id, "x", mentions)
                mentions[id] = mention._replace(id=id)
        for relation in marks.relations:
            if said[relation.id] not in ids:
                modifier, head = ids[said[relation.modifier]], ids[said[relation.head]]
                has_same_ends = (modifier, head) == (relation.modifier, relation.head)
                id = _free_id(relation.id if has_same_ends else pair_id(modifier, head), "#", relations)
                ids[said[relation.id]] = id
                relations[id] = relation._replace(id=id, modifier=modifier, head=head)
    return Marks.in_order(mentions.values(), relations.values())


def _free_id(id: str, separator: str, taken: Container[str]) -> str:
    numbered = (f"{id}{separator}{number}" for number in count(2))
    return next(other for other in numbered if other not in taken) if id in taken else id


def supporters(versions: Mapping[str, Marks], symmetric: Container[str] = ()) -> tuple[Marks, dict[str, list[str]]]:
    """The marks of all the annotators together and, by id, who has each."""
    names = defaultdict(list)
    for name, marks in versions.items():
        for content in set(marks.contents(symmetric).values()):
            names[content].append(name)
    together = joined(versions.values(), symmetric)
    return together, {id: names[content] for id, content in together.contents(symmetric).items()}


class MarkChange(NamedTuple):
    """One step of an annotator's work on a sentence. Steps from several tabs add up."""

    sentence: Span
    mentions: tuple[Mention, ...] = ()
    """New, or in place of those with their ids, as are the `relations`."""
    relations: tuple[Relation, ...] = ()
    removed: tuple[str, ...] = ()
    state: str = ""
    """Empty if it stays as it is."""
    settles: bool = False
    """If it finishes, it is a new settlement, made from the source's marks. If not, it takes back the last one."""
    accepted: int = 0
    """How many suggested marks finishing took over as they were."""
    seconds: float = 0


@dataclass
class Layer:
    """The source's marks of a sentence, as one annotator has changed them."""

    annotator: str
    mentions: dict[str, Mention]
    relations: dict[str, Relation]
    state: str = OPEN
    changed: int = 0
    """A position in the log, as is `finished`."""
    finished: int = 0
    time: str = ""
    accepted: int = 0
    seconds: float = 0

    @property
    def marks(self) -> Marks:
        whole = (r for r in self.relations.values() if r.modifier in self.mentions and r.head in self.mentions)
        return Marks.in_order(self.mentions.values(), whole)

    def apply(self, change: MarkChange, position: int, time: str) -> None:
        for id in change.removed:
            self.mentions.pop(id, None)
            self.relations.pop(id, None)
        if change.removed:
            self.relations = {relation.id: relation for relation in self.marks.relations}
        for new in change.mentions:
            self.mentions[new.id] = self.mentions.get(new.id, new)._replace(fragments=new.fragments, type=new.type)
        given_by = SETTLEMENT if change.settles else ANNOTATOR
        for link in change.relations:
            self.relations[link.id] = self.relations.get(link.id, link)._replace(label=link.label, given_by=given_by)
        self.changed, self.time = position, time
        if change.state == FINISHED:
            self.finished, self.accepted, self.seconds = position, change.accepted, change.seconds
        if change.state and not (change.state == SKIPPED and self.state == FINISHED):  # finished in another tab
            self.state = change.state


class Standing(NamedTuple):
    marks: Marks
    is_finished: bool
    is_disputed: bool = False


@dataclass
class Sheet:
    """All that has been marked in one sentence."""

    source: Marks
    is_finished_in_source: bool
    layers: dict[str, Layer] = field(default_factory=dict)
    settlements: list[Layer] = field(default_factory=list)

    @property
    def settlement(self) -> Layer | None:
        return self.settlements[-1] if self.settlements else None

    def apply(self, annotator: str, change: MarkChange, position: int, time: str) -> None:
        mentions, relations = self.source
        layer = Layer(annotator, {m.id: m for m in mentions}, {r.id: r for r in relations})
        if not change.settles:
            self.layers.setdefault(annotator, layer).apply(change, position, time)
        elif change.state == FINISHED:
            layer.apply(change, position, time)
            self.settlements.append(layer)
        elif own := [settlement for settlement in self.settlements if settlement.annotator == annotator]:
            self.settlements.remove(own[-1])

    def finished_layers(self) -> list[Layer]:
        """The first to be finished comes first."""
        finished = (layer for layer in self.layers.values() if layer.state == FINISHED)
        return sorted(finished, key=lambda layer: layer.finished)

    def versions(self) -> dict[str, Marks]:
        """What is compared: the finished layers or, once there is a settlement, that and those changed since."""
        layers, settlement = self.finished_layers(), self.settlement
        if settlement is None:
            return {layer.annotator: layer.marks for layer in layers}
        later = {layer.annotator: layer.marks for layer in layers if layer.changed > settlement.changed}
        return {"the settlement": settlement.marks, **later}

    def standing(self, symmetric: Container[str] = ()) -> Standing:
        """A settlement stands; or else what those who finished agree on; or else the latest unfinished work.

        While they differ the sentence is unfinished, so it gives no negatives, and has the majority's marks.
        """
        versions = self.versions()
        if not versions:
            edited = [layer for layer in self.layers.values() if layer.marks != self.source]
            latest = max(edited, key=lambda layer: layer.changed).marks if edited else self.source
            return Standing(latest, self.is_finished_in_source)
        first, *others = versions.values()
        if not others:
            return Standing(first, True)
        together, names = supporters(versions, symmetric)
        is_disputed = any(len(some) < len(versions) for some in names.values())
        if self.settlement or not is_disputed:
            return Standing(first, True, is_disputed)
        if self.is_finished_in_source:
            return Standing(self.source, True, True)
        kept = {id for id, some in names.items() if 2 * len(some) > len(versions)}
        mentions = tuple(mention for mention in together.mentions if mention.id in kept)
        return Standing(Marks(mentions, tuple(r for r in together.relations if r.id in kept)), False, True)
