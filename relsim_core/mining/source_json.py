"""A source as plain JSON values, for settings, runs and saved models."""

from collections.abc import Mapping
from typing import Any

from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.errors import RelSimError
from relsim_core.mining.combined import CombinedSource
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.corpus.shards import absolute
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.mining.sentence import SentenceSource
from relsim_core.mining.sources import choose_source
from relsim_core.mining.struck import Strike, StruckSource


def source_to_dict(source: Source) -> dict[str, Any]:
    """`name` is what `--source` calls it. A source that no option can name is refused."""
    if isinstance(source, StruckSource):
        return source_to_dict(source.source) | {"strikes": [list(strike) for strike in source.strikes]}
    described = {"name": "corpus", "model": DEFAULT_MODEL, "corpus": [], "more_patterns": False, "strikes": []}
    if isinstance(source, SentenceSource):
        return described | {"name": "sentence", "model": source.model}
    if isinstance(source, MaskedSource):
        return described | {"name": "model", "model": source.model}
    if isinstance(source, CombinedSource) and isinstance(source.first, MaskedSource):
        corpus = source_to_dict(source.second)
        if corpus["name"] == "corpus":
            return corpus | {"name": "both", "model": source.first.model, "prior": source.prior}
    if isinstance(source, CorpusSource):
        return described | {"corpus": [absolute(path) for path in source.paths], "more_patterns": source.more_patterns}
    raise RelSimError(f"The source “{source.title}” cannot be saved, as no --source stands for it.")


def source_from_dict(described: Mapping[str, Any]) -> Source:
    corpus = CorpusSource(tuple(described["corpus"]), described["more_patterns"]) if described["corpus"] else None
    source = choose_source(described["name"], described["model"], corpus)
    if isinstance(source, CombinedSource):
        source = CombinedSource(source.first, source.second, described["prior"])
    strikes = tuple(Strike(*strike) for strike in described["strikes"])
    return StruckSource(source, strikes) if strikes else source
