"""Evidence from two sources at once, and how much of a dataset any evidence covers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from relsim_core.data.dataset import Pair
from relsim_core.mining.evidence import Evidence, Source, Vectors, pair_key
from relsim_core.progress import Progress, silent

PRIOR_SENTENCES = 100.0
"""Chosen on training data by `benchmarks.corpus_evidence --priors`."""
_COMPLETIONS = 1000.0


@dataclass(frozen=True)
class CombinedSource:
    """A language model's expectations, updated by a corpus's sentences.

    The two kinds of count cannot just be added, since one sums to about 1,000 for any noun and the other
    grows with the corpus. So each vector of `first` is a Dirichlet prior worth `prior` sentences, the counts
    of `second` are the observations, and the result is the posterior mean on the scale of `first`.
    """

    first: Source
    second: Source
    prior: float = PRIOR_SENTENCES

    @property
    def title(self) -> str:
        return f"{self.first.title} and {self.second.title}"

    @property
    def unit(self) -> str:
        return f"{self.first.unit}, updated by the corpus"

    def evidence(self, pairs: Sequence[Pair], progress: Progress = silent) -> Evidence:
        observed, expected = self.second.evidence(pairs, progress), self.first.evidence(pairs, progress)
        nouns, keys = _nouns(pairs), list(dict.fromkeys(map(pair_key, pairs)))
        return Evidence(
            _posterior(expected.hypernyms, observed.hypernyms, nouns, self.prior),
            _posterior(expected.cohyponyms, observed.cohyponyms, nouns, self.prior),
            _posterior(expected.paraphrases, observed.paraphrases, keys, self.prior),
        )


def _nouns(pairs: Sequence[Pair]) -> list[str]:
    return list(dict.fromkeys(noun for pair in pairs for noun in pair))


def _posterior(expected: Vectors, observed: Vectors, keys: list[str], prior: float) -> Vectors:
    """A row with no sentences stays exactly as the model has it."""
    terms = sorted({side.terms[i] for side in (expected, observed) for i in np.unique(side.matrix(keys).indices)})
    model, corpus = _over(expected, keys, terms), _over(observed, keys, terms)
    totals, sentences = model.sum(axis=1), corpus.sum(axis=1)
    model.data *= np.repeat(prior / (prior + sentences), np.diff(model.indptr))
    corpus.data *= np.repeat(np.where(totals, totals, _COMPLETIONS) / (prior + sentences), np.diff(corpus.indptr))
    return Vectors(keys, terms, model + corpus)


def _over(vectors: Vectors, keys: list[str], terms: list[str]) -> sparse.csr_array:
    """These rows, with `terms` as their columns."""
    rows, column = vectors.matrix(keys), {term: i for i, term in enumerate(terms)}
    used, places = np.unique(rows.indices, return_inverse=True)
    columns = np.array([column[vectors.terms[i]] for i in used], np.int32)[places]
    return sparse.csr_array((rows.data.astype(np.float64), columns, rows.indptr), shape=(len(keys), len(terms)))


@dataclass(frozen=True)
class Coverage:
    """The percentage of distinct nouns, or of distinct pairs, whose vector has any term."""

    hypernyms: float
    cohyponyms: float
    paraphrases: float
    nouns_without: tuple[str, ...]
    """Nouns with neither a hypernym nor a co-hyponym."""
    pairs_without: tuple[Pair, ...]


def coverage(evidence: Evidence, pairs: Sequence[Pair]) -> Coverage:
    nouns, pairs = sorted(_nouns(pairs)), sorted(set(pairs))
    hypernyms = evidence.hypernyms.matrix(nouns).sum(axis=1) > 0
    cohyponyms = evidence.cohyponyms.matrix(nouns).sum(axis=1) > 0
    paraphrases = evidence.paraphrases.matrix([pair_key(pair) for pair in pairs]).sum(axis=1) > 0
    return Coverage(
        _percent(hypernyms),
        _percent(cohyponyms),
        _percent(paraphrases),
        tuple(noun for noun, covered in zip(nouns, hypernyms | cohyponyms, strict=True) if not covered),
        tuple(pair for pair, covered in zip(pairs, paraphrases, strict=True) if not covered),
    )


def _percent(flags: np.ndarray) -> float:
    return 100 * float(flags.mean()) if len(flags) else float("nan")


class _WouldMine(Exception):
    pass


def is_mined(source: Source, pairs: Sequence[Pair]) -> bool:
    """Whether a source can answer from its cache. Every source reports progress before it starts to mine."""

    def refuse(stage: str, done: int, total: int) -> None:
        raise _WouldMine

    try:
        source.evidence(pairs, refuse)
    except _WouldMine:
        return False
    return True
