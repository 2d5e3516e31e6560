"""Kernel ridge regression with its closed-form leave-one-out. Knows matrices only.

All the slow work is done before any target is given, so new targets cost one matrix product. With M the matrix that
turns targets into residuals, leaving out a group g of examples leaves them the errors `inv(M[g, g]) @ residuals[g]`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, get_lapack_funcs, solve_triangular

Groups = Sequence[np.ndarray]
"""Each lists examples that are left out together. Any other example is left out alone."""

_JITTER = 1e-3  # duplicates make the landmarks' kernel singular
_BLOCK = 4096
_STRIP = 256


class Solution(NamedTuple):
    coefficients: np.ndarray
    """Shape (landmarks, outputs): new scores are `kernel(new, landmarks) @ coefficients`."""
    held_out: np.ndarray
    """Shape (examples, outputs): each example's scores from a fit without it and its group."""


@dataclass(eq=False)
class Ridge(ABC):
    """A regression that is ready for any targets, in the precision of its kernel."""

    leave_out: sparse.csr_array
    """`inv(M[g, g])` for each group g, and 0 between groups."""

    def solve(self, targets: np.ndarray) -> Solution:
        """`targets` has shape (examples, outputs)."""
        coefficients, residuals = self._coefficients_and_residuals(targets.astype(self.leave_out.dtype))
        return Solution(coefficients, targets - self.leave_out @ residuals)

    def held_out_weights(self, position: int) -> np.ndarray:
        """`weights` for a training example, in the fit without its group."""
        row = self.leave_out[[position]]
        _, weights = self._coefficients_and_residuals(-row.toarray()[0])
        weights[row.indices] = 0
        return weights

    @abstractmethod
    def weights(self, row: np.ndarray) -> np.ndarray:
        """How much each training target counts for a new example with this row of the kernel."""

    @abstractmethod
    def _coefficients_and_residuals(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...


@dataclass(eq=False)
class ExactRidge(Ridge):
    """Every example is a landmark, and M is `inv(gram + ridge)`."""

    strips: list[np.ndarray]
    """The lower triangular R with `M = R.T @ R`, some rows at a time and without the zeros to their right."""

    @classmethod
    def of(cls, gram: np.ndarray, ridge: float, groups: Groups = ()) -> Self:
        root, _ = get_lapack_funcs("trtri", (gram,))(_cholesky(gram, ridge), lower=True, overwrite_c=True)

        def block(group: np.ndarray) -> np.ndarray:
            columns = root[:, group].astype(np.float64)
            return columns.T @ columns

        strips = [root[start : start + _STRIP, : start + _STRIP].copy() for start in range(0, len(root), _STRIP)]
        return cls(_leave_out(np.einsum("ij,ij->j", root, root), groups, block), strips)

    def weights(self, row: np.ndarray) -> np.ndarray:
        product = np.zeros(row.shape, self.leave_out.dtype)
        for strip in self.strips:
            width = strip.shape[1]
            product[:width] += strip.T @ (strip @ row[:width])
        return product

    def _coefficients_and_residuals(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        product = self.weights(targets)
        return product, product


@dataclass(eq=False)
class LowRankRidge(Ridge):
    """Nyström's approximation, in memory that is linear in the examples. Examples can join and leave the fit.

    One outside the fit must have targets of 0. Its held-out scores are then plain predictions.
    """

    projection: np.ndarray
    """Shape (landmarks, landmarks): from a row of the kernel to the coordinates of `basis`."""
    basis: np.ndarray
    """Shape (examples, landmarks). `basis @ basis.T` turns targets into scores. It is also the covariance of the
    scores' errors, as a multiple of one target's noise."""
    fitted: np.ndarray
    """Whether each example is in the fit."""

    @classmethod
    def empty(cls, gram: np.ndarray, rows: np.ndarray, ridge: float) -> Self:
        """With no example in the fit yet. `gram` is the kernel among the landmarks, and `rows` is overwritten.

        What the approximation misses of the kernel's mean diagonal acts as noise, and is added to the ridge.
        """
        alone = sparse.eye_array(len(rows), dtype=rows.dtype, format="csr")
        empty = cls(alone, np.eye(len(gram), dtype=rows.dtype), rows, np.zeros(len(rows), bool))
        empty._divide_by(_cholesky(gram, _JITTER))
        missed = gram.diagonal().mean() - _squared_lengths(rows).mean()
        for matrix in (empty.projection, empty.basis):
            matrix /= np.sqrt(ridge + max(missed, 0))
        return empty

    def refit(self, fitted: np.ndarray, groups: Groups = ()) -> Self:
        """Make these the examples in the fit. Each that joins or leaves costs a pass over `basis`."""
        joining, leaving = np.flatnonzero(fitted & ~self.fitted), np.flatnonzero(self.fitted & ~fitted)
        if len(joining) > len(self.projection) / 2:
            self._add_many(joining)
        else:
            self._update(joining, sign=1)
        self._update(leaving, sign=-1)

        def block(group: np.ndarray) -> np.ndarray:
            own = self.basis[group].astype(np.float64)
            return np.eye(len(group)) - own @ own.T

        self.fitted = fitted
        diagonal = np.where(fitted, 1 - _squared_lengths(self.basis), 1)
        self.leave_out = _leave_out(diagonal, [group[fitted[group]] for group in groups], block)
        return self

    def weights(self, row: np.ndarray) -> np.ndarray:
        return self.basis @ (row @ self.projection)

    def _coefficients_and_residuals(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        coordinates = self.basis.T @ targets
        return self.projection @ coordinates, targets - self.basis @ coordinates

    def _add_many(self, examples: np.ndarray) -> None:
        moments = np.zeros(self.projection.shape)
        for start in range(0, len(examples), _BLOCK):
            own = self.basis[examples[start : start + _BLOCK]]
            moments += own.T @ own
        self._divide_by(_cholesky(moments, 1).astype(self.basis.dtype))

    def _update(self, examples: np.ndarray, sign: int) -> None:
        """Multiply the coordinates by `(I + sign * own.T @ own) ** -0.5`, which differs from I only along `own`.

        Updating this square root, and not the covariance itself, is what keeps single precision stable.
        """
        for start in range(0, len(examples), _STRIP):
            own = self.basis[examples[start : start + _STRIP]].astype(np.float64)
            values, vectors = np.linalg.eigh(own @ own.T)
            roots = np.sqrt(1 + sign * values)
            step = (own.T @ vectors / np.sqrt(roots * (1 + roots))).astype(self.basis.dtype)
            for part in self._parts(_STRIP):
                part -= np.dot(part @ step, sign * step.T)

    def _divide_by(self, lower: np.ndarray) -> None:
        for part in self._parts(_BLOCK):
            part[:] = solve_triangular(lower, part.T, lower=True, overwrite_b=True, check_finite=False).T

    def _parts(self, size: int) -> list[np.ndarray]:
        """Views of all the rows that a change of coordinates must reach."""
        matrices = self.projection, self.basis
        return [matrix[start : start + size] for matrix in matrices for start in range(0, len(matrix), size)]


def _cholesky(gram: np.ndarray, ridge: float) -> np.ndarray:
    shifted = gram.copy()
    shifted.flat[:: len(gram) + 1] += ridge
    # Transposed, a symmetric matrix is already in LAPACK's order.
    return cholesky(shifted.T, lower=True, overwrite_a=True, check_finite=False)


def _squared_lengths(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _leave_out(diagonal: np.ndarray, groups: Groups, block: Callable[[np.ndarray], np.ndarray]) -> sparse.csr_array:
    """From the diagonal of M, and `block`, which gives `M[g, g]`."""
    alone = np.ones(len(diagonal), bool)
    rows, columns, values = [], [], []
    for group in groups:
        alone[group] = False
        rows.append(np.repeat(group.astype(np.int32), len(group)))
        columns.append(np.tile(group.astype(np.int32), len(group)))
        values.append(np.linalg.inv(block(group)).ravel().astype(diagonal.dtype))
    singles = np.flatnonzero(alone).astype(np.int32)
    places = np.concatenate([singles, *rows]), np.concatenate([singles, *columns])
    return sparse.csr_array((np.concatenate([1 / diagonal[singles], *values]), places), (len(alone), len(alone)))
