"""Evidence mined from real text, with the sentences behind it."""

from relsim_core.mining.corpus.queries import Citation
from relsim_core.mining.corpus.source import CorpusSource

__all__ = ["Citation", "CorpusSource"]
