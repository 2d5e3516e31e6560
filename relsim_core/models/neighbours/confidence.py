"""Probabilities for a nearest-neighbour vote. The vote's own shares say little: at k = 1 they are all 100%."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from relsim_core.models.neighbours.voting import Tally

_NEWTON_STEPS = 8


@dataclass(frozen=True, eq=False)
class VoteCalibration:
    """How often leave-one-out was right, as a logistic function of nearness and the winner's share."""

    centre: np.ndarray
    spread: np.ndarray
    coefficients: np.ndarray
    prior: np.ndarray

    @classmethod
    def fit(cls, held_out: Tally, targets: np.ndarray) -> "VoteCalibration":
        signals = _signals(held_out)
        centre, spread = signals.mean(axis=0), signals.std(axis=0)
        spread[spread < 1e-9] = np.inf
        design = np.column_stack([np.ones(len(signals)), (signals - centre) / spread])
        right = held_out.chosen == targets
        # Three unknowns, refitted at each move of a slider: Newton's method takes a tenth of LogisticRegression's
        # time, and with the intercept penalised too it copes when leave-one-out is always right.
        coefficients = np.zeros(3)
        for _ in range(_NEWTON_STEPS):
            fitted = expit(design @ coefficients)
            curvature = (design.T * (fitted * (1 - fitted))) @ design + np.eye(3)
            coefficients += np.linalg.solve(curvature, design.T @ (right - fitted) - coefficients)
        # In a small training set, chance can make nearness or agreement look like a bad sign.
        coefficients[1:] = coefficients[1:].clip(0)
        return cls(centre, spread, coefficients, np.bincount(targets) / len(targets))

    def probabilities(self, tally: Tally) -> np.ndarray:
        """The other labels share the rest by their votes and their frequency, and never overtake the winner."""
        winners = np.arange(len(tally.chosen)), tally.chosen
        confidence = expit(self.coefficients[0] + (_signals(tally) - self.centre) / self.spread @ self.coefficients[1:])
        rest = _shares(tally) + self.prior / 4
        rest[winners] = 0
        rest /= rest.sum(axis=1, keepdims=True)
        runner_up = rest.max(axis=1)
        confidence = np.maximum(confidence, runner_up / (1 + runner_up) + 1e-6)
        probabilities = rest * (1 - confidence[:, None])
        probabilities[winners] = confidence
        return probabilities


def _shares(tally: Tally) -> np.ndarray:
    return tally.votes / np.maximum(tally.votes.sum(axis=1, keepdims=True), 1)


def _signals(tally: Tally) -> np.ndarray:
    return np.column_stack([tally.nearest, _shares(tally).max(axis=1)])
