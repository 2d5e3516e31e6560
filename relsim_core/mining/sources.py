"""Choose the source of evidence: the model in the sentence or out of it, a corpus, or both."""

from relsim_core.errors import RelSimError
from relsim_core.mining.combined import CombinedSource
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.mining.sentence import SentenceSource

SOURCES = {
    "sentence": "The language model fills the patterns inside each example's own sentence.",
    "model": "The language model fills the patterns for the bare nouns, whatever their sentence.",
    "corpus": "Counts from your own texts.",
    "both": "The model's evidence for the bare nouns, updated by the corpus.",
}
SOURCE_NAMES = tuple(SOURCES)
MODEL_SOURCES = ("sentence", "model")
"""Those that need no corpus."""
DEFAULT_SOURCE = "sentence"


def choose_source(name: str | None, model: str, corpus: CorpusSource | None) -> Source:
    """By default the corpus if there is one, else the model in the sentence."""
    name = name or ("corpus" if corpus else DEFAULT_SOURCE)
    if name == "web":
        raise RelSimError(
            "The web takes a request a snippet, so only `inspect` offers it. For a dataset, use --corpus."
        )
    if name not in SOURCE_NAMES:
        raise RelSimError(f"Unknown source {name!r}. Choose from: {', '.join(SOURCE_NAMES)}.")
    if name == "sentence":
        return SentenceSource(model)
    if name == "model":
        return MaskedSource(model)
    if corpus is None:
        raise RelSimError(f"The source {name!r} needs a corpus: give --corpus, or choose one on the Data page.")
    return corpus if name == "corpus" else CombinedSource(MaskedSource(model), corpus)
