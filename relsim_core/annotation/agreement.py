"""How far annotators agree. An item that someone skipped is missing, not a label."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

Votes = Mapping[str, Mapping[str, str]]
"""By item, each annotator's label."""


class PairAgreement(NamedTuple):
    first: str
    second: str
    shared: int
    """The items that both labelled; the other figures are over these."""
    agreed: int
    kappa: float | None


def kappa(pairs: Sequence[tuple[str, str]]) -> float | None:
    """Cohen's. None where it is undefined: with no pair, or one label throughout."""
    ours, theirs, n = Counter(a for a, _ in pairs), Counter(b for _, b in pairs), len(pairs)
    by_chance = sum(ours[label] * theirs[label] for label in ours)
    return (n * sum(a == b for a, b in pairs) - by_chance) / (n * n - by_chance) if by_chance < n * n else None


def cohen_kappa(votes: Votes, first: str, second: str) -> PairAgreement:
    pairs = [(item[first], item[second]) for item in votes.values() if first in item and second in item]
    return PairAgreement(first, second, len(pairs), sum(a == b for a, b in pairs), kappa(pairs))


def pairwise(votes: Votes) -> list[PairAgreement]:
    """Every two annotators who share an item."""
    names = sorted({name for item in votes.values() for name in item})
    return [pair for two in combinations(names, 2) if (pair := cohen_kappa(votes, *two)).shared]


def krippendorff_alpha(votes: Votes) -> float | None:
    """Nominal alpha over the items with two labels or more; None where it is undefined."""
    totals: Counter[str] = Counter()
    observed = 0.0
    for item in votes.values():
        if len(item) > 1:
            counts = Counter(item.values())
            observed += _unlike_pairs(counts) / (len(item) - 1)
            totals.update(counts)
    expected = _unlike_pairs(totals)
    return 1 - (totals.total() - 1) * observed / expected if expected else None


def _unlike_pairs(counts: Counter[str]) -> int:
    return counts.total() ** 2 - sum(count * count for count in counts.values())
