"""The `kernel` system's chosen settings and solutions, kept on disk."""

from typing import BinaryIO

import numpy as np

from relsim_core.caching import FileCache, json_cache
from relsim_core.models.kernel.ridge import ExactSmoother, LowRankSmoother, Solution

VERSION = 3
"""Part of every name. Raise it when the tuning or the solving changes."""

_DISK_BYTES = 4 << 30


def _write(file: BinaryIO, solutions: list[Solution]) -> None:
    """Arrays in NumPy's format, the first saying how many each solution has."""
    arrays = [[s.coefficients, s.held_out, *vars(s.smoother).values()] for s in solutions]
    np.save(file, [len(some) for some in arrays])
    for some in arrays:
        for array in some:
            np.save(file, array)


def _read(file: BinaryIO) -> list[Solution]:
    """The large arrays are mapped, not read: only an explanation needs them."""
    solutions = []
    for count in np.load(file):
        coefficients, held_out, *rest = (_mapped(file) for _ in range(count))
        smoother = ExactSmoother(*rest) if len(rest) == 1 else LowRankSmoother(*rest)
        solutions.append(Solution(np.array(coefficients), np.array(held_out), smoother))
    return solutions


def _mapped(file: BinaryIO) -> np.ndarray:
    """The next array of an open file."""
    np.lib.format.read_magic(file)
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(file)
    start = file.tell()
    array = np.memmap(file, dtype, "r", start, shape, "F" if fortran_order else "C")
    file.seek(start + array.nbytes)
    return np.asarray(array)


settings = json_cache("kernel", _DISK_BYTES)
solutions = FileCache("kernel", _DISK_BYTES, _read, _write)
