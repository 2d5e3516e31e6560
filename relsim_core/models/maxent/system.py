"""Paper B's maximum-entropy classifier."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax

from relsim_core.caching import array_cache, digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.errors import RelSimError
from relsim_core.models.base import Explanation, Predictions, System
from relsim_core.models.maxent.features import GROUPS
from relsim_core.models.maxent.matrix import feature_matrix
from relsim_core.models.measures import unit_rows
from relsim_core.progress import Progress, silent

VERSION = 1
"""Part of every cache key. Raise it when the features or the fitting change."""
PRIOR_WIDTH = {"surrounding": 0.5, "between": 1.0, "open-class": 0.5, "tags": 0.5, "clusters": 0.5, "nominals": 1.0}
"""Each group's weights have a Gaussian prior of this width, relative to the others."""
_UNSEEN_LABEL = -30.0
_SLOW_TO_FIT = 500
_fits = array_cache("maxent", 300 << 20)


@dataclass(frozen=True, eq=False)
class Linear:
    columns: np.ndarray
    """The columns of the training matrix that it uses."""
    weights: np.ndarray
    """Shape (columns, labels)."""
    bias: np.ndarray

    def scores(self, rows: sparse.csr_array) -> np.ndarray:
        return rows[:, self.columns].astype(np.float64) @ self.weights + self.bias


