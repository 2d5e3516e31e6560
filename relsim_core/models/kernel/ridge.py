"""Kernel ridge regression with its closed-form leave-one-out. Knows matrices only.

A prediction is a weighted sum of the training targets. With M the matrix that turns targets into residuals,
leaving out a group g of examples leaves them the residuals `inv(M[g, g]) @ (M @ targets)[g]`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky, get_blas_funcs, get_lapack_funcs, solve_triangular

_JITTER = 1e-3  # duplicates make the landmarks' kernel singular
_BLOCK = 4096


@dataclass(frozen=True, eq=False)
class ExactSmoother:
    root: np.ndarray
    """The inverse Cholesky factor of `gram + ridge`, packed column by column."""

    def weights(self, row: np.ndarray) -> np.ndarray:
        """How much each training target counts for a new example with this row of the kernel."""
        return self._times_root(self._times_root(row), transposed=True)

    def held_out_weights(self, position: int, group: np.ndarray) -> np.ndarray:
        """The same for a training example, in the fit without its group."""
        size = int(np.sqrt(2 * len(self.root)))
        columns = np.zeros((len(group), size))
        for column, index in zip(columns, group.tolist(), strict=True):
            start = index * size - index * (index - 1) // 2
            column[index:] = self.root[start : start + size - index]
        weights = -self._times_root(np.linalg.solve(columns @ columns.T, group == position) @ columns, transposed=True)
        weights[group] = 0
        return weights

    def _times_root(self, vector: np.ndarray, transposed: bool = False) -> np.ndarray:
        return get_blas_funcs("tpmv", (self.root,))(len(vector), self.root, vector, lower=1, trans=transposed)


@dataclass(frozen=True, eq=False)
class LowRankSmoother:
    projection: np.ndarray
    """Shape (landmarks, landmarks): from a row of the kernel to the coordinates of `basis`."""
    basis: np.ndarray
    """Shape (examples, landmarks): the fitted values are `basis @ basis.T @ targets`."""

    def weights(self, row: np.ndarray) -> np.ndarray:
        return self.basis @ (row @ self.projection)

    def held_out_weights(self, position: int, group: np.ndarray) -> np.ndarray:
        own = self.basis[group].astype(np.float64)
        mix = np.linalg.solve(np.eye(len(group)) - own @ own.T, group == position) @ own
        weights = self.basis @ mix.astype(self.basis.dtype)
        weights[group] = 0
        return weights


@dataclass(frozen=True, eq=False)
class Solution:
    coefficients: np.ndarray
    """Shape (landmarks, outputs): new scores are `kernel(new, landmarks) @ coefficients`."""
    held_out: np.ndarray
    """Shape (examples, outputs): each example's scores from a fit without it and its group."""
    smoother: ExactSmoother | LowRankSmoother


def solve(gram: np.ndarray, targets: np.ndarray, ridge: float, groups: Sequence[np.ndarray] = ()) -> Solution:
    """Fit `targets`, shape (examples, outputs), in the precision of `gram`. Every example is a landmark.

    Each of `groups` lists examples that are left out together; any other is left out alone.
    """
    invert, pack = get_lapack_funcs(("trtri", "trttp"), (gram,))
    lower = _cholesky(gram, ridge)
    coefficients = cho_solve((lower, True), targets.astype(gram.dtype), check_finite=False)
    root, _ = invert(lower, lower=True, overwrite_c=True)

    def block(group: np.ndarray) -> np.ndarray:
        columns = root[:, group].astype(np.float64)
        return columns.T @ columns

    errors = _held_out_errors(coefficients, np.einsum("ij,ij->j", root, root), block, groups)
    return Solution(coefficients, targets - errors, ExactSmoother(pack(root, uplo="L")[0]))


def solve_low_rank(
    gram: np.ndarray, rows: np.ndarray, targets: np.ndarray, ridge: float, groups: Sequence[np.ndarray] = ()
) -> Solution:
    """The same with Nyström's approximation, in memory that is linear in the examples.

    `gram` is the kernel among the landmarks. `rows`, shape (examples, landmarks), is overwritten.
    What the approximation misses of the kernel's mean diagonal acts as noise, and is added to the ridge.
    """
    outer = _cholesky(gram, _JITTER)
    blocks = [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]
    moments = np.zeros(gram.shape)
    for part in blocks:
        part[:] = solve_triangular(outer, part.T, lower=True, overwrite_b=True, check_finite=False).T
        moments += part.T @ part
    missed = max(np.trace(gram) / len(gram) - np.trace(moments) / len(rows), 0)
    inner = _cholesky(moments, ridge + missed).astype(rows.dtype)
    for part in blocks:
        part[:] = solve_triangular(inner, part.T, lower=True, overwrite_b=True, check_finite=False).T
    whitening, _ = get_lapack_funcs("trtri", (outer,))(outer, lower=True, overwrite_c=True)
    projection = solve_triangular(inner, whitening, lower=True, overwrite_b=True, check_finite=False).T
    fitted = rows.T @ targets.astype(rows.dtype)

    def block(group: np.ndarray) -> np.ndarray:
        own = rows[group].astype(np.float64)
        return np.eye(len(group)) - own @ own.T

    errors = _held_out_errors(targets - rows @ fitted, 1 - np.einsum("ij,ij->i", rows, rows), block, groups)
    return Solution(projection @ fitted, targets - errors, LowRankSmoother(projection, rows))


def _cholesky(gram: np.ndarray, ridge: float) -> np.ndarray:
    shifted = gram.copy()
    shifted.flat[:: len(gram) + 1] += ridge
    # Transposed, a symmetric matrix is already in LAPACK's order.
    return cholesky(shifted.T, lower=True, overwrite_a=True, check_finite=False)


def _held_out_errors(
    residuals: np.ndarray, diagonal: np.ndarray, block: Callable[[np.ndarray], np.ndarray], groups: Sequence[np.ndarray]
) -> np.ndarray:
    errors = residuals / diagonal[:, None]
    for group in groups:
        errors[group] = np.linalg.solve(block(group), residuals[group])
    return errors
