"""General evidence: a masked language model fills the stars of Nakov and Kozareva's patterns for the bare nouns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import lemminflect

from relsim_core.encoder.language_model import DEFAULT_MODEL, load_language_model, model_id
from relsim_core.mining import patterns
from relsim_core.mining.evidence import KINDS, Evidence, Subject, Vectors, nouns_of, pair_key, pairs_of
from relsim_core.mining.fills import tokens_of
from relsim_core.mining.vector_cache import VectorCache, export_vectors, open_cache, unmined
from relsim_core.progress import Progress, silent

_SURELY_FRAGMENTS = 3


@dataclass(frozen=True)
class MaskedSource:
    model: str = DEFAULT_MODEL

    @property
    def title(self) -> str:
        return self.model

    @property
    def unit(self) -> str:
        return "expected count per 1,000 completions"

    def evidence(self, subjects: Sequence[Subject], progress: Progress = silent) -> Evidence:
        hypernyms, cohyponyms = self.noun_evidence(nouns_of(subjects), progress)
        cache, by_key = self._cache("paraphrases"), {pair_key(pair): pair for pair in pairs_of(subjects)}
        for chunk in unmined(_by_length(by_key), [cache], "Mining pairs", progress):
            rows = patterns.mine_pairs(load_language_model(self.model), [by_key[key] for key in chunk])
            cache.add(Vectors.from_dicts(dict(zip(chunk, rows, strict=True))))
        return Evidence(hypernyms, cohyponyms, cache.get(list(by_key)))

    def noun_evidence(self, nouns: Sequence[str], progress: Progress = silent) -> tuple[Vectors, Vectors]:
        """The hypernyms and co-hyponyms of distinct nouns."""
        hypernyms, cohyponyms = self._cache("hypernyms"), self._cache("cohyponyms")
        for chunk in unmined(_by_length(nouns), [hypernyms, cohyponyms], "Mining nouns", progress):
            mined = patterns.mine_nouns(load_language_model(self.model), chunk)
            self._token_counts(chunk)  # while the model is loaded
            for cache, rows in zip((hypernyms, cohyponyms), mined, strict=True):
                cache.add(Vectors.from_dicts(dict(zip(chunk, rows, strict=True))))
        return hypernyms.get(nouns), cohyponyms.get(nouns)

    def knows(self, noun: str) -> bool:
        """False for a noun that the model must guess from fragments: three or more, or two of a rare word."""
        tokens = self._token_counts([noun])[noun]["tokens"]
        return tokens == 1 or (tokens < _SURELY_FRAGMENTS and bool(lemminflect.getAllLemmas(_last_word(noun))))

    def export(self, subjects: Sequence[Subject], folder: Path, progress: Progress = silent) -> None:
        """Write these pairs' vectors as `cache/` holds them."""
        evidence = self.evidence(subjects, progress)
        export_vectors(folder, self._name, "tokens", self._token_counts(nouns_of(subjects)))
        for kind in KINDS:
            export_vectors(folder, self._name, kind, getattr(evidence, kind))

    def _token_counts(self, nouns: Sequence[str]) -> Vectors:
        """Cached like the evidence, so that showing a mined noun never loads the model."""
        cache = self._cache("tokens")
        if missing := cache.missing(nouns):
            model = load_language_model(self.model)
            counts = {noun: {"tokens": len(tokens_of(model, f" {_last_word(noun)}"))} for noun in missing}
            cache.add(Vectors.from_dicts(counts))
        return cache.get(nouns)

    @property
    def _name(self) -> str:
        return f"masked-{model_id(self.model)}-v{patterns.VERSION}"

    def _cache(self, kind: str) -> VectorCache:
        return open_cache(self._name, kind)


def _last_word(noun: str) -> str:
    return noun.rpartition("-")[2] or noun


def _by_length(keys: Iterable[str]) -> list[str]:
    """Prompts of like length need little padding."""
    return sorted(keys, key=lambda key: (len(key), key))
