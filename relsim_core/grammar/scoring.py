"""Labelled-bracket scores, by the conventions of EVALB with Collins's parameters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from relsim_core.grammar.tree import Tree

PUNCTUATION = frozenset({",", ":", ".", "``", "''"})
_SAME_LABEL = {"PRT": "ADVP"}


@dataclass(frozen=True)
class BracketScores:
    """In percent. Brackets ignore punctuation; tag accuracy counts every word."""

    sentences: int
    precision: float
    recall: float
    f1: float
    exact_match: float
    tag_accuracy: float


def score_trees(gold: Sequence[Tree], parsed: Sequence[Tree]) -> BracketScores:
    matched = wanted = given = exact = right_tags = 0
    for truth, guess in zip(gold, parsed, strict=True):
        position = [0, *accumulate(tag not in PUNCTUATION for tag in truth.tags)]
        true_brackets, brackets = _brackets(truth, position), _brackets(guess, position)
        matched += (true_brackets & brackets).total()
        wanted += true_brackets.total()
        given += brackets.total()
        exact += true_brackets == brackets
        right_tags += sum(a == b for a, b in zip(truth.tags, guess.tags, strict=True))
    return BracketScores(
        len(gold),
        100 * matched / max(given, 1),
        100 * matched / max(wanted, 1),
        200 * matched / max(given + wanted, 1),
        100 * exact / len(gold),
        100 * right_tags / sum(len(tree.words) for tree in gold),
    )


def _brackets(tree: Tree, position: Sequence[int]) -> Counter[tuple[str, int, int]]:
    return Counter(
        (_SAME_LABEL.get(label, label), position[start], position[end])
        for label, start, end, _ in tree.phrases
        if position[start] < position[end]
    )
