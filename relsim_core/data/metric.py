"""A task's labels and its metric. Metrics are functions of label counts and know no model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.errors import RelSimError

METRIC_NAMES = ("accuracy", "macro-f1", "micro-f1", "weighted-f1")
_DIRECTION = re.compile(r"\( ?e(?:1 ?, ?e2|2 ?, ?e1) ?\)\Z", re.IGNORECASE)
_SWAP = str.maketrans("12", "21")
_UNLINKED_NAMES = ("no_relation", "no relation", "no-relation", "no_rel", "no-rel", "norel")
_NEGATIVE_NAMES = (*_UNLINKED_NAMES, "other", "na", "n/a", "none", "false")


def relation_of(label: str) -> str:
    """The label without its direction: `Part-Whole(e1,e2)` and `Part-Whole (e2, e1)` give `Part-Whole`."""
    direction = _DIRECTION.search(label)
    return label[: direction.start()].rstrip() if direction else label


def flipped(label: str) -> str:
    """The label with its direction reversed; one with no direction stays as it is."""
    return _DIRECTION.sub(lambda direction: direction[0].translate(_SWAP), label)


def negative_label(labels: Sequence[str]) -> str | None:
    """The label that means "no relation", going by its name."""
    by_name = {label.casefold(): label for label in labels}
    return next((by_name[name] for name in _NEGATIVE_NAMES if name in by_name), None)


def percent(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """As the SemEval-2010 scorer has it, a share of nothing is 0."""
    return 100 * part / np.where(whole == 0, 1, whole)


@dataclass(frozen=True)
class Counts:
    """Per label, along the last axis: right answers, answers given, and examples that have it.

    Leading axes, such as weight settings or resamples, are scored all at once.
    """

    labels: tuple[str, ...]
    correct: np.ndarray
    predicted: np.ndarray
    actual: np.ndarray

    @classmethod
    def of(cls, gold: Sequence[str], predicted: Sequence[str | None]) -> "Counts":
        """An answer of None is a skipped one, which costs recall but not precision."""
        labels = tuple(sorted({*gold, *(label for label in predicted if label is not None)}))
        codes: dict[str | None, int] = {None: len(labels), **{label: i for i, label in enumerate(labels)}}
        truth = np.array([codes[label] for label in gold], dtype=np.int64)
        answers = np.array([codes[label] for label in predicted], dtype=np.int64)
        correct, given, actual = (
            np.bincount(part, minlength=len(codes))[:-1] for part in (truth[truth == answers], answers, truth)
        )
        return cls(labels, correct, given, actual)

    def by_relation(self) -> "Counts":
        """Add up each relation's two directions. An answer with the wrong direction stays wrong."""
        relations, relation_index = np.unique([relation_of(x) for x in self.labels], return_inverse=True)
        if len(relations) == len(self.labels) and tuple(relations) == self.labels:
            return self
        member = np.eye(len(relations))[relation_index]
        return Counts(tuple(relations.tolist()), self.correct @ member, self.predicted @ member, self.actual @ member)

    @property
    def precision(self) -> np.ndarray:
        return percent(self.correct, self.predicted)

    @property
    def recall(self) -> np.ndarray:
        return percent(self.correct, self.actual)

    @property
    def f1(self) -> np.ndarray:
        return percent(2 * self.correct, self.predicted + self.actual)


@dataclass(frozen=True)
class Metric:
    """A score in percent. The F1 scores leave out the `negative` label and count direction."""

    name: str = "accuracy"
    negative: str | None = None

    def __post_init__(self) -> None:
        if self.name not in METRIC_NAMES:
            raise RelSimError(f"Unknown metric {self.name!r}. Choose from: {', '.join(METRIC_NAMES)}.")

    @property
    def title(self) -> str:
        return self.name.replace("f1", "F1")

    @property
    def description(self) -> str:
        if self.name == "accuracy" or self.negative is None:
            return self.title
        return f"{self.title} without {self.negative}"

    def score(self, gold: Sequence[str], predicted: Sequence[str | None]) -> float:
        return float(self.from_counts(Counts.of(gold, predicted)))

    def from_counts(self, counts: Counts) -> np.ndarray:
        if self.name == "accuracy":
            return percent(counts.correct.sum(-1), counts.actual.sum(-1))
        relations = counts.by_relation()
        if self.name == "macro-f1":
            return self.macro_average(relations, relations.f1)
        positive = self._positive(relations)
        if self.name == "weighted-f1":
            sizes = relations.actual * positive
            return (relations.f1 * sizes).sum(-1) / np.maximum(sizes.sum(-1), 1)
        if set(relations.labels) != set(counts.labels):
            # SemEval-2010's scorer overlooks answers whose relation is nowhere in the key; TACRED's does not.
            positive = positive * (relations.actual > 0)
        return percent(
            2 * (relations.correct * positive).sum(-1), ((relations.predicted + relations.actual) * positive).sum(-1)
        )

    def macro_average(self, relations: Counts, values: np.ndarray) -> np.ndarray:
        """The mean over the relations that occur in the key, as in the SemEval-2010 scorer."""
        counted = self._positive(relations) * (relations.actual > 0)
        return (values * counted).sum(-1) / np.maximum(counted.sum(-1), 1)

    def _positive(self, relations: Counts) -> np.ndarray:
        negative = None if self.negative is None else relation_of(self.negative)
        return np.array([label != negative for label in relations.labels], dtype=np.float64)


def default_metric(labels: Sequence[str], negative: str | None = None) -> Metric:
    """What the field uses for such labels: SemEval-2010's score, TACRED's, or accuracy.

    `negative` names a label for "no relation" that its name does not give away.
    """
    by_name = negative_label(labels)
    negative = negative or by_name
    if any(relation_of(label) != label for label in labels):
        return Metric("macro-f1", negative)
    if negative is None:
        return Metric("accuracy")
    # Accuracy suits a yes-or-no question. Among unlinked pairs it would reward never finding a relation.
    yes_or_no = len(labels) <= 2 and negative == by_name and negative.casefold() not in _UNLINKED_NAMES
    return Metric("accuracy" if yes_or_no else "micro-f1", negative)
