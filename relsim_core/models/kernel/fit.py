"""Solve the `kernel` system's regression, exactly or through landmarks."""

import numpy as np

from relsim_core.models.kernel.ridge import Solution, solve, solve_low_rank
from relsim_core.models.kernel.space import KernelSpace
from relsim_core.models.kernel.training_set import TrainingSet
from relsim_core.progress import Progress

EXACT_UP_TO = 10_000
BLOCK = 1024
"""Examples compared with the landmarks at once."""
_MOST_LANDMARKS, _FEWEST_LANDMARKS = 5000, 500
_BASIS_CELLS = 250_000_000


def landmark_count(size: int) -> int:
    """Beyond `EXACT_UP_TO`, as many landmarks as keep each half of the kernel within 1 GB."""
    return size if size <= EXACT_UP_TO else min(max(_BASIS_CELLS // size, _FEWEST_LANDMARKS), _MOST_LANDMARKS)


def solve_kernel(training: TrainingSet, space: KernelSpace, progress: Progress) -> list[Solution]:
    """A solution for each of the kernel's `halves` that the labels need. Their scores add up."""
    ridge, groups = space.settings.ridge, training.groups
    goals = [codes[training.targets] for codes in training.label_codes(space.settings.flip)]
    progress("Fitting the kernel", 0, len(goals) + 1)
    grams = space.gram()[: len(goals)]
    rows = _all_rows(training, space, len(goals), len(grams[0]), progress) if len(grams[0]) < len(training) else None
    solutions: list[Solution] = []
    for half, goal in enumerate(goals):
        progress("Fitting the kernel", half + 1, len(goals) + 1)
        gram = grams.pop(0)
        solutions.append(
            solve(gram, goal, ridge, groups) if rows is None else solve_low_rank(gram, rows[half], goal, ridge, groups)
        )
    progress("Fitting the kernel", len(goals) + 1, len(goals) + 1)
    return solutions


def _all_rows(training: TrainingSet, space: KernelSpace, halves: int, landmarks: int, progress: Progress) -> np.ndarray:
    space.mined.prepare(training.examples, progress)
    rows = np.empty((halves, len(training), landmarks), dtype=np.float32)
    for start in range(0, len(training), BLOCK):
        progress("Comparing examples with the landmarks", start, len(training))
        rows[:, start : start + BLOCK] = space.rows(training.examples[start : start + BLOCK])[:halves]
    return rows
