"""Work that goes on while the user labels."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Generic, TypeVar

from relsim_core.progress import Progress

T = TypeVar("T")
_PATIENCE_SECONDS = 120


class Job(Generic[T]):
    """Runs in a thread that never holds up the exit. It pauses when nobody has asked after it for two minutes,
    and starts over at the next question, so the work should keep what it has done."""

    def __init__(self, work: Callable[[Progress], T]) -> None:
        self.stage, self.share = "Starting", 0.0
        self._work, self._lock = work, threading.Lock()
        self._start()

    @property
    def done(self) -> bool:
        with self._lock:
            self._asked = time.monotonic()
            if self._outcome.cancelled():
                self._start()
            return self._outcome.done()

    def result(self) -> T:
        """Once `done`. Raises what the work raised."""
        return self._outcome.result()

    def _start(self) -> None:
        self._asked = time.monotonic()
        self._outcome: Future[T] = Future()
        threading.Thread(target=self._run, args=(self._outcome,), daemon=True).start()

    def _run(self, outcome: Future[T]) -> None:
        try:
            outcome.set_result(self._work(self._report))
        except CancelledError:
            outcome.cancel()
        except Exception as error:
            outcome.set_exception(error)

    def _report(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self._asked > _PATIENCE_SECONDS:
            raise CancelledError
        self.stage, self.share = stage, done / max(total, 1)
