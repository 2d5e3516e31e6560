"""Jamison's maximum-entropy classifier."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted

from relsim_core.caching import array_cache, digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.errors import RelSimError
from relsim_core.models.base import Ability, Explanation, State, System
from relsim_core.models.folds import FOLDS, Fold, group_folds
from relsim_core.models.maxent.features import GROUPS
from relsim_core.models.maxent.matrix import FeatureMatrix, feature_matrix
from relsim_core.models.measures import unit_rows
from relsim_core.models.memo import Memo
from relsim_core.models.predictions import Predictions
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


@dataclass(eq=False, repr=False)
class MaxEnt(System):
    """Multinomial logistic regression on the feature `groups`, without features seen under `min_count` times.

    By default that is 2, or 1 for bare pairs, which have little to go on but their nouns.
    `variance` is that of the Gaussian prior. Where the metric is an F1, which gives no credit for the negative
    label, that label's score is lowered by `negative_penalty`.
    """

    name = "maxent"
    abilities = frozenset({Ability.EXPLAIN, Ability.EMBED, Ability.HOLD_OUT, Ability.GROUP_FEATURES})

    groups: Sequence[str] = tuple(GROUPS)
    variance: float = 1.0
    min_count: int | None = None
    negative_penalty: float = 1.0
    folds: int = FOLDS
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
        progress("Fitting MaxEnt", 0, 1)
        self.model_ = self._learn(np.arange(len(self.train_)))
        self._fold_models = Memo(self.folds)

    @property
    def folds_(self) -> list[Fold]:
        """Those of `held_out`. By default they are the ones that all systems are scored on."""
        return group_folds(self.train_, self.example_groups_, self.folds)

    def channel_removals(self) -> dict[str, dict[str, Any]]:
        if len(self.groups) < 2:
            return {}
        return {group: {"groups": tuple(other for other in self.groups if other != group)} for group in self.groups}

    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions:
        return self._predictions(self.model_.scores(self._rows(examples, progress)))

    def _held_out(self, progress: Progress) -> Predictions:
        return self.cross_validate(self.folds_, progress)

    def _cross_validate(self, folds: Sequence[Fold], progress: Progress) -> list[Predictions]:
        """Features are extracted once. Which of them are frequent enough is decided in each fold."""
        parts = []
        for done, fold in enumerate(folds):
            progress("Cross-validating MaxEnt", done, len(folds))
            parts.append(self._predictions(self._fold_model(fold).scores(self.matrix_.present[fold.test])))
        return parts

    def _state(self) -> State:
        """Without the features that are too rare to use, which no fold can use either."""
        used = self.model_.columns
        return {
            "names": self.matrix_.names[used].tolist(),
            "groups": self.matrix_.groups[used],
            "present": self.matrix_.present[:, used],
            "weights": self.model_.weights,
            "bias": self.model_.bias,
        }

    def _restore(self, state: State) -> None:
        self.matrix_ = FeatureMatrix(np.array(state["names"], object), state["groups"], state["present"])
        self.model_ = Linear(np.arange(len(state["names"])), state["weights"], state["bias"])
        self._fold_models = Memo(self.folds)

    def explain(self, target: Example | int) -> Explanation:
        check_is_fitted(self)
        if isinstance(target, Example):
            model, row = self.model_, self._rows([target])
        else:
            fold = next(fold for fold in self.folds_ if target in fold.test)
            model, row = self._fold_model(fold), self.matrix_.present[[target]]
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
        check_is_fitted(self)
        return self._embedded(self._rows(examples, progress))

    def _embedded(self, rows: sparse.csr_array) -> sparse.csr_array:
        columns = self.model_.columns
        if not len(columns):
            return sparse.csr_array((rows.shape[0], 1), dtype=np.float32)
        rarity = np.log1p(len(self.train_) / self.matrix_.present.sum(axis=0)[columns])
        return unit_rows(rows[:, columns] @ sparse.diags_array((rarity * self._widths()[columns]).astype(np.float32)))

    def _rows(self, examples: Sequence[Example], progress: Progress = silent) -> sparse.csr_array:
        return self.matrix_.align(feature_matrix(examples, progress))

    def _widths(self) -> np.ndarray:
        """By column; zero for the groups that are switched off."""
        widths = [PRIOR_WIDTH[group] * self.variance**0.5 if group in self.groups else 0 for group in GROUPS]
        return np.array(widths, np.float32)[self.matrix_.groups]

    def _train_embedding(self, progress: Progress) -> sparse.csr_array:
        return self._embedded(self.matrix_.present)

    def _predictions(self, scores: np.ndarray) -> Predictions:
        return Predictions(self.labels_, scores.argmax(axis=1), softmax(scores, axis=1))

    def _fold_model(self, fold: Fold) -> Linear:
        return self._fold_models.get(digest(fold.train), lambda: self._learn(fold.train))

    def _learn(self, rows: np.ndarray) -> Linear:
        # Ordered by label and content, so that the solver never depends on row order.
        rows = rows[np.lexsort(([self.train_[row].key for row in rows.tolist()], self.targets_[rows]))]
        present, widths = self.matrix_.present[rows], self._widths()
        min_count = self.min_count or (2 if any(example.has_sentence for example in self.train_) else 1)
        columns = np.flatnonzero((present.sum(axis=0) >= min_count) & (widths > 0))
        solve = _solve if len(rows) < _SLOW_TO_FIT else _solve_once
        model = Linear(columns, **solve(present[:, columns], widths[columns], self.targets_[rows], len(self.labels_)))
        if self.metric_.name != "accuracy" and self.metric_.negative in self.labels_:
            model.bias[self.labels_.index(self.metric_.negative)] -= self.negative_penalty
        return model


def _solve(present: sparse.csr_array, widths: np.ndarray, targets: np.ndarray, labels: int) -> dict[str, np.ndarray]:
    """With one label or no feature there is only the labels' frequency to go by."""
    weights, bias = np.zeros((len(widths), labels), np.float32), np.full(labels, _UNSEEN_LABEL)
    seen, counts = np.unique(targets, return_counts=True)
    if len(seen) < 2 or not len(widths):
        bias[seen] = np.log(counts)
        return {"weights": weights, "bias": bias}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The number of unique classes")
        # Starting from an earlier fit would be quicker, but stops elsewhere: answers would depend on what ran before.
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
