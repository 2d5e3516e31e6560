"""The mention finder that learns from a dataset's own mentions."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from relsim_core.caching import digest
from relsim_core.encoder.one_pass import Reading, read_sentences
from relsim_core.encoder.word_space import WordSpace
from relsim_core.encoder.words import Words, split_words
from relsim_core.extraction.records import FoundMention, Sentence
from relsim_core.models.base import State
from relsim_core.models.span_network import SpanTargets, Weights, span_probabilities, train_network
from relsim_core.progress import Progress
from relsim_core.text.tokens import Span

MOST_SENTENCES = 20_000
"""Of more, a random sample is learned from."""
LONGEST_MENTION = 20
FOUND_FROM = 0.3
# Mentions are allowed inside others only if this share of the training sentences has such a pair.
_NESTING_SHARE = 0.05
_WHOLE_SHARE = 0.99
_SPACED_MARK, _ATTACHED_COMMA = re.compile(r" [,.;:](?: |$)"), re.compile(r"\w, ")


@dataclass(frozen=True, eq=False)
class LearnedFinder:
    types: Sequence[str]
    nests: bool
    whole_tokens: bool
    """Whether its training text was tokenised, with every mention from one space to another."""
    space: WordSpace
    weights: Weights

    @classmethod
    def fit(
        cls, sentences: Sequence[Sentence], model: str, progress: Progress, unseen: Collection[str] = ()
    ) -> "LearnedFinder":
        """The `unseen` sentences are not trained on."""
        sample, targets = _sample(sentences), span_targets(sentences)
        texts = [text for text in targets.grids if text not in unseen]
        space = WordSpace.fit(read_sentences(texts, model, progress))
        inputs = (_inputs(space, reading).astype(np.float16) for reading in read_sentences(texts, model, progress))
        weights = train_network(dict(zip(texts, inputs, strict=True)), targets, progress)
        nested = [any(a.overlaps(b) for a, b in combinations(sentence.mentions, 2)) for sentence in sample]
        whole = [_to_spaces(s.text, mention.span) == mention.span for s in sample for mention in s.mentions]
        nests, whole_tokens = bool(np.mean(nested) >= _NESTING_SHARE), bool(np.mean(whole) >= _WHOLE_SHARE)
        return cls(targets.types, nests, whole_tokens, space, weights)

    def find(
        self, texts: Sequence[str], readings: Sequence[Reading], second_opinion: Sequence[np.ndarray] = ()
    ) -> list[tuple[list[FoundMention], float]]:
        """For each sentence, its mentions and how many wrong choices the probabilities expect.

        A `second_opinion` is another network's `span_probabilities`, and counts as much as this one's.
        """
        grids = span_probabilities(self.weights, [_inputs(self.space, reading) for reading in readings])
        if second_opinion:
            grids = [(ours + theirs) / 2 for ours, theirs in zip(grids, second_opinion, strict=True)]
        return list(map(self._decode, texts, readings, grids))

    def state(self) -> State:
        return vars(self) | {"space": vars(self.space)}

    @classmethod
    def restored(cls, state: State) -> "LearnedFinder":
        return cls(state["types"], state["nests"], state["whole_tokens"], WordSpace(**state["space"]), state["weights"])

    def _decode(self, text: str, reading: Reading, grid: np.ndarray) -> tuple[list[FoundMention], float]:
        """The likeliest run first, and then each that does not clash with one already taken."""
        by_type = grid[:, :, 1:]
        chances = by_type.sum(axis=2)
        # The network reads `Lincoln .` and `Lincoln.` alike, so it cannot know where a token ends.
        keeps_tokens = self.whole_tokens and _SPACED_MARK.search(text) and not _ATTACHED_COMMA.search(text)
        likely = sorted(np.argwhere(chances >= FOUND_FROM).tolist(), key=lambda run: -chances[tuple(run)])
        found: list[FoundMention] = []
        for first, length in likely:
            best = int(by_type[first, length].argmax())
            span = reading.words.characters((first, first + length + 1))
            if keeps_tokens:
                span = _to_spaces(text, span)
            mention = FoundMention(*span, self.types[best], round(float(chances[first, length]), 4))
            if not any(self._clash(mention, other) for other in found):
                found.append(mention)
        return sorted(found), float(np.minimum(chances, 1 - by_type.max(axis=2)).sum())

    def _clash(self, new: FoundMention, taken: FoundMention) -> bool:
        """Two readings of one mention share out its probability, so only two sure ones can really nest."""
        nested = new.span != taken.span and (new.start - taken.start) * (new.end - taken.end) <= 0
        return new.overlaps(taken) and not (self.nests and nested and new.confidence > 0.7)


def span_targets(sentences: Sequence[Sentence]) -> SpanTargets:
    sample = _sample(sentences)
    types = sorted({mention.type for sentence in sample for mention in sentence.mentions})
    words = {sentence.text: split_words(sentence.text) for sentence in sample}
    marked = [(s.text, *_marked_words(words[s.text], m.span), m.type) for s in sample for m in s.mentions]
    longest = min(int(np.quantile([end - start for _, start, end, _ in marked], 0.995)) + 2, LONGEST_MENTION)
    grids = {text: np.zeros((len(own.spelled), longest), np.int16) for text, own in words.items()}
    for text, start, end, name in marked:
        if end - start <= longest:
            grids[text][start, end - start - 1] = types.index(name) + 1
    return SpanTargets(types, longest, grids)


def _sample(sentences: Sequence[Sentence]) -> list[Sentence]:
    """In the order of their hashes, which is a random one."""
    return sorted(sentences, key=lambda sentence: digest(sentence.text, sentence.mentions))[:MOST_SENTENCES]


def _marked_words(words: Words, span: Span) -> Span:
    """Less the sentence's full stop, which a careless tokeniser leaves on the last word. That of `U.S.` stays."""
    first, end = words.covering(span)
    takes_full_stop = end == len(words.spelled) and end - first > 1 and words.spelled[-1] == "."
    if takes_full_stop and len(words.spelled[-2].strip()) > 1:
        end -= 1
    return first, end


def _to_spaces(text: str, span: Span) -> Span:
    start, end = span
    while start > 0 and not text[start - 1].isspace():
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    return start, end


def _inputs(space: WordSpace, reading: Reading) -> np.ndarray:
    return np.concatenate(space.project(reading), axis=1)
