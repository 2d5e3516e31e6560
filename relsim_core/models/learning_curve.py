"""How a long training is going, for whoever watches it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable


class Point(NamedTuple):
    epoch: float
    loss: float
    """On held-out examples, as is `score`, which is by the task's metric."""
    score: float


@runtime_checkable
class Plotter(Protocol):
    """A `Progress` that has this method is given the whole curve each time that it grows."""

    def plot(self, curve: Sequence[Point]) -> None: ...
