"""How far annotators agree. An item that someone skipped is missing, not a label."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score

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
    if len({label for pair in pairs for label in pair}) < 2:
        return None
    return float(cohen_kappa_score(*zip(*pairs, strict=True)))


def cohen_kappa(votes: Votes, first: str, second: str) -> PairAgreement:
    pairs = [(item[first], item[second]) for item in votes.values() if first in item and second in item]
    return PairAgreement(first, second, len(pairs), sum(a == b for a, b in pairs), kappa(pairs))


def pairwise(votes: Votes) -> list[PairAgreement]:
    """Every two annotators who share an item."""
    names = sorted({name for item in votes.values() for name in item})
    return [pair for two in combinations(names, 2) if (pair := cohen_kappa(votes, *two)).shared]


def krippendorff_alpha(votes: Votes) -> float | None:
    """Nominal alpha over the items with two labels or more; None where it is undefined."""
    shared = [(name, item, label) for item, given in votes.items() if len(given) > 1 for name, label in given.items()]
    if len({label for _, _, label in shared}) < 2:
        return None
    return float(AnnotationTask(shared).alpha())
