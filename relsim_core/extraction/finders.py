"""The three mention finders as one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.encoder.one_pass import Reading
from relsim_core.extraction.learned import LearnedFinder
from relsim_core.extraction.nouns import NounFinder
from relsim_core.extraction.records import FoundMention, Sentence
from relsim_core.extraction.terms import TermLists

LEARNED, TERMS, NOUNS = "learned", "terms", "nouns"


@dataclass(frozen=True, eq=False)
class Finders:
    learned: LearnedFinder | None = None
    terms: TermLists = TermLists()  # noqa: RUF009 - it is frozen
    nouns: NounFinder | None = None

    @property
    def names(self) -> tuple[str, ...]:
        in_use = {LEARNED: self.learned, TERMS: self.terms, NOUNS: self.nouns}
        return tuple(name for name, finder in in_use.items() if finder)

    def find(
        self, texts: Sequence[str], readings: Sequence[Reading] = (), second_opinion: Sequence[np.ndarray] = ()
    ) -> list[Sentence]:
        """Only the learned finder needs the readings, and takes a second opinion.

        Of a term and a learned mention that overlap the longer stays, or else the term. Nouns fill what is left.
        """
        learned: list[tuple[list[FoundMention], float]] = [([], 0.0) for _ in texts]
        if self.learned and texts:
            learned = self.learned.find(texts, readings, second_opinion)
        sentences = []
        for text, (guessed, doubt) in zip(texts, learned, strict=True):
            terms = [term for term in self.terms.find(text) if not _inside_longer(term, guessed)]
            mentions = terms + apart_from(terms, guessed)
            if self.nouns:
                mentions += apart_from(mentions, self.nouns.find(text))
            sentences.append(Sentence(text, tuple(sorted(mentions)), doubt=doubt))
        return sentences


def apart_from(taken: Sequence[FoundMention], mentions: Sequence[FoundMention]) -> list[FoundMention]:
    return [mention for mention in mentions if not any(map(mention.overlaps, taken))]


def _inside_longer(term: FoundMention, others: Sequence[FoundMention]) -> bool:
    return any(term.overlaps(other) and other.end - other.start > term.end - term.start for other in others)
