"""Suggestions that follow each new label at once: the `kernel` system's regression, kept up to date with the log."""

import math
import threading
from collections.abc import Mapping

import numpy as np

from relsim_core.annotation.rows import rows_of
from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric
from relsim_core.models.base import lead
from relsim_core.models.folds import copy_key, linked, shared_groups
from relsim_core.models.kernel.ridge import LowRankRidge

# A log that is read at once is learned in steps, each of which is a point of the curve.
_MOST_STEPS, _LEAST_STEP = 12, 5


class Learner:
    """Scores for all of a task's examples, in the order of `task.examples`. Dev and test labels are never learned."""

    def __init__(self, task: Task, ridge: LowRankRidge, metric: Metric) -> None:
        """`ridge` is over `task.examples`, and becomes the learner's own."""
        self.task, self.ridge, self.metric = task, ridge, metric
        self.lock = threading.Lock()
        """Held while updating and reading: browser tabs share one learner."""
        self.classes: list[str] = []
        self.targets = np.full(len(ridge.basis), -1)
        """Indices into `classes`; -1 where there is no label to learn."""
        self.curve: dict[int, float] = {}
        """The score after so many labels from the log."""
        self._copies = shared_groups(linked(list(map(copy_key, task.examples))))
        rows = rows_of(task)
        self._row_of = {rows.uids[row]: row for row in rows.training}
        self._given: dict[str, str] = {}
        self._renamed: dict[str, str] = {}
        self._learn({row: example.label for row, example in enumerate(task.train)})

    def update(self, labels: Mapping[str, str], renamed: Mapping[str, str] | None = None) -> None:
        """Make these labels, by `Example.uid` and oldest first, the ones that override the source's.

        `renamed` says what the source's labels are called now.
        """
        if (renamed := dict(renamed or {})) != self._renamed:
            self._renamed, self._given, self.curve = renamed, {}, {}
            self._learn({row: self._source_label(row) for row in self._row_of.values()})
        labels = {key: label for key, label in labels.items() if key in self._row_of}
        changed: list[tuple[str, str | None]] = [(key, None) for key in self._given if key not in labels]
        changed += [(key, label) for key, label in labels.items() if self._given.get(key) != label]
        step = max(math.ceil(len(changed) / _MOST_STEPS), _LEAST_STEP)
        for start in range(0, len(changed), step):
            new: dict[int, str | None] = {}
            for key, label in changed[start : start + step]:
                if label is None:
                    del self._given[key]
                else:
                    self._given[key] = label
                row = self._row_of[key]
                new[row] = label or self._source_label(row)
            self._learn(new)

    def suggestions(self, rows: np.ndarray) -> list[str]:
        """Only once `ready`, which takes examples of two labels."""
        return [self.classes[i] for i in self.scores[rows].argmax(axis=1).tolist()]

    def margins(self, rows: np.ndarray) -> np.ndarray:
        """How far the best label leads the next."""
        return lead(self.scores[rows]) if self.ready else np.zeros(len(rows))

    def _source_label(self, row: int) -> str | None:
        label = self.task.train[row].label if row < len(self.task.train) else None
        return label and self._renamed.get(label, label)

    def _learn(self, labels: Mapping[int, str | None]) -> None:
        self.classes += sorted({label for label in labels.values() if label is not None} - {*self.classes})
        code: dict[str | None, int] = {None: -1, **{label: i for i, label in enumerate(self.classes)}}
        self.targets[list(labels)] = [code[label] for label in labels.values()]
        goals = self.targets[:, None] == np.arange(len(self.classes))
        self.scores = self.ridge.refit(self.targets >= 0, self._copies).solve(goals).held_out
        """Shape (examples, classes). A labelled example's are those of a fit without it and its copies."""
        in_use = goals.any(axis=0)
        self.scores[:, ~in_use] = -1
        self.ready = bool(in_use.sum() >= 2)
        self.curve = {count: score for count, score in self.curve.items() if count < len(self._given)}
        if self.ready:
            self.curve[len(self._given)] = self._score()

    def _score(self) -> float:
        """On the test part or, with none, by leave-one-out."""
        if self.task.test:
            rows = len(self.task.train) + np.arange(len(self.task.test))
            gold = [self._renamed.get(str(example.label), str(example.label)) for example in self.task.test]
        else:
            rows = np.flatnonzero(self.targets >= 0)
            gold = [self.classes[target] for target in self.targets[rows].tolist()]
        return self.metric.score(gold, self.suggestions(rows))
