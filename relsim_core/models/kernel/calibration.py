"""From ridge scores to probabilities, fitted on the leave-one-out scores."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

# Prior standard deviations: of the log of the slope, and of the negative label's own log slope and its bias.
_SPREADS = np.array([0.5, 0.4, 1.0])
_LEAN = 0.25


@dataclass(frozen=True, eq=False)
class Calibration:
    """Log-odds are `scores * slopes + biases`, so that they stay a sum over the training examples."""

    slopes: np.ndarray
    biases: np.ndarray

    @classmethod
    def fit(cls, held_out: np.ndarray, targets: np.ndarray, negative: int | None) -> "Calibration":
        """One slope for all labels. Among several relations, "no relation" has a slope and a bias of its own:
        its examples are unlike each other, so its score says less than the weakness of the others' does.
        """
        # Labels first: sums over them are then several times as fast.
        scores, size = np.ascontiguousarray(held_out.T, np.float64), held_out.shape[1]
        special = (np.arange(size) == negative) & (size > 2)
        true_labels = targets, np.arange(len(targets))

        def calibration(x: np.ndarray) -> "Calibration":
            return cls(3.5 * np.log(size) * np.exp(x[0] + x[1] * special), x[2] * special)

        def loss(x: np.ndarray) -> tuple[float, np.ndarray]:
            candidate = calibration(x)
            log_odds = scores * candidate.slopes[:, None] + candidate.biases[:, None]
            log_odds -= log_odds.max(axis=0)
            odds = np.exp(log_odds)
            totals = odds.sum(axis=0)
            errors = odds / totals
            errors[true_labels] -= 1
            by_slope = np.einsum("le,le->l", errors, scores) * candidate.slopes
            gradient = np.array([by_slope.sum(), by_slope @ special, errors.sum(axis=1) @ special])
            value = (np.log(totals) - log_odds[true_labels]).sum() + ((x / _SPREADS) ** 2).sum() / 2
            return value / len(targets), (gradient + x / _SPREADS**2) / len(targets)

        return calibration(minimize(loss, np.zeros(3), jac=True, method="L-BFGS-B", bounds=[(-10, 10)] * 3).x)

    def leaning_against(self, negative: int) -> "Calibration":
        """For an F1 that leaves this label out, naming a relation pays from a chance of F1 / 2, a little under half.

        The step is kept small, so that the probabilities stay calibrated.
        """
        return replace(self, biases=self.biases - _LEAN * (np.arange(len(self.biases)) == negative))

    def log_odds(self, scores: np.ndarray) -> np.ndarray:
        return scores * self.slopes + self.biases

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self.log_odds(scores), axis=1)

    def losses(self, scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Each example's log loss."""
        return -log_softmax(self.log_odds(scores), axis=1)[np.arange(len(targets)), targets]
