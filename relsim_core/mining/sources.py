"""Choose the source of evidence: the model, a corpus, or both."""

from typing import TYPE_CHECKING

from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource

if TYPE_CHECKING:
    from relsim_core.mining.corpus import CorpusSource

SOURCE_NAMES = ("model", "corpus", "both")


def choose_source(name: str | None, model: str, corpus: "CorpusSource | None") -> Source:
    """By default the corpus if there is one, else the model."""
    name = name or ("corpus" if corpus else "model")
    if name not in SOURCE_NAMES:
        raise RelSimError(f"Unknown source {name!r}. Choose from: {', '.join(SOURCE_NAMES)}.")
    if name == "model":
        return MaskedSource(model)
    if corpus is None:
        raise RelSimError(f"The source {name!r} needs a corpus: give --corpus, or choose one on the Data page.")
    from relsim_core.mining.combined import CombinedSource

    return corpus if name == "corpus" else CombinedSource(MaskedSource(model), corpus)
