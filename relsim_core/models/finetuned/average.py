"""How much the network and `kernel` each count, chosen on held-out examples."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

MEMBERS = ("the fine-tuned network", "kernel")
KERNEL_ALONE = np.array([0.0, 1.0])
_PRIOR_SPREAD = 0.25
# A likelihood-ratio test of two more parameters, at 5%.
_SIGNIFICANT_GAIN = 3.0


def log_odds(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Shape (examples, labels), from each member's: shape (members, examples, labels)."""
    return np.tensordot(weights, members, 1)


def choose_weights(members: np.ndarray, targets: np.ndarray, average: bool) -> np.ndarray:
    """Those of the least log loss, which also calibrates. The network has no say unless it plainly helps.

    Without `average` it has the only say, and its weight is one over its temperature.
    """

    def loss(weights: np.ndarray) -> float:
        return -log_softmax(log_odds(members, weights), axis=1)[np.arange(len(targets)), targets].sum()

    def penalised(weights: np.ndarray) -> float:
        return loss(weights) + ((weights - prior) ** 2).sum() / (2 * _PRIOR_SPREAD**2)

    prior = np.array([0.4, 0.5] if average else [0.8, 0])
    bounds = [(0, None), (0, None)] if average else [(0.05, None), (0, 0)]
    best = minimize(penalised, prior, method="L-BFGS-B", bounds=bounds).x
    return KERNEL_ALONE if average and loss(KERNEL_ALONE) - loss(best) < _SIGNIFICANT_GAIN else best
