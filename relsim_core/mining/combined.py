"""Evidence from two sources at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.mining.evidence import Evidence, Source, Subject, Vectors, nouns_of, pair_key, pairs_of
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

    def evidence(self, subjects: Sequence[Subject], progress: Progress = silent) -> Evidence:
        pairs = pairs_of(subjects)
        observed, expected = self.second.evidence(pairs, progress), self.first.evidence(pairs, progress)
        nouns, keys = nouns_of(pairs), [pair_key(pair) for pair in pairs]
        return Evidence(
            _posterior(expected.hypernyms, observed.hypernyms, nouns, self.prior),
            _posterior(expected.cohyponyms, observed.cohyponyms, nouns, self.prior),
            _posterior(expected.paraphrases, observed.paraphrases, keys, self.prior),
        )


def _posterior(expected: Vectors, observed: Vectors, keys: list[str], prior: float) -> Vectors:
    """A row with no sentences stays exactly as the model has it."""
    both = Vectors.stacked([expected.select(keys), observed.select(keys)])
    model, corpus = both.counts[: len(keys)], both.counts[len(keys) :]
    totals, sentences = model.sum(axis=1), corpus.sum(axis=1)
    model.data *= np.repeat(prior / (prior + sentences), np.diff(model.indptr))
    corpus.data *= np.repeat(np.where(totals, totals, _COMPLETIONS) / (prior + sentences), np.diff(corpus.indptr))
    return Vectors(keys, both.terms, model + corpus)
