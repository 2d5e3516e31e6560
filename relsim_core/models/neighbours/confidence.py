"""Probabilities for a nearest-neighbour vote. The vote's own shares say little: at k = 1 they are all 100%."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit

from relsim_core.models.neighbours.voting import Tally

_NEWTON_STEPS = 8
_PRIOR_SHARE = 0.25
# A Gaussian prior on the intercept and on the slope of each signal. A hundred examples cannot fix the slopes,
# so they start from typical values. These and `_OPTIMISM` were chosen in folds of SemEval-2007's training part.
_TYPICAL, _PRECISION = np.array([0, 0.3, 0.5, 0.1]), np.diag([1.0, 20, 20, 20])
_OPTIMISM = 1.5
"""By how many standard errors the leave-one-out accuracy of tuned weights overstates that on new examples."""
_REMOTE_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class VoteCalibration:
    """The chance that the answer is right: a logistic function of `_signals`, fitted on leave-one-out.

    `wider` is always the weighted vote of the five nearest, whatever k chose the label.
    """

    centre: np.ndarray
    spread: np.ndarray
    coefficients: np.ndarray
    prior: np.ndarray
    remote: np.ndarray
    """Two nearest similarities: the least in training, and that which the remotest 15% stay under."""

    @classmethod
    def fit(cls, chosen: np.ndarray, wider: Tally, targets: np.ndarray) -> Self:
        prior = np.bincount(targets) / len(targets)
        signals = _signals(chosen, wider, prior)
        centre, spread = signals.mean(axis=0), signals.std(axis=0)
        spread[spread < 1e-6] = np.inf
        design = np.column_stack([np.ones(len(signals)), (signals - centre) / spread])
        right = chosen == targets
        relative_error = np.sqrt((1 - right.mean()) / max(right.sum(), 1))
        credit = right * max(0, 1 - _OPTIMISM * relative_error)
        # LogisticRegression takes neither fractional targets nor a prior's mean.
        coefficients = _TYPICAL.copy()
        for _ in range(_NEWTON_STEPS):
            fitted = expit(design @ coefficients)
            gradient = design.T @ (credit - fitted) - _PRECISION @ (coefficients - _TYPICAL)
            coefficients += np.linalg.solve((design.T * (fitted * (1 - fitted))) @ design + _PRECISION, gradient)
        # In a small training set, chance can make nearness or agreement look like a bad sign.
        coefficients[1:] = coefficients[1:].clip(0)
        return cls(centre, spread, coefficients, prior, np.quantile(wider.nearest, [0, _REMOTE_SHARE]))

    def probabilities(self, chosen: np.ndarray, wider: Tally) -> np.ndarray:
        """The other labels share the rest by their votes and their frequency, and never overtake the winner.

        For an example as remote as any in training, the confidence falls to the winner's mere frequency.
        """
        winners = np.arange(len(chosen)), chosen
        signals = (_signals(chosen, wider, self.prior) - self.centre) / self.spread
        fitted = expit(self.coefficients[0] + signals @ self.coefficients[1:])
        chance = np.minimum(self.prior[chosen], fitted)
        confidence = chance + (fitted - chance) * np.interp(wider.nearest, self.remote, [0, 1])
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
    return np.column_stack(
        [np.sqrt(wider.nearest), _shares(wider)[np.arange(len(chosen)), chosen], logit(prior)[chosen]]
    )
