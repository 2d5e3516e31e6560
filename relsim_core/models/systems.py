"""The three systems by name."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from relsim_core.data.metric import Metric
from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import Source
from relsim_core.mining.language_model import DEFAULT_MODEL
from relsim_core.mining.masked import MaskedSource
from relsim_core.mining.sources import choose_source
from relsim_core.models.base import System
from relsim_core.models.measures import DEFAULT_MEASURE, measure_named

if TYPE_CHECKING:
    from relsim_core.mining.corpus import CorpusSource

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
        measure: str,
        model: str,
        source: str | None,
        corpus: "CorpusSource | None",
        metric: Metric | None = None,
    ) -> "Recipe":
        """From the choices that the commands and the sidebar offer."""
        # For `kernel`, `model` reads the sentences. Mining with it too would take hours for little.
        miner = model if system == "neighbours" else DEFAULT_MODEL
        return cls(system, measure_named(measure).name, model, choose_source(source, miner, corpus), metric)

    def build(self) -> System:
        # Imported on demand: a command that uses one system should not wait for the others' libraries.
        if self.system == "neighbours":
            from relsim_core.models.neighbours import Neighbours

            return Neighbours(self.source, self.measure, model=self.model, metric=self.metric)
        if self.system == "kernel":
            from relsim_core.models.kernel import Kernel

            return Kernel(model=self.model, source=self.source, metric=self.metric)
        if self.system == "maxent":
            from relsim_core.models.maxent import MaxEnt

            return MaxEnt(metric=self.metric)
        raise RelSimError(f"Unknown system {self.system!r}. Choose from: {', '.join(SYSTEMS)}.")
