"""Answers against a key: the task's score, and precision, recall and F1 by relation."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property

import numpy as np

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.metric import Counts, Metric, default_metric, relation_of
from relsim_core.errors import RelSimError
from relsim_core.evaluation.protocol import scored_part


@dataclass(frozen=True, eq=False)
class Scored:
    gold: Sequence[str]
    predicted: Sequence[str | None]
    """None where the example was skipped."""
    metric: Metric
    _: KW_ONLY
    groups: np.ndarray | None = None
    """A number for each example, shared by those that are not independent: copies, or pairs of one sentence."""
    cross_validated: bool = False
    """Whether each answer was learned from the other examples' labels, which ties the answers together."""
    symmetric: Collection[str] = frozenset()
    """The relations that hold in either order."""
    mirrors: Mapping[int, int] = field(default_factory=dict)
    """For an example whose pair also stands in the other order, the row of that one."""

    @cached_property
    def judged(self) -> Sequence[str | None]:
        """The answers as scored: a symmetric relation takes the key's direction, and counts once for a pair."""
        if not self.symmetric:
            return self.predicted
        judged = [
            truth if answer and relation_of(answer) == relation_of(truth) in self.symmetric else answer
            for truth, answer in zip(self.gold, self.predicted, strict=True)
        ]
        for row, other in self.mirrors.items():
            is_repeated = judged[row] in self.symmetric and judged[row] == judged[other]
            if is_repeated and self.gold[row] == self.metric.negative:
                judged[row] = self.gold[row]
        return judged

    @cached_property
    def counts(self) -> Counts:
        return Counts.of(self.gold, self.judged)

    @cached_property
    def correct(self) -> np.ndarray:
        return np.array([truth == answer for truth, answer in zip(self.gold, self.judged, strict=True)], bool)

    @cached_property
    def idle(self) -> np.ndarray:
        """The negatives that were rightly left alone, if the metric gives nothing for them."""
        negatives = np.array([truth == self.metric.negative for truth in self.gold], bool)
        return negatives & self.correct & (self.metric.name != "accuracy")

    @cached_property
    def score(self) -> float:
        return float(self.metric.from_counts(self.counts))

    def summary(self) -> dict[str, float]:
        """Precision, recall and F1 leave out the negative label, so in a binary task they are the positive's."""
        relations = self.counts.by_relation()
        return {
            "accuracy": float(Metric("accuracy").from_counts(self.counts)),
            "precision": float(self.metric.macro_average(relations, relations.precision)),
            "recall": float(self.metric.macro_average(relations, relations.recall)),
            "f1": float(self.metric.macro_average(relations, relations.f1)),
            "micro_f1": float(Metric("micro-f1", self.metric.negative).from_counts(self.counts)),
            "weighted_f1": float(Metric("weighted-f1", self.metric.negative).from_counts(self.counts)),
        }

    def by_relation(self) -> dict[str, dict[str, float]]:
        """Directions added up; an answer with the wrong direction counts as wrong."""
        counts = self.counts.by_relation()
        rows = zip(counts.labels, counts.precision, counts.recall, counts.f1, counts.actual, strict=True)
        return {
            relation: {"precision": float(precision), "recall": float(recall), "f1": float(f1), "n": int(n)}
            for relation, precision, recall, f1, n in rows
            if n
        }


def mirror_rows(examples: Sequence[Example]) -> dict[int, int]:
    """`Scored.mirrors`: the same two mentions of the same document, in the other order."""
    row_of = {(x.document, x.text, x.modifier_span, x.head_span): row for row, x in enumerate(examples)}
    reversed_rows = (row_of.get((x.document, x.text, x.head_span, x.modifier_span)) for x in examples)
    return {row: other for row, other in enumerate(reversed_rows) if other is not None}


def choose_metric(labels: Sequence[str], name: str | None = None, negative: str | None = None) -> Metric:
    """The default for these labels, with the user's changes. An empty `negative` leaves no label out."""
    if negative and negative not in labels:
        raise RelSimError(f"The negative label {negative!r} is none of: {', '.join(labels)}.")
    default = default_metric(labels, negative)
    return Metric((name or default.name).lower(), default.negative if negative is None else negative or None)


def dataset_metric(dataset: Dataset, name: str | None, negative: str | None) -> Metric | None:
    """None, for each task's default, unless the user changed something."""
    if name is None and negative is None:
        return None
    return choose_metric(sorted({label for task in dataset.tasks for label in task.labels}), name, negative)


def score_answers(
    answers: Mapping[str, str],
    key: Mapping[str, str],
    metric: str | None = None,
    negative: str | None = None,
    symmetric: Collection[str] = (),
) -> Scored:
    """Score as SemEval-2010's scorer does: an id with no answer is skipped, and lowers recall."""
    strays = [id for id in answers if id not in key]
    if strays:
        raise RelSimError(f"{len(strays)} answers have an id that is not in the key, the first being {strays[0]!r}.")
    gold = list(key.values())
    labels = sorted(set(gold))
    relations = sorted(set(map(relation_of, labels)))
    if unknown := sorted(set(symmetric) - set(relations)):
        raise RelSimError(f"The symmetric relation {unknown[0]!r} is none of: {', '.join(relations)}.")
    spelled = spellings(answers.values(), labels, symmetric)
    predicted = [spelled[answers[id]] if id in answers else None for id in key]
    return Scored(gold, predicted, choose_metric(labels, metric, negative), symmetric=frozenset(symmetric))


def spellings(answers: Iterable[str], labels: Collection[str], symmetric: Collection[str] = ()) -> dict[str, str]:
    """Each answer as the key spells it, whatever its letter case and spaces. An unknown one stays as it is."""
    by_bare = {_bare(label): label for label in labels}
    either_order = {_bare(relation_of(label)): label for label in labels if relation_of(label) in symmetric}
    has_directions = any(relation_of(label) != label for label in labels)
    spelled = {}
    for answer in set(answers):
        known = by_bare.get(_bare(answer)) or either_order.get(_bare(relation_of(answer)))
        if not known and not has_directions and _bare(relation_of(answer)) in by_bare:
            raise RelSimError(
                "The answers have directions and the key has none, like SemEval-2010's TEST_FILE_KEY.TXT. "
                "For the official score, give semeval2010 as the key."
            )
        spelled[answer] = answer if answer in labels else known or answer
    return spelled


def answer_id(dataset: Dataset, task: Task, example: Example) -> str:
    """Several tasks may number their examples from the same start, as SemEval-2007's do."""
    return f"{task.name}:{example.id}" if len(dataset.tasks) > 1 else example.id


def key_of(dataset: Dataset) -> dict[str, str]:
    """The labels of the part that each task is scored on."""
    return {answer_id(dataset, task, x): str(x.label) for task in dataset.tasks for x in scored_part(task)[1]}


def _bare(label: str) -> str:
    return label.casefold().replace(" ", "")
