"""Results that all browser tabs share, and progress while one is computed."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st
from cachetools import LRUCache

from relsim_core.progress import Progress
from relsim_core.ui.long_jobs import ask_before

T = TypeVar("T")
_UNSET: Any = object()
_QUIET_SECONDS = 0.3


class Countdown:
    """The time left in a stage, at its pace since it was first seen."""

    def __init__(self) -> None:
        self._starts: dict[str, tuple[float, int]] = {}

    def text(self, stage: str, done: int, total: int) -> str:
        now = time.monotonic()
        if stage not in self._starts or done < self._starts[stage][1]:
            self._starts[stage] = now, done
        since, first = self._starts[stage]
        if total <= 1:
            return stage
        seconds = (now - since) * (total - done) / (done - first) if done > first else 0
        text = f"{stage}: {done:,} of {total:,}"
        if seconds > 90:
            return f"{text}, about {seconds / 60:.0f} min left"
        return f"{text}, about {seconds:.0f} s left" if seconds > 2 else text


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar with the time left, which appears only once the wait can be felt."""
    place, countdown = None, Countdown()
    started = drawn = time.monotonic()

    def report(stage: str, done: int, total: int) -> None:
        nonlocal place, drawn
        ask_before(stage, total)
        now, text = time.monotonic(), countdown.text(stage, done, total)
        # A stage's first report may be its last for seconds, as while a model loads.
        if done and (now - started < _QUIET_SECONDS or now - drawn < 0.1):
            return
        place, drawn = place or _place(), now
        place.progress(min(1.0, done / max(total, 1)), text)

    try:
        yield report
    finally:
        if place:
            place.empty()


def reserve_progress_place() -> None:
    """Bars draw here, so that one coming or going never shifts the elements after it."""
    st.session_state["progress-place"] = st.empty()


def _place() -> Any:
    return st.session_state["progress-place"]


@dataclass
class _Slot:
    cost: int
    value: Any = _UNSET
    lock: threading.RLock = field(default_factory=threading.RLock)


class Shared:
    """The most recently used results, up to a total cost of `size` (the last three whatever they cost).

    Unlike `st.cache_resource`, it lets the work draw its progress.
    """

    def __init__(self, size: int) -> None:
        self._lock, most = threading.Lock(), max(1, size // 3)
        self._slots: LRUCache[Hashable, _Slot] = LRUCache(size, lambda slot: min(slot.cost, most))

    def get(self, key: Hashable, build: Callable[[Progress], T], cost: int = 1) -> T:
        with self._lock:
            slot = self._slots.setdefault(key, _Slot(cost))
        with slot.lock:
            if slot.value is _UNSET:
                with progress_bar() as progress:
                    slot.value = build(progress)
        return slot.value

    def has(self, key: Hashable) -> bool:
        """Whether `get` would answer at once."""
        with self._lock:
            return key in self._slots and self._slots[key].value is not _UNSET
