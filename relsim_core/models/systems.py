"""The three systems by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.models.config import Config
from relsim_core.models.measures import DEFAULT_MEASURE, measure_named
from relsim_core.models.neighbours.saved import load_settings

if TYPE_CHECKING:
    from relsim_core.mining.corpus import CorpusSource
    from relsim_core.models.base import System

SYSTEMS = {
    "neighbours": "Paper A: nearest neighbours by mined hypernyms, co-hyponyms and paraphrases.",
    "kernel": "Kernel ridge regression on the sentence, read by a frozen language model. The most accurate.",
    "maxent": "Paper B: MaxEnt on words, tags and grammar clusters. Needs no language model.",
}


@dataclass(frozen=True)
class Recipe:
    """Which system to build, and from what. Each system takes the parts that apply to it."""

    system: str = "neighbours"
    measure: str = DEFAULT_MEASURE
    model: str = DEFAULT_MODEL
    source: Source = field(default_factory=MaskedSource)
    metric: Metric | None = None

    @classmethod
    def of(
        cls,
        system: str,
        measure: str | None,
        model: str | None,
        source: str | None,
        corpus: "CorpusSource | None",
        metric: Metric | None = None,
    ) -> "Recipe":
        """From the choices that the commands and the sidebar offer."""
        system, model = system.lower(), model or DEFAULT_MODEL
        return cls(
            system,
            measure_named(measure or DEFAULT_MEASURE).name,
            model,
            Config.of(system, model, source, corpus).source or MaskedSource(),
            metric,
        )

    def build_for(self, task: Task, saved: str | None, options: Mapping[str, object]) -> "System":
        """With the settings saved under that name for the task, and over them the `options` that are not None."""
        system, given = self.build(), {name: value for name, value in options.items() if value is not None}
        if (saved or given) and self.system != "neighbours":
            raise RelSimError(f"Only the neighbours system takes {'saved settings' if saved else ', '.join(given)}.")
        if saved:
            settings = load_settings(saved)
            system.set_params(measure=settings.measure, **vars(settings.of_task(task.name)))
        return system.set_params(**given)

    def build(self) -> "System":
        # Imported on demand: a command that uses one system should not wait for the others' libraries.
        if self.system == "neighbours":
            from relsim_core.models.neighbours.system import Neighbours

            return Neighbours(self.source, self.measure, model=self.model, metric=self.metric)
        if self.system == "kernel":
            from relsim_core.models.kernel.system import Kernel

            return Kernel(model=self.model, source=self.source, metric=self.metric)
        if self.system == "maxent":
            from relsim_core.models.maxent.system import MaxEnt

            return MaxEnt(metric=self.metric)
        raise RelSimError(f"Unknown system {self.system!r}. Choose from: {', '.join(SYSTEMS)}.")
