"""Solve the `kernel` system's regression, and keep settings and solutions on disk by content."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

import numpy as np

from relsim_core.models.kernel.problem import Problem
from relsim_core.models.kernel.ridge import ExactSmoother, LowRankSmoother, Solution, solve, solve_low_rank
from relsim_core.models.kernel.settings import Settings
from relsim_core.models.kernel.space import KernelSpace
from relsim_core.progress import Progress
from relsim_core.workspace import atomic_write, cache_dir, trim_cache

EXACT_UP_TO = 10_000
BLOCK = 1024
"""Examples compared with the landmarks at once."""
_MOST_LANDMARKS, _FEWEST_LANDMARKS = 5000, 500
_BASIS_CELLS = 250_000_000
_VERSION = 3
_DISK_BYTES = 4 << 30


def landmark_count(size: int) -> int:
    """Beyond `EXACT_UP_TO`, as many landmarks as keep each half of the kernel within 1 GB."""
    return size if size <= EXACT_UP_TO else min(max(_BASIS_CELLS // size, _FEWEST_LANDMARKS), _MOST_LANDMARKS)


def solve_problem(problem: Problem, space: KernelSpace, progress: Progress) -> list[Solution]:
    """A solution for each of the kernel's `halves` that the labels need. Their scores add up."""
    ridge, groups = space.settings.ridge, problem.groups
    goals = [codes[problem.targets] for codes in problem.label_codes(space.settings.flip)]
    progress("Fitting the kernel", 0, len(goals) + 1)
    grams = space.rows(None)[: len(goals)]
    rows = _all_rows(problem, space, len(goals), len(grams[0]), progress) if len(grams[0]) < len(problem) else None
    solutions: list[Solution] = []
    for half, goal in enumerate(goals):
        progress("Fitting the kernel", half + 1, len(goals) + 1)
        gram = grams.pop(0)
        solutions.append(
            solve(gram, goal, ridge, groups) if rows is None else solve_low_rank(gram, rows[half], goal, ridge, groups)
        )
    progress("Fitting the kernel", len(goals) + 1, len(goals) + 1)
    return solutions


def _all_rows(problem: Problem, space: KernelSpace, halves: int, landmarks: int, progress: Progress) -> np.ndarray:
    space.mined.prepare(problem.examples, progress)
    rows = np.empty((halves, len(problem), landmarks), dtype=np.float32)
    for start in range(0, len(problem), BLOCK):
        progress("Comparing examples with the landmarks", start, len(problem))
        rows[:, start : start + BLOCK] = space.rows(problem.examples[start : start + BLOCK])[:halves]
    return rows


def cache_name(*content: object) -> str:
    return hashlib.sha256(repr((_VERSION, *content)).encode()).hexdigest()[:32]


def load_settings(name: str) -> Settings | None:
    with suppress(OSError, ValueError):
        return Settings(**json.loads(_touched(cache_dir("kernel") / f"{name}.json").read_bytes()))
    return None


def store_settings(name: str, settings: Settings) -> None:
    with atomic_write(cache_dir("kernel") / f"{name}.json") as scratch:
        scratch.write_text(json.dumps(asdict(settings)), "utf-8")


def load_solutions(name: str) -> list[Solution] | None:
    """The large arrays are mapped, not read: only an explanation needs them."""
    path, solutions = cache_dir("kernel") / f"{name}.fit", []
    with suppress(OSError, ValueError, EOFError), _touched(path).open("rb") as file:
        for count in np.load(file):
            coefficients, held_out, *rest = (_mapped(file) for _ in range(count))
            smoother = ExactSmoother(*rest) if len(rest) == 1 else LowRankSmoother(*rest)
            solutions.append(Solution(np.array(coefficients), np.array(held_out), smoother))
        return solutions
    return None


def store_solutions(name: str, solutions: list[Solution]) -> None:
    """One file of arrays in NumPy's format, the first saying how many each solution has."""
    folder = cache_dir("kernel")
    arrays = [[s.coefficients, s.held_out, *vars(s.smoother).values()] for s in solutions]
    # A full disk costs the next fit its head start, not this one its result.
    with suppress(OSError), atomic_write(folder / f"{name}.fit") as scratch, scratch.open("wb") as file:
        np.save(file, [len(some) for some in arrays])
        for some in arrays:
            for array in some:
                np.save(file, array)
    trim_cache(folder, _DISK_BYTES)


def _mapped(file: BinaryIO) -> np.ndarray:
    """The next array of an open file."""
    np.lib.format.read_magic(file)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(file)
    start = file.tell()
    array = np.memmap(file, dtype, "r", start, shape, "F" if fortran_order else "C")
    file.seek(start + array.nbytes)
    return np.asarray(array)


def _touched(path: Path) -> Path:
    os.utime(path)
    return path
