"""Choose the unlabelled examples that would teach the learner most.

The smallest margin alone favours oddities, whose labels say nothing about any other example. So among the
least certain, the pick is the one whose label would most reduce the variance of other uncertain examples.
"""

import numpy as np

from relsim_core.annotation.learner import Learner

_CANDIDATES = 250
_BENEFICIARIES = 1000
_MARGIN_SCALE = 0.1


def most_informative(learner: Learner, rows: np.ndarray, count: int) -> list[int]:
    """Each pick allows for those before it, so a batch does not ask the same thing twice."""
    if not len(rows):
        return []
    margins = learner.margins(rows)
    order = np.argsort(margins, kind="stable")[:_BENEFICIARIES]
    rows, doubt = rows[order], np.exp(-margins[order] / _MARGIN_SCALE).astype(np.float32)
    size = min(len(rows), max(count, _CANDIDATES))
    basis = learner.ridge.basis[rows]
    # As a multiple of a label's noise.
    covariance = basis[:size] @ basis.T
    chosen: list[int] = []
    for _ in range(min(count, size)):
        own = covariance.diagonal().copy()
        total = own + 1
        gain = doubt[:size] * (covariance**2 @ doubt - own**2 * doubt[:size]) / total
        gain[chosen] = -np.inf
        chosen.append(best := int(gain.argmax()))
        covariance -= np.outer(covariance[:, best], covariance[best] / total[best])
    return rows[chosen].tolist()
