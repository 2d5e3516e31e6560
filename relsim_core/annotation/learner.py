"""Ridge regression that takes in each new label at once, with no refit."""

import threading
from collections.abc import Mapping

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.blas import dgemm, strmm
from scipy.linalg.lapack import dtrtri

from relsim_core.annotation.rows import rows_of
from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric
from relsim_core.models.base import lead
from relsim_core.models.kernel.settings import Settings

RIDGE = Settings().ridge
_REPLAY_STEPS = 12
_BLOCK = 256


class Learner:
    """Scores for all of a task's examples, in the order of `task.examples`. Dev and test labels are never learned.

    `features` has a float32 row of length at most 1 for each example. What a row lacks of that length is the
    part of the kernel that it failed to capture, and counts as noise.
    """

    def __init__(self, task: Task, features: np.ndarray, metric: Metric) -> None:
        self.task, self.features, self.metric = task, features, metric
        self.lock = threading.Lock()
        """Held while updating and reading: browser tabs share one learner."""
        self.variance = np.einsum("ij,ij->i", features, features).astype(np.float64)
        self.noise = RIDGE + np.maximum(1 - self.variance, 0)
        # In single precision, taking labels back makes rounding errors grow without bound.
        self.covariance = np.eye(features.shape[1])
        self.classes: list[str] = []
        self.targets = np.full(len(features), -1)
        """Indices into `classes`; -1 where there is no label to learn."""
        self.curve: dict[int, float] = {}
        """The score after so many labels from the log."""
        self._sums = np.zeros((features.shape[1], 0))
        self._test = range(len(task.train), len(task.train) + len(task.test))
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
        step = max(1, -(-len(changed) // _REPLAY_STEPS), min(len(changed), 5))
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

    def _source_label(self, row: int) -> str | None:
        label = self.task.train[row].label if row < self._test.start else None
        return label and self._renamed.get(label, label)

    def _learn(self, labels: Mapping[int, str | None]) -> None:
        rows = np.array(list(labels), dtype=np.int64)
        self.classes += sorted({label for label in labels.values() if label is not None} - {*self.classes})
        code: dict[str | None, int] = {None: -1, **{label: i for i, label in enumerate(self.classes)}}
        old, new = self.targets[rows], np.array([code[label] for label in labels.values()], dtype=np.int64)
        self.targets[rows] = new
        self._sums = np.pad(self._sums, ((0, 0), (0, len(self.classes) - self._sums.shape[1])))
        self._sums += self.features[rows].T @ ((self._one_hot(new) - self._one_hot(old)) / self.noise[rows, None])
        added, removed = rows[(old < 0) & (new >= 0)], rows[(old >= 0) & (new < 0)]
        if len(added) > len(self.covariance) / 2 or len(removed) > _BLOCK:
            self._refit()
        else:
            self._condition(added, 1)
            self._condition(removed, -1)
        self._rescore()

    def _one_hot(self, targets: np.ndarray) -> np.ndarray:
        return (targets[:, None] == np.arange(len(self.classes))).astype(np.float64)

    def _condition(self, rows: np.ndarray, sign: int) -> None:
        """Woodbury's identity: add these examples, or with a sign of -1 take them out."""
        for start in range(0, len(rows), _BLOCK):
            block = rows[start : start + _BLOCK]
            spread = self.covariance @ self.features[block].T
            lower = np.linalg.cholesky(sign * self.features[block] @ spread + np.diag(self.noise[block]))
            step = solve_triangular(lower, spread.T, lower=True).T
            # In place: a temporary of the covariance's size would double the time.
            self.covariance = dgemm(-sign, step, step, 1, self.covariance.T, trans_b=True, overwrite_c=True).T
            shared = self.features @ step.astype(np.float32)
            self.variance -= sign * np.einsum("ij,ij->i", shared, shared)

    def _refit(self) -> None:
        known = self.targets >= 0
        precision = np.eye(len(self.covariance))
        for rows in np.array_split(np.flatnonzero(known), 1 + known.sum() // 4096):
            scaled = self.features[rows] / np.sqrt(self.noise[rows, None])
            precision += scaled.T @ scaled
        root, _ = dtrtri(np.linalg.cholesky(precision), lower=True)
        self.covariance = root.T @ root
        whitened = strmm(1, root, self.features.T, lower=True)
        self.variance = np.einsum("ij,ij->j", whitened, whitened).astype(np.float64)

    def _rescore(self) -> None:
        known = self.targets >= 0
        self.scores = self.features @ (self.covariance @ self._sums).astype(np.float32)
        """Shape (examples, classes). A labelled example's scores are leave-one-out."""
        leverage = (self.variance / self.noise)[known, None]
        self.scores[known] = (self.scores[known] - leverage * self._one_hot(self.targets[known])) / (1 - leverage)
        in_use = np.bincount(self.targets[known], minlength=len(self.classes)) > 0
        self.scores[:, ~in_use] = -1
        self.ready = bool(in_use.sum() >= 2)
        self.curve = {count: score for count, score in self.curve.items() if count < len(self._given)}
        if self.ready:
            if self._test:
                labels = (str(example.label) for example in self.task.test)
                rows, gold = np.array(self._test), [self._renamed.get(label, label) for label in labels]
            else:
                rows, gold = np.flatnonzero(known), [self.classes[i] for i in self.targets[known].tolist()]
            self.curve[len(self._given)] = self.metric.score(gold, self.suggestions(rows))

    def suggestions(self, rows: np.ndarray) -> list[str]:
        """Only once `ready`, which takes examples of two labels."""
        return [self.classes[i] for i in self.scores[rows].argmax(axis=1).tolist()]

    def margins(self, rows: np.ndarray) -> np.ndarray:
        """How far the best label leads the next."""
        return lead(self.scores[rows]) if self.ready else np.zeros(len(rows))
