"""What the sidebar says about systems. Each system takes from it what it can use."""

from dataclasses import dataclass, replace

from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import Source
from relsim_core.mining.sources import DEFAULT_SOURCE, MODEL_SOURCES, choose_source
from relsim_core.mining.struck import Strike, StruckSource
from relsim_core.models.config import Config
from relsim_core.models.measures import DEFAULT_MEASURE
from relsim_core.models.registry import DEFAULT_SYSTEM


@dataclass(frozen=True)
class Choices:
    system: str = DEFAULT_SYSTEM
    measure: str = DEFAULT_MEASURE
    model: str = DEFAULT_MODEL
    source: str = DEFAULT_SOURCE
    corpus: CorpusSource | None = None
    strikes: tuple[Strike, ...] = ()
    metric: Metric | None = None

    def config(self) -> Config:
        """The same as `relsim evaluate` builds from these choices, with no flag for a default."""
        source = None if self.source == DEFAULT_SOURCE else self.source
        corpus = None if self.source in MODEL_SOURCES else self.corpus
        config = Config.of(self.system, self.model, source, corpus, self.metric)
        if config.takes("measure"):
            config = config.with_options(measure=self.measure)
        return replace(config, source=self._less_strikes(config.source)) if config.source else config

    def evidence(self) -> Source:
        return self._less_strikes(choose_source(self.source, self.model, self.corpus))

    def _less_strikes(self, source: Source) -> Source:
        return StruckSource(source, self.strikes) if self.strikes else source
