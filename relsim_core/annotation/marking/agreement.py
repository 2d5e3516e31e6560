"""How far annotators agree on the sentences that they both finished, and how much each has done."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Set
from dataclasses import dataclass, field
from itertools import combinations
from statistics import median
from typing import NamedTuple

from relsim_core.annotation.agreement import kappa
from relsim_core.annotation.marking.project import Project
from relsim_core.data.documents import Schema
from relsim_core.workspace.layers import FINISHED, SKIPPED, Layer, Marks


@dataclass
class Overlap:
    """Marks have no fixed set of items for chance to work on, so agreement on them is an F1."""

    both: int = 0
    first: int = 0
    second: int = 0

    def add(self, first: Set[Hashable], second: Set[Hashable]) -> None:
        self.both += len(first & second)
        self.first += len(first)
        self.second += len(second)

    @property
    def f1(self) -> float | None:
        """In percent, the same whichever annotator is taken as right. None if neither marked anything."""
        return 200 * self.both / (self.first + self.second) if self.first + self.second else None


@dataclass
class Agreement:
    """Between two annotators. Settling changes none of it."""

    sentences: int = 0
    spans: Overlap = field(default_factory=Overlap)
    """Mentions, whatever their types."""
    mentions: Overlap = field(default_factory=Overlap)
    relations: Overlap = field(default_factory=Overlap)
    """The label and both mentions must be the same."""
    by_name: dict[tuple[str, str], Overlap] = field(default_factory=lambda: defaultdict(Overlap))
    """Under ("mention", type) and ("relation", label)."""
    pair_labels: list[tuple[str, str]] = field(default_factory=list)
    """What each made of every two mentions that both marked: no link, or its label and direction."""

    @property
    def kappa(self) -> float | None:
        return kappa(self.pair_labels)

    def add(self, first: Marks, second: Marks, schema: Schema) -> None:
        self.sentences += 1
        self.spans.add(*({mention.fragments for mention in marks.mentions} for marks in (first, second)))
        ours, theirs = _by_name(first, schema), _by_name(second, schema)
        for name in ours.keys() | theirs.keys():
            for overlap in (self.by_name[name], self.mentions if name[0] == "mention" else self.relations):
                overlap.add(ours[name], theirs[name])
        shared = {m.fragments for m in first.mentions} & {m.fragments for m in second.mentions}
        labels = [_pair_labels(marks, schema) for marks in (first, second)]
        self.pair_labels += [(labels[0][pair], labels[1][pair]) for pair in combinations(sorted(shared), 2)]


def _by_name(marks: Marks, schema: Schema) -> dict[tuple[str, str], set[Hashable]]:
    contents, found = marks.contents(schema.symmetric), defaultdict(set)
    for mention in marks.mentions:
        found["mention", mention.type].add(contents[mention.id])
    for relation in marks.relations:
        if relation.label and relation.label != schema.negative:
            found["relation", relation.label].add(contents[relation.id])
    return found


def _pair_labels(marks: Marks, schema: Schema) -> dict[Hashable, str]:
    places, links = {mention.id: mention.fragments for mention in marks.mentions}, defaultdict(set)
    for relation in marks.relations:
        if relation.label and relation.label != schema.negative:
            ends = places[relation.modifier], places[relation.head]
            runs_backwards = ends[0] > ends[1] and relation.label not in schema.symmetric
            links[tuple(sorted(ends))].add((relation.label, runs_backwards))
    return defaultdict(str, {pair: repr(sorted(labels)) for pair, labels in links.items()})


def agreements(project: Project) -> dict[tuple[str, str], Agreement]:
    """For every two annotators who finished the same sentence."""
    found: dict[tuple[str, str], Agreement] = defaultdict(Agreement)
    with project.lock:
        for sheet in project.sheets.values():
            for first, second in combinations(sorted(sheet.finished_layers(), key=lambda layer: layer.annotator), 2):
                found[first.annotator, second.annotator].add(first.marks, second.marks, project.schema)
    return dict(sorted(found.items()))


class Work(NamedTuple):
    """One annotator's. Mentions, relations and what follows them are of finished sentences."""

    annotator: str
    finished: int
    begun: int
    skipped: int
    settled: int
    mentions: int
    relations: int
    accepted: int
    """How many of those marks were suggestions that finishing took over."""
    median_seconds: float | None
    last_active: str


def work_by_annotator(project: Project) -> list[Work]:
    """The one who has finished most comes first."""
    layers, settlements, begun = defaultdict(list), defaultdict(list), Counter[str]()
    with project.lock:
        for sheet in project.sheets.values():
            for name, layer in sheet.layers.items():
                layers[name].append(layer)
                begun[name] += layer.state not in (FINISHED, SKIPPED) and layer.marks != sheet.source
            if sheet.settlement:
                settlements[sheet.settlement.annotator].append(sheet.settlement)
        work = [_work(name, layers[name], settlements[name], begun[name]) for name in sorted({*layers, *settlements})]
    return sorted(work, key=lambda own: -own.finished)


def _work(name: str, layers: list[Layer], settlements: list[Layer], begun: int) -> Work:
    finished = [layer for layer in layers if layer.state == FINISHED]
    return Work(
        name,
        len(finished),
        begun,
        sum(layer.state == SKIPPED for layer in layers),
        len(settlements),
        sum(len(layer.marks.mentions) for layer in finished),
        sum(len(layer.marks.relations) for layer in finished),
        sum(layer.accepted for layer in finished),
        _median(layer.seconds for layer in finished),
        max(layer.time for layer in (*layers, *settlements)),
    )


def _median(values: Iterable[float]) -> float | None:
    return median(listed) if (listed := list(values)) else None
