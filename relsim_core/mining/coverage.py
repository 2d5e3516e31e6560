"""How much of a dataset any evidence covers."""

from collections.abc import Sequence
from dataclasses import dataclass

from relsim_core.mining.evidence import CHANNELS, KINDS, Evidence, Source, Subject, general_key


@dataclass(frozen=True)
class Coverage:
    """The percentage of distinct nouns, or of distinct pairs, whose vector has any term."""

    hypernyms: float
    cohyponyms: float
    paraphrases: float
    nouns_without: tuple[str, ...]
    """Nouns with neither a hypernym nor a co-hyponym."""


def coverage(evidence: Evidence, subjects: Sequence[Subject]) -> Coverage:
    covered: dict[str, dict[str, bool]] = {kind: {} for kind in KINDS}
    for channel in CHANNELS:
        keys = [evidence.key(channel, subject) for subject in subjects]
        totals = evidence.vectors(channel).matrix(keys).sum(axis=1)
        found = covered[channel.kind]
        for key, total in zip(map(general_key, keys), totals, strict=True):
            found[key] = found.get(key, False) or total > 0
    hypernyms, cohyponyms, paraphrases = covered.values()
    without = tuple(noun for noun in sorted(hypernyms) if not hypernyms[noun] and not cohyponyms[noun])
    return Coverage(_percent(hypernyms), _percent(cohyponyms), _percent(paraphrases), without)


def _percent(flags: dict[str, bool]) -> float:
    return 100 * float(sum(flags.values())) / len(flags) if flags else float("nan")


class NotMined(Exception):
    """The evidence is not all in the cache."""


def cached_evidence(source: Source, subjects: Sequence[Subject]) -> Evidence:
    """Raises `NotMined` rather than wait. Every source reports progress before it starts to mine."""

    def refuse(stage: str, done: int, total: int) -> None:
        raise NotMined

    return source.evidence(subjects, refuse)
