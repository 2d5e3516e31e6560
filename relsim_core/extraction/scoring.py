"""Score found sentences against marked ones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from relsim_core.data.metric import flipped, percent, relation_of
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.records import FoundRelation, Sentence


class Tally(NamedTuple):
    """Its scores are in percent."""

    right: int
    found: int
    marked: int

    @property
    def precision(self) -> float:
        return float(percent(np.array(self.right), np.array(self.found)))

    @property
    def recall(self) -> float:
        return float(percent(np.array(self.right), np.array(self.marked)))

    @property
    def f1(self) -> float:
        return float(percent(np.array(2 * self.right), np.array(self.found + self.marked)))


class Scores(NamedTuple):
    strict: Tally
    """Relations whose label, direction, and both mentions' boundaries and types are right."""
    untyped: Tally
    """The same, whatever the types."""
    mentions: Tally
    """Mentions whose boundaries and type are right."""


@dataclass(frozen=True, eq=False)
class Curve:
    """Every relation found in some held-out sentences, so that any threshold can be scored."""

    confidences: np.ndarray
    right: np.ndarray
    marked: int
    sentences: int

    @classmethod
    def of(cls, gold: MarkedSentences, found: Sequence[Sentence], typed: bool) -> "Curve":
        confidences, right, marked = [], [], gold.across
        for truth, answer in zip(gold.sentences, found, strict=True):
            wanted = relation_keys(truth, gold, typed)
            given = relation_keys(answer, gold, typed)
            confidences += [relation.confidence for relation in given.values()]
            right += [key in wanted for key in given]
            marked += len(wanted)
        return cls(np.array(confidences), np.array(right, bool), marked, len(found))

    def at(self, threshold: float) -> Tally:
        kept = self.confidences >= threshold
        return Tally(int(self.right[kept].sum()), int(kept.sum()), self.marked)


def score_sentences(gold: MarkedSentences, found: Sequence[Sentence]) -> Scores:
    """Micro-averages. `found` has a sentence for each of `gold`'s, and every relation in it counts."""
    marked, given = (
        {(row, mention.span, mention.type) for row, sentence in enumerate(sentences) for mention in sentence.mentions}
        for sentences in (gold.sentences, found)
    )
    strict, untyped = (Curve.of(gold, found, typed).at(0) for typed in (True, False))
    return Scores(strict, untyped, Tally(len(marked & given), len(given), len(marked)))


def relation_keys(sentence: Sentence, gold: MarkedSentences, typed: bool) -> dict[tuple, FoundRelation]:
    """The sentence's relations by what must match for one to be right."""
    related = gold.less_negatives(sentence).relations
    return {_key(sentence, relation, gold.symmetric, typed): relation for relation in related}


def _key(sentence: Sentence, relation: FoundRelation, symmetric: Collection[str], typed: bool) -> tuple:
    ends = [sentence.mentions[relation.modifier], sentence.mentions[relation.head]]
    modifier, head = ((mention.span, mention.type if typed else "") for mention in ends)
    label = relation.label
    if relation_of(label) in symmetric:
        return *sorted((modifier, head)), relation_of(label)
    # `Part-Whole(e1,e2)` of a and b is `Part-Whole(e2,e1)` of b and a.
    return (head, modifier, flipped(label)) if flipped(label) < label else (modifier, head, label)
