"""A source less the terms that the user struck out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from relsim_core.mining.evidence import KINDS, Evidence, Source, Subject, Vectors, general_key
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted


class Strike(NamedTuple):
    kind: str
    """`hypernyms`, `cohyponyms` or `paraphrases`."""
    key: str
    """The noun or pair, as `Channel.key` gives it."""
    term: str


@dataclass(frozen=True)
class StruckSource:
    """A source without the struck terms."""

    source: Source
    strikes: tuple[Strike, ...]

    @property
    def title(self) -> str:
        return f"{self.source.title}, less {counted(len(self.strikes), 'struck term')}"

    @property
    def unit(self) -> str:
        return self.source.unit

    def evidence(self, subjects: Sequence[Subject], progress: Progress = silent) -> Evidence:
        mined = self.source.evidence(subjects, progress)
        hypernyms, cohyponyms, paraphrases = (self._without(kind, getattr(mined, kind)) for kind in KINDS)
        return Evidence(hypernyms, cohyponyms, paraphrases, mined.by_sentence)

    def _without(self, kind: str, vectors: Vectors) -> Vectors:
        struck_from = defaultdict(set)
        for struck in self.strikes:
            if struck.kind == kind:
                struck_from[struck.key].add(struck.term)
        rows = [(row, terms) for row, key in enumerate(vectors.keys) if (terms := struck_from.get(general_key(key)))]
        if not rows:
            return vectors
        counts = vectors.counts.copy()  # the source may share its arrays
        for row, terms in rows:
            for place in range(counts.indptr[row], counts.indptr[row + 1]):
                if vectors.terms[counts.indices[place]] in terms:
                    counts.data[place] = 0
        counts.eliminate_zeros()
        return Vectors(vectors.keys, vectors.terms, counts)


def plain(source: Source) -> Source:
    return source.source if isinstance(source, StruckSource) else source
