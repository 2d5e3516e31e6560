"""The interface that the three systems share."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric, default_metric
from relsim_core.errors import RelSimError
from relsim_core.models.estimator import Classifier
from relsim_core.models.threads import in_blocks
from relsim_core.progress import Progress, silent

NEAREST = 5
_LEVEL = 0.02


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


@dataclass(frozen=True, eq=False)
class Nearest:
    """Shape (examples, NEAREST), the nearest training example first. A place with none has similarity 0."""

    positions: np.ndarray
    similarities: np.ndarray


class System(Classifier, ABC):
    """A scikit-learn classifier whose `X` is a sequence of examples."""

    name: ClassVar[str]
    metric: Metric | None
    """What the system's own settings are chosen for; None means the default for the labels."""

    def fit(self, X: Sequence[Example], y: Sequence[str] | None = None, progress: Progress = silent) -> Self:
        """Learn from the examples' own labels, or from `y`."""
        examples = tuple(X) if y is None else tuple(replace(x, label=str(label)) for x, label in zip(X, y, strict=True))
        if any(example.label is None for example in examples):
            raise RelSimError("Every training example needs a label.")
        classes, self.targets_ = np.unique([str(example.label) for example in examples], return_inverse=True)
        if len(classes) < 2:
            found = f"only {str(classes[0])!r}" if len(classes) else "none"
            raise RelSimError(f"Training needs examples of at least two labels, and there is {found}.")
        self.train_ = examples
        self.labels_: tuple[str, ...] = tuple(classes.tolist())
        # scikit-learn's scorers compare predictions with `y` itself, so its type is kept.
        self.classes_ = classes if y is None else np.asarray(y)[np.unique(self.targets_, return_index=True)[1]]
        self.metric_ = self.metric or default_metric(self.labels_)
        self._fit(progress)
        return self

    def predict(self, X: Sequence[Example]) -> np.ndarray:
        return self.classes_[self.classify(X).chosen]

    def predict_proba(self, X: Sequence[Example]) -> np.ndarray:
        return self.classify(X).probabilities

    def score(self, X: Sequence[Example], y: Sequence[str], sample_weight: Sequence[float] | None = None) -> float:
        """Accuracy from 0 to 1, as scikit-learn expects."""
        return float(np.average(self.predict(X) == np.asarray(y), weights=sample_weight))

    def chosen_settings(self) -> dict[str, Any]:
        """What the fit settled on, for JSON. It always has `weights`."""
        return {"weights": None}

    @property
    def settings_summary(self) -> str:
        """The same for a cell of a table, if it fits one."""
        return ""

    @property
    def held_out_method(self) -> str:
        """How `held_out` keeps each example from seeing its own label."""
        return "leave-one-out"

    def nearest(self, examples: Sequence[Example] | None, progress: Progress = silent) -> Nearest:
        """For None, of each training example among the others."""
        train = self.embed(self.train_, progress)
        queries = train if examples is None else self.embed(examples, progress)
        columns = sparse.csr_array(train.T) if sparse.issparse(train) else train.T

        def search(part: slice) -> tuple[np.ndarray, np.ndarray]:
            block = queries[part] @ columns
            block = block.toarray() if sparse.issparse(block) else block.clip(0)
            if examples is None:
                np.fill_diagonal(block[:, part], 0)
            block = np.pad(block, ((0, 0), (0, NEAREST))) if block.shape[1] < NEAREST else block
            top = np.argpartition(block, -NEAREST, axis=1)[:, -NEAREST:]
            top = np.take_along_axis(top, np.argsort(-np.take_along_axis(block, top, 1), axis=1), 1)
            return top % len(self.train_), np.take_along_axis(block, top, 1)

        blocks = in_blocks(search, queries.shape[0], 256, progress, "Finding nearest neighbours")
        return Nearest(*map(np.concatenate, zip(*blocks, strict=True)))

    def evidence(self, examples: Sequence[Example] | None) -> np.ndarray:
        """How much there is to go on, comparable within one system: here, the words known from training."""
        texts = list(map(_words, self.train_))
        known = Counter(word for words in texts for word in words)
        if examples is None:
            return np.array([sum(known[word] > 1 for word in words) for words in texts])
        return np.array([len(known.keys() & _words(example)) for example in examples])

    def tied(self, examples: Sequence[Example] | None, predictions: Predictions) -> np.ndarray:
        """Whether the top two labels came out level in each of these `predictions`."""
        return lead(predictions.probabilities) < _LEVEL

    def grid_choices(self, examples: Sequence[Example] | None = None, progress: Progress = silent) -> np.ndarray | None:
        """Shape (examples, settings): the label under every setting, for a system that can try them all."""
        return None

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

    @abstractmethod
    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray | sparse.csr_array:
        """Rows of unit length whose dot product is this system's idea of nearness."""


def lead(support: np.ndarray) -> np.ndarray:
    """How far the largest value of each row is ahead of the next."""
    second, first = np.sort(support, axis=1)[:, -2:].T
    return first - second


def _words(example: Example) -> set[str]:
    return set(re.findall(r"\w+", example.text.lower()))
