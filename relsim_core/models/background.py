"""A training that runs in a thread of its own, and can be watched and stopped."""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from relsim_core.models.learning_curve import Point
from relsim_core.progress import Progress

T = TypeVar("T")
_one_at_a_time = threading.Lock()


class _StoppedError(Exception):
    pass


class BackgroundTraining(Generic[T]):
    """It is the `Progress` and the `Plotter` of its own work, which starts at once."""

    def __init__(self, work: Callable[[Progress], T]) -> None:
        self.report = "Waiting for another training", 0, 1
        self.curve: Sequence[Point] = ()
        self.result: T | None = None
        self.error: Exception | None = None
        self._stopping = False
        # A daemon, so that the app can close. The work goes on from its checkpoint.
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if self._stopping:
            raise _StoppedError
        self.report = stage, done, total

    def plot(self, curve: Sequence[Point]) -> None:
        self.curve = curve

    def stop(self) -> None:
        """At its next report."""
        self._stopping = True

    def is_running(self, wait_seconds: float = 0) -> bool:
        self._thread.join(wait_seconds)
        return self._thread.is_alive() and not self._stopping

    def _run(self, work: Callable[[Progress], T]) -> None:
        with _one_at_a_time:
            try:
                self("Starting", 0, 1)
                self.result = work(self)
            except _StoppedError:
                pass
            except Exception as error:  # for whoever is watching
                self.error = error