@dataclass(eq=False)
class MaxEnt(System):
    """Multinomial logistic regression on the feature `groups`, without features seen under `min_count` times.

    `variance` is that of the Gaussian prior. Where the metric is an F1, which gives no credit for the negative
    label, that label's score is lowered by `negative_penalty`.
    """

    name = "maxent"

    groups: Sequence[str] = tuple(GROUPS)
    variance: float = 1.0
    min_count: int = 2
    negative_penalty: float = 1.0
    folds: int = 5
    metric: Metric | None = None

    @property
    def held_out_method(self) -> str:
        return f"{self.folds}-fold cross-validation"

    @property
    def feature_names_(self) -> np.ndarray:
        """One for each row of `model_.weights`."""
        return self.matrix_.names[self.model_.columns]

    def _fit(self, progress: Progress) -> None:
        if not self.groups or not set(self.groups) <= set(GROUPS):
            raise RelSimError(f"Choose one or more feature groups from: {', '.join(GROUPS)}. Got {self.groups!r}.")
        if self.folds < 2 or self.variance <= 0:
            raise RelSimError("maxent needs at least two folds and a variance above zero.")
        self.matrix_ = feature_matrix(self.train_, progress)
        # Ordered by label and content, so that neither the folds nor the solver depend on row order.
        keys = np.array([example.key for example in self.train_])
        self._order = np.lexsort((keys, self.targets_))
        _, first, copy_of = np.unique(keys[self._order], return_index=True, return_inverse=True)
        self.fold_of_ = np.empty(len(keys), np.int64)
        self.fold_of_[self._order] = first.argsort().argsort()[copy_of] % self.folds
        self._fold_models: dict[int, Linear] = {}
        progress("Fitting MaxEnt", 0, 1)
        self.model_ = self._learn(self._order)

    def classify(self, examples: Sequence[Example], progress: Progress = silent) -> Predictions:
        return self._predictions(self.model_.scores(self._rows(examples, progress)))

    def held_out(self, progress: Progress = silent) -> Predictions:
        scores = np.empty((len(self.train_), len(self.labels_)))
        for fold in np.unique(self.fold_of_).tolist():
            progress("Cross-validating MaxEnt", fold, self.folds)
            rows = np.flatnonzero(self.fold_of_ == fold)
            scores[rows] = self._without(fold).scores(self.matrix_.present[rows])
        return self._predictions(scores)

    def explain(self, target: Example | int) -> Explanation:
        if isinstance(target, Example):
            model, row = self.model_, self._rows([target])
        else:
            model, row = self._without(int(self.fold_of_[target])), self.matrix_.present[[target]]
        present = np.flatnonzero(np.isin(model.columns, row.indices, kind="table"))
        weights = model.weights[present].astype(np.float64)
        scores = weights.sum(axis=0) + model.bias
        label, rival = np.argsort(-scores, kind="stable")[:2]
        return Explanation(
            self.labels_[label],
            self.labels_[rival],
            confidence=float(softmax(scores)[label]),
            score=float(scores[label] - scores[rival]),
            bias=float(model.bias[label] - model.bias[rival]),
            contributions=weights[:, label] - weights[:, rival],
            features=self.matrix_.names[model.columns[present]].tolist(),
        )

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> sparse.csr_array:
        """The model's features, each weighted by its rarity and by the width of its prior."""
        columns = self.model_.columns
        rarity = np.log1p(len(self.train_) / self.matrix_.present.sum(axis=0)[columns])
        rows = self._rows(examples, progress)[:, columns]
        if not len(columns):
            return sparse.csr_array((len(examples), 1), dtype=np.float32)
        return unit_rows(rows @ sparse.diags_array((rarity * self._widths()[columns]).astype(np.float32)))

    def _rows(self, examples: Sequence[Example], progress: Progress = silent) -> sparse.csr_array:
        return self.matrix_.align(feature_matrix(examples, progress))

    def _widths(self) -> np.ndarray:
        """By column; zero for the groups that are switched off."""
        widths = [PRIOR_WIDTH[group] * self.variance**0.5 * (group in self.groups) for group in GROUPS]
        return np.array(widths, np.float32)[self.matrix_.groups]

    def _predictions(self, scores: np.ndarray) -> Predictions:
        return Predictions(self.labels_, scores.argmax(axis=1), softmax(scores, axis=1))

    def _without(self, fold: int) -> Linear:
        if fold not in self._fold_models:
            self._fold_models[fold] = self._learn(self._order[self.fold_of_[self._order] != fold])
        return self._fold_models[fold]

    def _learn(self, rows: np.ndarray) -> Linear:
        present, widths = self.matrix_.present[rows], self._widths()
        columns = np.flatnonzero((present.sum(axis=0) >= self.min_count) & (widths > 0))
        solve = _solve if len(rows) < _SLOW_TO_FIT else _solve_once
        model = Linear(columns, **solve(present[:, columns], widths[columns], self.targets_[rows], len(self.labels_)))
        if self.metric_.name != "accuracy" and self.metric_.negative in self.labels_:
            model.bias[self.labels_.index(self.metric_.negative)] -= self.negative_penalty
        return model


def _solve(present: sparse.csr_array, widths: np.ndarray, targets: np.ndarray, labels: int) -> dict[str, np.ndarray]:
    """With one label or no feature there is only the labels' frequency to go by."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    weights, bias = np.zeros((len(widths), labels), np.float32), np.full(labels, _UNSEEN_LABEL)
    seen, counts = np.unique(targets, return_counts=True)
    if len(seen) < 2 or not len(widths):
        bias[seen] = np.log(counts)
        return {"weights": weights, "bias": bias}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")
        model = LogisticRegression(solver="newton-cg", tol=1e-4)
        model.fit(present @ sparse.diags_array(widths), targets)
    # For two labels, scikit-learn gives only the second's lead over the first.
    sides = np.array([[-0.5, 0.5]]) if len(seen) == 2 else np.eye(len(seen))
    weights[:, seen], bias[seen] = widths[:, None] * (model.coef_.T @ sides), model.intercept_ @ sides
    return {"weights": weights, "bias": bias}


def _solve_once(
    present: sparse.csr_array, widths: np.ndarray, targets: np.ndarray, labels: int
) -> dict[str, np.ndarray]:
    name = digest(VERSION, present.indptr, present.indices, widths, targets, labels)
    return _fits.get(f"{name}.npz", lambda: _solve(present, widths, targets, labels))
