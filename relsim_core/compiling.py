"""Compile inner loops with numba."""

from collections.abc import Callable
from typing import Any

from numba import njit


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`njit` that frees the GIL and keeps its machine code on disk, wherever it may write."""

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # both the package's folder and the user's home are read-only
            return njit(nogil=True, **options)(function)

    return decorate
