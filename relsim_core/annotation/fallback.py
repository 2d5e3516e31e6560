"""The most accurate system that can run here."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from relsim_core.data.dataset import Example
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.errors import RelSimError
from relsim_core.models.base import System
from relsim_core.models.config import Config
from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.progress import Progress, silent

T = TypeVar("T")


def with_best_system(
    train: Sequence[Example], use: Callable[[System], T], model: str = DEFAULT_MODEL, progress: Progress = silent
) -> tuple[str, T, list[str]]:
    """Fit and use `kernel` or, if it cannot run, `maxent`. Returns the name, the result and any notice."""

    def by(name: str) -> T:
        return use(Config.of(name, model).build().fit(train, progress=progress))

    try:
        return MOST_ACCURATE, by(MOST_ACCURATE), []
    except RelSimError as error:
        return "maxent", by("maxent"), [f"Using maxent, which needs no language model but is less accurate. {error}"]
