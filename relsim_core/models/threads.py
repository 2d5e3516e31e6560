"""Spread blocks of work over the cores. Plain threads, as numba's own pool is not safe across browser tabs."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

from relsim_core.progress import Progress, silent

T = TypeVar("T")
# Each thread holds a block of similarities, so this also bounds memory.
_MAX_THREADS = 8


def in_blocks(
    work: Callable[[slice], T], total: int, size: int, progress: Progress = silent, stage: str = ""
) -> list[T]:
    parts = [slice(start, min(start + size, total)) for start in range(0, max(total, 1), size)]
    if len(parts) == 1:
        return [work(parts[0])]
    # Unlike the standard library's, this count heeds a container's or a job scheduler's limits.
    pool = ThreadPoolExecutor(min(cpu_count(), _MAX_THREADS))
    try:
        results = []
        for part, result in zip(parts, pool.map(work, parts), strict=True):
            results.append(result)
            progress(stage, part.stop, total)
        return results
    finally:
        pool.shutdown(cancel_futures=True)
