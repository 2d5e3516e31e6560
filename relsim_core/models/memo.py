"""What a fitted system has worked out on demand. It is no part of the model: a copy or a pickle starts empty."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """The last `size` results. Keys are compared, not hashed, which is instant for the very same examples."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._entries: list[tuple[object, Any]] = []
        self._building = threading.RLock()

    def __reduce__(self) -> tuple:
        return Memo, (self._size,)

    def get(self, key: object, build: Callable[[], T]) -> T:
        """Browser tabs that ask for the same thing at once wait for one build."""
        if found := self._find(key):
            return found[1]
        with self._building:
            if not (found := self._find(key)):
                found = key, build()
                self._entries = [found, *self._entries][: self._size]
        return found[1]

    def _find(self, key: object) -> tuple[object, Any] | None:
        return next((entry for entry in self._entries if entry[0] == key), None)
