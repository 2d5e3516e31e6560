"""How well each word fits each latent state of each tag.

An emission is P(word | state) / P(word), which ranks parses as P(word | state) does and stays near 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from relsim_core.grammar.spelling import RARE, TagGuesser, clues, shape

GUESS_STRENGTH = 0.7
"""How many sightings of a word the guess from its spelling is worth."""
CLASS_STRENGTH = 10.0
"""How many words a broader class of spelling is worth to a narrower one."""
UNLIKELY_TAG = 1e-4


def _spelling_classes(word: str, tag: int) -> tuple[tuple, ...]:
    """From broad to narrow."""
    form = shape(word)
    return (tag,), (tag, form), (tag, form, word[-2:].lower())


def _membership(groups: np.ndarray, weights: np.ndarray, size: int) -> sparse.csr_array:
    """Multiplying by this adds up the weighted rows of each group."""
    return sparse.csr_array((weights.astype(np.float32), (groups, np.arange(len(groups)))), (size, len(groups)))


class Vocabulary:
    """What training does not change. An entry is a word with a tag that the treebank gives it."""

    def __init__(self, words: Sequence[str], tags: np.ndarray, counts: np.ndarray) -> None:
        self.words, self.tags, self.counts = words, tags, counts
        self.entries_of: dict[str, dict[int, int]] = {}
        self.classes: tuple[dict[tuple, int], ...] = ({}, {}, {})
        class_of, word_of = [], []
        for entry, (word, tag) in enumerate(zip(words, tags.tolist(), strict=True)):
            entries = self.entries_of.setdefault(word, {})
            entries[tag] = entry
            word_of.append(next(iter(entries.values())))
            keys = _spelling_classes(word, tag)
            class_of.append([level.setdefault(key, len(level)) for level, key in zip(self.classes, keys, strict=True)])
        self.usual_tag = {words[entry]: int(tags[entry]) for entry in np.argsort(counts, kind="stable").tolist()}
        self.word_counts = np.bincount(word_of, counts)[word_of]
        self.tag_shares = np.bincount(tags, counts) / counts.sum()
        self.by_tag = _membership(tags, counts / np.bincount(tags, counts)[tags], len(self.tag_shares))
        self.class_of = np.array(class_of).T
        rare = self.word_counts <= RARE
        self.by_class = [_membership(level, rare, level.max() + 1) for level in self.class_of]
        self.first_of_class = [np.unique(level, return_index=True)[1] for level in self.class_of]


@dataclass(frozen=True, eq=False)
class Lexicon:
    vocabulary: Vocabulary
    guesser: TagGuesser
    states: np.ndarray
    """Shape (entries, states): the share of each entry's sightings that EM gave to each state."""
    tying: float
    """How many sightings of an entry the states of like-spelt rare words are worth."""
    smoothing: float
    """The share of each state's emissions that comes from its tag as a whole."""

    @cached_property
    def _class_states(self) -> list[np.ndarray]:
        """For each level of spelling class, shape (classes, states): the states of its rare words."""
        vocabulary, levels = self.vocabulary, []
        broader, broader_of = vocabulary.by_tag @ self.states, vocabulary.tags
        for members, first, class_of in zip(
            vocabulary.by_class, vocabulary.first_of_class, vocabulary.class_of, strict=True
        ):
            pooled = members @ self.states + CLASS_STRENGTH * broader[broader_of[first]]
            broader, broader_of = pooled / pooled.sum(axis=1, keepdims=True), class_of
            levels.append(broader)
        return levels

    @cached_property
    def _tied_states(self) -> np.ndarray:
        own = (self.vocabulary.counts / (self.vocabulary.counts + self.tying)).astype(np.float32)[:, None]
        return own * self.states + (1 - own) * self._class_states[-1][self.vocabulary.class_of[-1]]

    @cached_property
    def tag_states(self) -> np.ndarray:
        """Shape (tags, states): P(state | tag)."""
        return self.vocabulary.by_tag @ self._tied_states

    @cached_property
    def _inverse_tag_states(self) -> np.ndarray:
        return (1 - self.smoothing) / np.maximum(self.tag_states, 1e-20)

    def _emissions(self, tags: np.ndarray, tag_given_word: np.ndarray, states: np.ndarray) -> np.ndarray:
        tag_fit = (tag_given_word / self.vocabulary.tag_shares[tags]).astype(np.float32)
        return tag_fit[:, None] * (states * self._inverse_tag_states[tags] + self.smoothing)

    def entry_emissions(self) -> np.ndarray:
        """Shape (entries, states), for training, where the tags are given."""
        vocabulary = self.vocabulary
        return self._emissions(vocabulary.tags, vocabulary.counts / vocabulary.word_counts, self._tied_states)

    def word_emissions(self, word: str, first: bool) -> tuple[np.ndarray, np.ndarray]:
        """Any word's possible tags, and their emissions with shape (tags, states)."""
        vocabulary = self.vocabulary
        entries = vocabulary.entries_of.get(word, {})
        counts = GUESS_STRENGTH * self.guesser.probabilities(clues(word, first, vocabulary.usual_tag))
        counts[list(entries)] += vocabulary.counts[list(entries.values())]
        tags = np.flatnonzero(counts > UNLIKELY_TAG * counts.max())
        entries = vocabulary.entries_of.get(word.lower(), {}) | entries
        states = [
            self._tied_states[entries[tag]] if tag in entries else self._guess_states(word, tag)
            for tag in tags.tolist()
        ]
        return tags, self._emissions(tags, counts[tags] / counts.sum(), np.array(states))

    def _guess_states(self, word: str, tag: int) -> np.ndarray:
        levels = zip(_spelling_classes(word, tag), self.vocabulary.classes, self._class_states, strict=True)
        return [states[classes[key]] for key, classes, states in levels if key in classes][-1]
