"""The interface that the three systems share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric, default_metric
from relsim_core.errors import RelSimError
from relsim_core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Predictions:
    classes: tuple[str, ...]
    chosen: np.ndarray
    """Shape (examples,): indices into `classes`."""
    probabilities: np.ndarray
    """Shape (examples, classes); rows sum to 1."""

    @property
    def labels(self) -> list[str]:
        return [self.classes[i] for i in self.chosen.tolist()]

    @property
    def confidence(self) -> np.ndarray:
        return self.probabilities[np.arange(len(self.chosen)), self.chosen]


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why `label` beat `rival`: `bias + contributions.sum() == score`.

    There is one contribution for each of `features` or, where that is None, for each training example
    in order. A positive one pushed towards `label`.
    """

    label: str
    rival: str
    confidence: float
    score: float
    bias: float
    contributions: np.ndarray
    features: Sequence[str] | None = None


class System(ClassifierMixin, BaseEstimator, ABC):
    """A scikit-learn classifier whose `X` is a sequence of examples."""

    name: ClassVar[str]
    metric: Metric | None
    """What the system's own settings are chosen for; None means the default for the labels."""

    def fit(self, X: Sequence[Example], y: Sequence[str] | None = None, progress: Progress = silent) -> Self:
        """Learn from the examples' own labels, or from `y`."""
        examples = (
            tuple(X)
            if y is None
            else tuple(replace(x, label=str(label)) for x, label in zip(X, y, strict=True))
        )
        if any(example.label is None for example in examples):
            raise RelSimError("Every training example needs a label.")
        classes, self.targets_ = np.unique([str(example.label) for example in examples], return_inverse=True)
        if len(classes) < 2:
            found = f"only {str(classes[0])!r}" if len(classes) else "none"
            raise RelSimError(f"Training needs examples of at least two labels, and there is {found}.")
        self.train_ = examples
        self.labels_: tuple[str, ...] = tuple(classes.tolist())
        # scikit-learn's scorers compare predictions with `y` itself, so its type is kept.
        self.classes_ = (
            classes if y is None else np.asarray(y)[np.unique(self.targets_, return_index=True)[1]]
        )
        self.metric_ = self.metric or default_metric(self.labels_)
        self._fit(progress)
        return self

    def predict(self, X: Sequence[Example]) -> np.ndarray:
        return self.classes_[self.classify(X).chosen]

    def predict_proba(self, X: Sequence[Example]) -> np.ndarray:
        return self.classify(X).probabilities

    @property
    def held_out_method(self) -> str:
        """How `held_out` keeps each example from seeing its own label."""
        return "leave-one-out"

    @abstractmethod
    def _fit(self, progress: Progress) -> None:
        """Learn from `train_`, whose labels are `labels_[targets_]`."""

    @abstractmethod
    def classify(self, examples: Sequence[Example], progress: Progress = silent) -> Predictions:
        """Predictions over `labels_`. The examples' own labels are never read."""

    @abstractmethod
    def held_out(self, progress: Progress = silent) -> Predictions:
        """Predictions for `train_`, each made without that example's label."""

    @abstractmethod
    def explain(self, target: Example | int) -> Explanation:
        """Explain `classify` for an example, or `held_out` for a position in `train_`."""
