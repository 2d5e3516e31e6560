"""The most accurate system that can run here."""

from collections.abc import Sequence

from relsim_core.data.dataset import Example
from relsim_core.errors import RelSimError
from relsim_core.mining.language_model import DEFAULT_MODEL
from relsim_core.models.base import Predictions, System
from relsim_core.models.systems import Recipe
from relsim_core.progress import Progress, silent


def predict_best(
    train: Sequence[Example],
    examples: Sequence[Example] | None = None,
    model: str = DEFAULT_MODEL,
    progress: Progress = silent,
) -> tuple[System, Predictions, list[str]]:
    """Classify `examples`, or else hold out each of `train`: by `kernel` or, with a notice, by `maxent`."""

    def by(name: str) -> tuple[System, Predictions]:
        system = Recipe.of(name, None, model, None, None).build().fit(train, progress=progress)
        return system, system.held_out(progress) if examples is None else system.classify(examples, progress)

    try:
        return *by("kernel"), []
    except RelSimError as error:
        return *by("maxent"), [f"Using maxent, which needs no language model but is less accurate. {error}"]
