"""The most accurate system that can run here."""

from collections.abc import Sequence

from relsim_core.data.dataset import Example
from relsim_core.errors import RelSimError
from relsim_core.models.base import System
from relsim_core.models.systems import Recipe
from relsim_core.progress import Progress, silent


def fit_best(
    train: Sequence[Example], also: Sequence[Example] = (), progress: Progress = silent
) -> tuple[System, list[str]]:
    """`kernel`, or with no language model `maxent` and a notice. `also` is what it will have to classify."""
    from relsim_core.mining.context import count_unencoded
    from relsim_core.mining.language_model import load_language_model

    try:
        if count_unencoded([*train, *also]):
            load_language_model()
    except RelSimError as error:
        notice = f"Using maxent, which needs no language model but is less accurate. {error}"
        return Recipe("maxent").build().fit(train, progress=progress), [notice]
    return Recipe("kernel").build().fit(train, progress=progress), []
