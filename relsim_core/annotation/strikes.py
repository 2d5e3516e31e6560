"""Mined terms that the user struck out. A strike holds for its noun or pair in every dataset and source."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from relsim_core.data.dataset import Pair
from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import KINDS, Evidence, Source, Vectors
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted
from relsim_core.workspace import log
from relsim_core.workspace.log import Event


class Strike(NamedTuple):
    kind: str
    """`hypernyms`, `cohyponyms` or `paraphrases`."""
    key: str
    """The noun or pair, as `Channel.key` gives it."""
    term: str


def strike(kind: str, key: str, term: str) -> None:
    if kind not in KINDS:
        raise RelSimError(f"Unknown kind of term {kind!r}. Choose from: {', '.join(KINDS)}.")
    log.append(Event("", "strike", "", [kind, key, term]))


def restore(kind: str, key: str, term: str) -> None:
    log.append(Event("", "restore", "", [kind, key, term]))


def strikes() -> tuple[Strike, ...]:
    """The strikes in force, sorted."""
    last = {Strike(*event.value): event.kind for event in log.events() if event.kind in ("strike", "restore")}
    return tuple(sorted(struck for struck, kind in last.items() if kind == "strike"))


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

    def evidence(self, pairs: Sequence[Pair], progress: Progress = silent) -> Evidence:
        mined = self.source.evidence(pairs, progress)
        return Evidence(*(self._without(kind, getattr(mined, kind)) for kind in KINDS))

    def _without(self, kind: str, vectors: Vectors) -> Vectors:
        counts = vectors.counts
        for struck in self.strikes:
            if struck.kind != kind or struck.key not in vectors.row_of:
                continue
            column = bisect_left(vectors.terms, struck.term)
            if column == len(vectors.terms) or vectors.terms[column] != struck.term:
                continue
            if counts is vectors.counts:
                counts = counts.copy()  # the source may share its arrays
            row = vectors.row_of[struck.key]
            span = slice(counts.indptr[row], counts.indptr[row + 1])
            counts.data[span][counts.indices[span] == column] = 0
        if counts is vectors.counts:
            return vectors
        counts.eliminate_zeros()
        return Vectors(vectors.keys, vectors.terms, counts)


def with_strikes(source: Source) -> Source:
    """The source less the strikes now in force; the plain source if there are none."""
    current = strikes()
    return StruckSource(plain(source), current) if current else plain(source)


def plain(source: Source) -> Source:
    return source.source if isinstance(source, StruckSource) else source
