"""The default source of evidence: a masked language model fills the stars of paper A's patterns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from relsim_core.encoder.language_model import DEFAULT_MODEL, load_language_model, model_id
from relsim_core.mining import patterns
from relsim_core.mining.evidence import KINDS, Evidence, Subject, Vectors, nouns_of, pair_key, pairs_of
from relsim_core.mining.vector_cache import VectorCache, write_vectors
from relsim_core.paths import SHIPPED_CACHE, cache_dir
from relsim_core.progress import Progress, silent

_CHUNK = 48
"""Nouns or pairs mined between saves: what a kill can cost."""
_SHIPPED_COMPRESSION = 19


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
        pairs = pairs_of(subjects)
        hypernyms, cohyponyms, paraphrases = self._caches()
        nouns = nouns_of(pairs)
        by_key = {pair_key(pair): pair for pair in pairs}
        for chunk in _unmined(nouns, (hypernyms, cohyponyms), "Mining nouns", progress):
            mined = patterns.mine_nouns(load_language_model(self.model), chunk)
            for cache, rows in zip((hypernyms, cohyponyms), mined, strict=True):
                cache.add(Vectors.from_dicts(dict(zip(chunk, rows, strict=True))))
        for chunk in _unmined(list(by_key), (paraphrases,), "Mining pairs", progress):
            rows = patterns.mine_pairs(load_language_model(self.model), [by_key[key] for key in chunk])
            paraphrases.add(Vectors.from_dicts(dict(zip(chunk, rows, strict=True))))
        return Evidence(hypernyms.get(nouns), cohyponyms.get(nouns), paraphrases.get(list(by_key)))

    def export(self, subjects: Sequence[Subject], folder: Path, progress: Progress = silent) -> None:
        """Write these pairs' vectors as `cache/` holds them."""
        evidence = self.evidence(subjects, progress)
        target = folder / "vectors" / self._name
        target.mkdir(parents=True, exist_ok=True)
        for kind in KINDS:
            vectors = getattr(evidence, kind)
            write_vectors(vectors.select(sorted(vectors.keys)), target / f"{kind}.parquet", _SHIPPED_COMPRESSION)

    @property
    def _name(self) -> str:
        return f"masked-{model_id(self.model)}-v{patterns.VERSION}"

    def _caches(self) -> tuple[VectorCache, ...]:
        return _open(SHIPPED_CACHE / "vectors" / self._name, cache_dir("vectors", self._name))


@lru_cache(maxsize=4)
def _open(shipped: Path, folder: Path) -> tuple[VectorCache, ...]:
    return tuple(VectorCache(shipped / f"{kind}.parquet", folder / kind) for kind in KINDS)


def _unmined(keys: list[str], caches: Sequence[VectorCache], stage: str, progress: Progress) -> Iterator[list[str]]:
    def missing(among: list[str]) -> list[str]:
        return sorted({key for cache in caches for key in cache.missing(among)}, key=lambda key: (len(key), key))

    todo = missing(keys)
    for start in range(0, len(todo), _CHUNK):
        progress(stage, start, len(todo))
        # Another process may have mined some meanwhile.
        if chunk := missing(todo[start : start + _CHUNK]):
            yield chunk
    if todo:
        progress(stage, len(todo), len(todo))
