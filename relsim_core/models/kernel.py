"""The `kernel` system: kernel ridge regression on a frozen encoder's features."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import softmax

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.mining.context import PARTS
from relsim_core.mining.evidence import Source
from relsim_core.mining.language_model import DEFAULT_MODEL
from relsim_core.models.base import Explanation, Predictions, System
from relsim_core.models.kernel_ridge import solve
from relsim_core.models.kernel_space import DEFAULT_RIDGE, ContextSpace
from relsim_core.progress import Progress, silent


class Kernel(System):
    name = "kernel"

    def __init__(
        self,
        model: str = DEFAULT_MODEL,
        source: Source | None = None,
        metric: Metric | None = None,
        channel_weights: Mapping[str, float] | None = None,
    ):
        self.model = model
        self.source = source
        self.metric = metric
        self.channel_weights = channel_weights

    def _fit(self, progress: Progress) -> None:
        self.channel_weights_ = dict.fromkeys(PARTS, 1 / len(PARTS))
        self.space_ = ContextSpace(self.train_, self.model, progress)
        self.points_ = self.space_.embed(self.train_)
        self.goals_ = np.eye(len(self.labels_))[self.targets_]
        self.solution_ = solve(self.space_.kernel(self.points_, self.points_), self.goals_, DEFAULT_RIDGE)

    def _predictions(self, scores: np.ndarray) -> Predictions:
        return Predictions(self.labels_, scores.argmax(1), softmax(7.0 * scores.astype(float), axis=1))

    def classify(self, examples: Sequence[Example], progress: Progress = silent) -> Predictions:
        rows = self.space_.kernel(self.space_.embed(examples, progress), self.points_)
        return self._predictions(rows @ self.solution_.coefficients)

    def held_out(self, progress: Progress = silent) -> Predictions:
        return self._predictions(self.solution_.held_out)

    def explain(self, target: Example | int) -> Explanation:
        if isinstance(target, Example):
            row = self.space_.kernel(self.space_.embed([target]), self.points_)[0]
            parts = row[:, None] * self.solution_.coefficients
        else:
            others = np.arange(len(self.train_)) != target
            points = self.points_[others]
            refit = solve(self.space_.kernel(points, points), self.goals_[others], DEFAULT_RIDGE)
            parts = np.zeros_like(self.goals_)
            parts[others] = self.space_.kernel(points, self.points_[[target]]) * refit.coefficients
        scores = parts.sum(0)
        best, rival = np.argsort(-scores, kind="stable")[:2]
        pushes = (parts[:, best] - parts[:, rival]).astype(float)
        confidence = float(self._predictions(scores[None]).confidence[0])
        return Explanation(
            self.labels_[best], self.labels_[rival], confidence, float(pushes.sum()), 0.0, pushes
        )
