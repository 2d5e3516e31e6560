"""Which pairs of a sentence's mentions are put to the classifier."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.records import Sentence


@dataclass(frozen=True)
class Candidates:
    both_orders: bool
    types: frozenset[tuple[str, str]] | None
    """The modifier and head types that training relates. None if types are not looked at."""
    reach: int | None
    """The most words between the two."""
    overlapping: bool

    @classmethod
    def like(cls, marked: MarkedSentences, typed: bool, near_only: bool) -> "Candidates":
        """Pairs like those that training relates. With `near_only`, no further apart than nearly all of them."""
        related = [(s, s.mentions[relation.modifier], s.mentions[relation.head]) for s, relation in marked.related()]
        types = {(modifier.type, head.type) for _, modifier, head in related}
        if marked.directed:
            types |= {(head, modifier) for modifier, head in types}
        gaps = [_words_between(sentence, relation.modifier, relation.head) for sentence, relation in marked.related()]
        return cls(
            both_orders=not marked.directed,
            types=frozenset(types) if typed else None,
            reach=int(np.quantile(gaps, 0.99)) + 1 if near_only and gaps else None,
            overlapping=any(modifier.overlaps(head) for _, modifier, head in related),
        )

    def of(self, sentence: Sentence) -> list[tuple[int, int]]:
        """The positions of each modifier and head. Where one order is enough, it is that of the text."""
        mentions, pairs = sentence.mentions, []
        for first, second in combinations(sorted(range(len(mentions)), key=mentions.__getitem__), 2):
            a, b = mentions[first], mentions[second]
            if a.span == b.span or (a.overlaps(b) and not self.overlapping):
                continue
            if self.reach is not None and _words_between(sentence, first, second) > self.reach:
                continue
            if self.types is None or (a.type, b.type) in self.types:
                pairs.append((first, second))
            if self.both_orders and (self.types is None or (b.type, a.type) in self.types):
                pairs.append((second, first))
        return pairs


def _words_between(sentence: Sentence, one: int, other: int) -> int:
    first, second = sorted((sentence.mentions[one], sentence.mentions[other]))
    return len(sentence.text[first.end : second.start].split())
