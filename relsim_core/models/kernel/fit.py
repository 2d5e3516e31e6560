"""Prepare the `kernel` system's regressions, exactly or through landmarks."""

from collections.abc import Callable, Sequence

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.models.kernel.ridge import ExactRidge, LowRankRidge, Ridge
from relsim_core.models.kernel.training_set import TrainingSet
from relsim_core.progress import Progress

EXACT_UP_TO = 10_000
BLOCK = 1024
"""Examples compared with the landmarks at once."""
_MOST_LANDMARKS, _FEWEST_LANDMARKS = 5000, 500
_BASIS_CELLS = 250_000_000

Kernels = Callable[[Sequence[Example]], list[np.ndarray]]
"""For each regression, the kernel between some examples and the landmarks."""


def landmark_count(size: int) -> int:
    """Beyond `EXACT_UP_TO`, as many landmarks as keep each regression within 1 GB."""
    return size if size <= EXACT_UP_TO else min(max(_BASIS_CELLS // size, _FEWEST_LANDMARKS), _MOST_LANDMARKS)


def factorise(
    training: TrainingSet, grams: list[np.ndarray], kernels: Kernels, ridge: float, progress: Progress
) -> list[Ridge]:
    """A regression for each of `grams`, the kernels among the landmarks. The list is emptied, to free their memory."""
    count, is_exact = len(grams), len(grams[0]) == len(training)
    rows = [] if is_exact else all_rows(training.examples, kernels, progress)
    ridges: list[Ridge] = []
    for done in range(count):
        progress("Fitting the kernel", done, count)
        if is_exact:
            ridges.append(ExactRidge.of(grams.pop(0), ridge, training.groups))
        else:
            empty = LowRankRidge.empty(grams.pop(0), rows[done], ridge)
            ridges.append(empty.refit(np.ones(len(training), bool), training.groups))
    progress("Fitting the kernel", count, count)
    return ridges


def all_rows(examples: Sequence[Example], kernels: Kernels, progress: Progress) -> list[np.ndarray]:
    """`kernels(examples)`, a block at a time."""
    rows: list[np.ndarray] = []
    for start in range(0, len(examples), BLOCK):
        progress("Comparing examples", start, len(examples))
        blocks = kernels(examples[start : start + BLOCK])
        rows = rows or [np.empty((len(examples), block.shape[1]), np.float32) for block in blocks]
        for whole, block in zip(rows, blocks, strict=True):
            whole[start : start + BLOCK] = block
    return rows
