"""What the `kernel` system keeps on disk. Only the chosen settings depend on the labels."""

import math
import mmap
from collections.abc import Callable, Sequence
from typing import BinaryIO

import numpy as np
from scipy import sparse

from relsim_core.caching import FileCache, digest, json_cache
from relsim_core.models.kernel.ridge import ExactRidge, LowRankRidge, Ridge

_VERSION = 5
"""Part of every name. Raise it when the kernels, the tuning or the solving change."""
_DISK_BYTES = 4 << 30
_ALIGNMENT = 64
"""NumPy copies an array that starts at an odd address before it multiplies."""
_STORED_FROM = 400
"""With fewer training examples, a regression is prepared again sooner than it is missed."""


def name(*parts: object) -> str:
    return digest(_VERSION, *parts)


def ridges(name: str, size: int, build: Callable[[], list[Ridge]]) -> list[Ridge]:
    """The regressions on `size` examples."""
    return build() if size < _STORED_FROM else _ridges.get(f"{name}.ridges", build)


def _write_arrays(file: BinaryIO, arrays: Sequence[np.ndarray]) -> None:
    """In NumPy's format, one after another, behind their number."""
    np.save(file, len(arrays))
    for array in arrays:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        np.save(file, array)


def _read_arrays(file: BinaryIO) -> list[np.ndarray]:
    """Mapped, not read, so that all fits and processes share one copy in memory."""
    content, arrays = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), []
    for _ in range(np.load(file)):
        file.read(-file.tell() % _ALIGNMENT)
        np.lib.format.read_magic(file)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
        flat = np.frombuffer(content, dtype, math.prod(shape), file.tell())
        arrays.append(flat.reshape(shape, order="F" if is_fortran else "C"))
        file.seek(file.tell() + flat.nbytes)
    return arrays


def _write_ridges(file: BinaryIO, ridges: list[Ridge]) -> None:
    np.save(file, [isinstance(ridge, ExactRidge) for ridge in ridges])
    for ridge in ridges:
        leave_out, *matrices = vars(ridge).values()
        matrices = ridge.strips if isinstance(ridge, ExactRidge) else matrices
        _write_arrays(file, [leave_out.data, leave_out.indices, leave_out.indptr, *matrices])


def _read_ridges(file: BinaryIO) -> list[Ridge]:
    ridges: list[Ridge] = []
    for is_exact in np.load(file):
        data, indices, indptr, *matrices = _read_arrays(file)
        leave_out = sparse.csr_array((data, indices, indptr))
        ridges.append(ExactRidge(leave_out, matrices) if is_exact else LowRankRidge(leave_out, *matrices))
    return ridges


settings = json_cache("kernel", _DISK_BYTES)
rows = FileCache("kernel", _DISK_BYTES, _read_arrays, _write_arrays)
_ridges = FileCache("kernel", _DISK_BYTES, _read_ridges, _write_ridges)
