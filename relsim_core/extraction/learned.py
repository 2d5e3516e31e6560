"""The mention finder that learns from a dataset's own mentions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from relsim_core.caching import digest
from relsim_core.encoder.one_pass import Reading, read_sentences
from relsim_core.encoder.word_space import WordSpace
from relsim_core.extraction.records import FoundMention, Sentence
from relsim_core.extraction.span_network import Weights, span_probabilities, train_network
from relsim_core.models.base import State
from relsim_core.progress import Progress

MOST_SENTENCES = 20_000
"""Of more, a random sample is learned from."""
LONGEST_MENTION = 20
FOUND_FROM = 0.3
# Mentions are allowed inside others only if this share of the training sentences has such a pair.
_NESTING_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class LearnedFinder:
    types: Sequence[str]
    nests: bool
    space: WordSpace
    weights: Weights

    @classmethod
    def fit(cls, sentences: Sequence[Sentence], model: str, progress: Progress) -> "LearnedFinder":
        sample = sorted(sentences, key=lambda sentence: digest(sentence.text, sentence.mentions))[:MOST_SENTENCES]
        texts = [sentence.text for sentence in sample]
        types = sorted({mention.type for sentence in sample for mention in sentence.mentions})
        space = WordSpace.fit(read_sentences(texts, model, progress))
        inputs, marked = [], []
        for sentence, reading in zip(sample, read_sentences(texts, model, progress), strict=True):
            inputs.append(_inputs(space, reading).astype(np.float16))
            marked.append([(*reading.words.covering(m.span), types.index(m.type) + 1) for m in sentence.mentions])
        lengths = [end - start for mentions in marked for start, end, _ in mentions]
        longest = min(int(np.quantile(lengths, 0.995)) + 2, LONGEST_MENTION)
        targets = [np.zeros((len(states), longest), np.int16) for states in inputs]
        for grid, mentions in zip(targets, marked, strict=True):
            for start, end, code in mentions:
                if end - start <= longest:
                    grid[start, end - start - 1] = code
        nested = [any(a.overlaps(b) for a, b in combinations(sentence.mentions, 2)) for sentence in sample]
        weights = train_network(inputs, targets, len(types) + 1, progress)
        return cls(types, bool(np.mean(nested) >= _NESTING_SHARE), space, weights)

    def find(self, readings: Sequence[Reading]) -> list[tuple[list[FoundMention], float]]:
        """For each sentence, its mentions and how many wrong choices the probabilities expect."""
        grids = span_probabilities(self.weights, [_inputs(self.space, reading) for reading in readings])
        return [self._decode(grid[:, :, 1:], reading) for grid, reading in zip(grids, readings, strict=True)]

    def state(self) -> State:
        return vars(self) | {"space": vars(self.space)}

    @classmethod
    def restored(cls, state: State) -> "LearnedFinder":
        return cls(**state | {"space": WordSpace(**state["space"])})

    def _decode(self, by_type: np.ndarray, reading: Reading) -> tuple[list[FoundMention], float]:
        """The likeliest run first, and then each that does not clash with one already taken."""
        chances = by_type.sum(axis=2)
        likely = sorted(np.argwhere(chances >= FOUND_FROM).tolist(), key=lambda run: -chances[tuple(run)])
        found: list[FoundMention] = []
        for first, length in likely:
            best = int(by_type[first, length].argmax())
            span = reading.words.characters((first, first + length + 1))
            mention = FoundMention(*span, self.types[best], round(float(chances[first, length]), 4))
            if not any(self._clash(mention, other) for other in found):
                found.append(mention)
        return sorted(found), float(np.minimum(chances, 1 - by_type.max(axis=2)).sum())

    def _clash(self, new: FoundMention, taken: FoundMention) -> bool:
        """Two readings of one mention share out its probability, so only two sure ones can really nest."""
        nested = (new.start - taken.start) * (new.end - taken.end) <= 0
        return new.overlaps(taken) and not (self.nests and nested and new.confidence > 0.7)


def _inputs(space: WordSpace, reading: Reading) -> np.ndarray:
    return np.concatenate(space.project(reading), axis=1)
