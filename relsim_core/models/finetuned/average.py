"""How much the network and each other member count, chosen on held-out examples."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from scipy.stats import chi2

MEMBERS = ("network", "kernel", "maxent")
"""The last takes part only with ample data."""
NETWORK, KERNEL, MAXENT = range(3)
_PRIOR, _PRIOR_ALONE, _PRIOR_SPREAD = np.array([0.4, 0.5, 0.1]), np.array([0.8, 0]), 0.25
_SIGNIFICANCE = 0.05


def kernel_alone(members: int) -> np.ndarray:
    return np.eye(members)[KERNEL]


def log_odds(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Shape (examples, labels), from each member's: shape (members, examples, labels)."""
    return np.tensordot(weights, members, 1)


def choose_weights(members: np.ndarray, targets: np.ndarray, average: bool) -> np.ndarray:
    """Those of the least log loss, which also calibrates. `kernel` has the only say unless that plainly helps.

    Without `average` the network has it, and its weight is one over its temperature.
    """

    def loss(weights: np.ndarray) -> float:
        return -log_softmax(log_odds(members, weights), axis=1)[np.arange(len(targets)), targets].sum()

    def penalised(weights: np.ndarray) -> float:
        return loss(weights) + ((weights - prior) ** 2).sum() / (2 * _PRIOR_SPREAD**2)

    count = len(members)
    prior = _PRIOR[:count] if average else _PRIOR_ALONE
    bounds = [(0, None)] * count if average else [(0.05, None), (0, 0)]
    best = minimize(penalised, prior, method="L-BFGS-B", bounds=bounds).x
    # A likelihood-ratio test.
    is_no_gain = chi2.sf(2 * (loss(kernel_alone(count)) - loss(best)), count) > _SIGNIFICANCE
    return kernel_alone(count) if average and is_no_gain else best
