"""How a long training is going, for whoever watches it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

LOSS_TOLERANCE = 0.1


class Point(NamedTuple):
    epoch: float
    loss: float
    """On held-out examples, as is `score`, which is by the task's metric."""
    score: float


class Turn(NamedTuple):
    """Which of several networks is being trained, from 0."""

    number: int = 0
    networks: int = 1

    def report(self, stage: str, done: int, total: int) -> tuple[str, int, int]:
        """Counted through all the networks, so that the time left is that of them all."""
        name = f"{stage} network {self.number + 1} of {self.networks}" if self.networks > 1 else stage
        return name, self.number * total + done, self.networks * total


def kept_point(curve: Sequence[Point]) -> Point:
    """Whose weights are kept: the latest with a loss near the lowest. Scores go on rising once the loss is level."""
    lowest = min(point.loss for point in curve)
    return [point for point in curve if point.loss <= (1 + LOSS_TOLERANCE) * lowest][-1]


@runtime_checkable
class Plotter(Protocol):
    """A `Progress` that has this method is given the whole curve each time that it grows."""

    def plot(self, curve: Sequence[Point]) -> None: ...
