"""Probabilities for a nearest-neighbour vote. The vote's own shares say little: at k = 1 they are all 100%."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from relsim_core.models.neighbours.voting import Tally

_NEWTON_STEPS = 8
_PRIOR_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class VoteCalibration:
    """How often leave-one-out was right, as a logistic function of `_signals`.

    `wider` is always the weighted vote of the five nearest, whatever k chose the label.
    """

    centre: np.ndarray
    spread: np.ndarray
    coefficients: np.ndarray
    prior: np.ndarray

    @classmethod
    def fit(cls, chosen: np.ndarray, wider: Tally, targets: np.ndarray) -> Self:
        prior = np.bincount(targets) / len(targets)
        signals = _signals(chosen, wider, prior)
        centre, spread = signals.mean(axis=0), signals.std(axis=0)
        spread[spread < 1e-9] = np.inf
        design = np.column_stack([np.ones(len(signals)), (signals - centre) / spread])
        right = chosen == targets
        # Four unknowns, refitted at each move of a slider: Newton's method takes a tenth of LogisticRegression's
        # time, and with the intercept penalised too it copes when leave-one-out is always right.
        coefficients = np.zeros(design.shape[1])
        for _ in range(_NEWTON_STEPS):
            fitted = expit(design @ coefficients)
            curvature = (design.T * (fitted * (1 - fitted))) @ design + np.eye(len(coefficients))
            coefficients += np.linalg.solve(curvature, design.T @ (right - fitted) - coefficients)
        # In a small training set, chance can make nearness or agreement look like a bad sign.
        coefficients[1:] = coefficients[1:].clip(0)
        return cls(centre, spread, coefficients, prior)

    def probabilities(self, chosen: np.ndarray, wider: Tally) -> np.ndarray:
        """The other labels share the rest by their votes and their frequency, and never overtake the winner."""
        winners = np.arange(len(chosen)), chosen
        signals = (_signals(chosen, wider, self.prior) - self.centre) / self.spread
        confidence = expit(self.coefficients[0] + signals @ self.coefficients[1:])
        rest = _shares(wider) + _PRIOR_SHARE * self.prior
        rest[winners] = 0
        rest /= rest.sum(axis=1, keepdims=True)
        runner_up = rest.max(axis=1)
        confidence = np.maximum(confidence, runner_up / (1 + runner_up) + 1e-6)
        probabilities = rest * (1 - confidence[:, None])
        probabilities[winners] = confidence
        return probabilities


def _shares(tally: Tally) -> np.ndarray:
    return tally.votes / np.maximum(tally.votes.sum(axis=1, keepdims=True), 1)


def _signals(chosen: np.ndarray, wider: Tally, prior: np.ndarray) -> np.ndarray:
    """The nearest similarity, the winner's share of the wider vote, and how common the winner is."""
    return np.column_stack([wider.nearest, _shares(wider)[np.arange(len(chosen)), chosen], logit(prior)[chosen]])
