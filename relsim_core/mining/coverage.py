"""How much of a dataset any evidence covers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.data.dataset import Pair
from relsim_core.mining.evidence import Evidence, Source, nouns_of, pair_key


@dataclass(frozen=True)
class Coverage:
    """The percentage of distinct nouns, or of distinct pairs, whose vector has any term."""

    hypernyms: float
    cohyponyms: float
    paraphrases: float
    nouns_without: tuple[str, ...]
    """Nouns with neither a hypernym nor a co-hyponym."""


def coverage(evidence: Evidence, pairs: Sequence[Pair]) -> Coverage:
    nouns, pairs = sorted(nouns_of(pairs)), sorted(set(pairs))
    hypernyms = evidence.hypernyms.matrix(nouns).sum(axis=1) > 0
    cohyponyms = evidence.cohyponyms.matrix(nouns).sum(axis=1) > 0
    paraphrases = evidence.paraphrases.matrix([pair_key(pair) for pair in pairs]).sum(axis=1) > 0
    return Coverage(
        _percent(hypernyms),
        _percent(cohyponyms),
        _percent(paraphrases),
        tuple(noun for noun, covered in zip(nouns, hypernyms | cohyponyms, strict=True) if not covered),
    )


def _percent(flags: np.ndarray) -> float:
    return 100 * float(flags.mean()) if len(flags) else float("nan")


class NotMined(Exception):
    """The evidence is not all in the cache."""


def cached_evidence(source: Source, pairs: Sequence[Pair]) -> Evidence:
    """Raises `NotMined` rather than wait. Every source reports progress before it starts to mine."""

    def refuse(stage: str, done: int, total: int) -> None:
        raise NotMined

    return source.evidence(pairs, refuse)
