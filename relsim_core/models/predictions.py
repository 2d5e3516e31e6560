"""Labels and probabilities by example, whoever made them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

NO_ANSWER = -1


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: tuple[str, ...]
    chosen: np.ndarray
    """Shape (examples,): indices into `classes`, or `NO_ANSWER`."""
    probabilities: np.ndarray | None = None
    """Shape (examples, classes), if known. The row of an example with an answer sums to 1."""
    ids: tuple[str, ...] = ()
    """Each example's `uid`."""
    origin: str = ""
    """The name of the system or the file that they come from."""

    @classmethod
    def of_labels(cls, labels: Sequence[str | None], ids: Sequence[str] = (), origin: str = "") -> Self:
        classes = tuple(sorted({label for label in labels if label is not None}))
        column = {None: NO_ANSWER} | {label: i for i, label in enumerate(classes)}
        return cls(classes, np.array([column[label] for label in labels], np.int64), None, tuple(ids), origin)

    @property
    def labels(self) -> list[str | None]:
        return [None if i == NO_ANSWER else self.classes[i] for i in self.chosen.tolist()]

    @property
    def confidence(self) -> np.ndarray:
        """The probability of each answer; NaN where it is not known."""
        confidence = np.full(len(self.chosen), np.nan)
        if self.probabilities is not None:
            answered = np.flatnonzero(self.chosen != NO_ANSWER)
            confidence[answered] = self.probabilities[answered, self.chosen[answered]]
        return confidence

    def select(self, ids: Sequence[str]) -> Self:
        """Those for `ids`, in that order. An id that is not here gets no answer."""
        if tuple(ids) == self.ids:
            return self
        row_of = {id: row for row, id in enumerate(self.ids)}
        blank_row = len(self.ids)
        rows = np.array([row_of.get(id, blank_row) for id in ids], np.int64)
        probabilities = None if self.probabilities is None else np.pad(self.probabilities, ((0, 1), (0, 0)))[rows]
        chosen = np.append(self.chosen, NO_ANSWER)[rows]
        return replace(self, chosen=chosen, probabilities=probabilities, ids=tuple(ids))

    def over(self, classes: Sequence[str]) -> Self:
        """The same answers among more classes, of which the new ones have probability 0."""
        columns = np.array([classes.index(label) for label in self.classes], np.int64)
        probabilities = None
        if self.probabilities is not None:
            probabilities = np.zeros((len(self.chosen), len(classes)))
            probabilities[:, columns] = self.probabilities
        chosen = np.append(columns, NO_ANSWER)[self.chosen]
        return replace(self, classes=tuple(classes), chosen=chosen, probabilities=probabilities)
