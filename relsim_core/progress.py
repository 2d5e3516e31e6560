"""How long jobs report to whoever is waiting."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with what is being done, the units done and the units in all."""


def silent(stage: str, done: int, total: int) -> None:
    """Report to no one."""
