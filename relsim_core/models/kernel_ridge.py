"""Kernel ridge regression with its closed-form leave-one-out. Knows matrices only."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, get_lapack_funcs


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: np.ndarray
    """Shape (examples, outputs): new scores are `kernel(new, train) @ coefficients`."""
    held_out: np.ndarray
    """Shape (examples, outputs): each example's scores from a fit on all the others."""


def solve(gram: np.ndarray, targets: np.ndarray, ridge: float) -> Solution:
    """Fit `targets`, shape (examples, outputs), in the precision of `gram`, which is left as it is."""
    lower = cholesky(gram + ridge * np.eye(len(gram), dtype=gram.dtype), lower=True, check_finite=False)
    coefficients = cho_solve((lower, True), targets.astype(gram.dtype), check_finite=False)
    inverse, _ = get_lapack_funcs("trtri", (lower,))(lower, lower=True, overwrite_c=True)
    diagonal = np.einsum("ij,ij->j", inverse, inverse)
    return Solution(coefficients, targets - coefficients / diagonal[:, None])
