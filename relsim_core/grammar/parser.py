"""Coarse-to-fine parsing (Petrov & Klein 2007)."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np
from joblib import cpu_count

from relsim_core.grammar.binarise import PARTIAL
from relsim_core.grammar.chart import XBar, coarse_forest
from relsim_core.grammar.forest import SAME, WORD, Forest, Scores, best_derivation, inside_pass, outside_pass
from relsim_core.grammar.grammar import Grammar
from relsim_core.grammar.tree import Phrase, Tree, escape_brackets

LONGEST = 150
"""A longer sentence is parsed in pieces, as time grows with the cube of the length."""
_BREAKS = ((".", "!", "?"), (";", ":", "--"), (",",))
_NO_GRADIENT = np.empty(0, np.float32)


class Parser:
    """Prunes with the X-bar grammar, then with the grammar's projection onto an early cycle.

    An edge survives a pass if its posterior exceeds `threshold`.
    """

    def __init__(self, grammar: Grammar, threshold: float = 1e-5) -> None:
        self.grammar, self.threshold = grammar, threshold
        cycles = sorted({0, grammar.cycles // 2})
        self._levels, self._projections = [], []
        for cycle in cycles:
            member, share = grammar.projection(grammar.ancestors[cycle])
            self._levels.append(grammar.rules.merge(grammar.ancestors[cycle], share))
            self._projections.append((member * share[..., None]).astype(np.float32))
        self._x_bar = XBar.of(self._levels[0], grammar.inventory.empty, grammar.inventory.root)
        self._levels = [*self._levels[1:], grammar.rules]
        self._emissions = lru_cache(maxsize=1 << 15)(self._word_emissions)

    def parse_all(self, sentences: Sequence[Sequence[str]], jobs: int | None = None) -> Iterator[Tree]:
        """In order, on all cores unless `jobs` says otherwise."""
        with ThreadPoolExecutor(jobs or cpu_count()) as pool:
            yield from pool.map(self.parse, sentences)

    def parse(self, words: Sequence[str]) -> Tree:
        """Every word gets a tag and a cluster, even where the grammar finds no phrases."""
        tags: list[str] = []
        clusters: list[int] = []
        phrases: list[Phrase] = []
        while (done := len(tags)) < len(words):
            piece = self._parse_piece(_first_piece(words[done : done + LONGEST + 1]))
            tags += piece.tags
            clusters += piece.clusters
            phrases += [Phrase(label, done + start, done + end, x) for label, start, end, x in piece.phrases]
        return Tree(tuple(words), tuple(tags), tuple(phrases), tuple(clusters))

    def _word_emissions(self, word: str, first: bool) -> tuple[np.ndarray, ...]:
        """The word's possible tags, then their emissions at each level."""
        tags, emissions = self.grammar.lexicon.word_emissions(escape_brackets(word), first)
        return (
            tags,
            *((emissions[:, None] @ projection[tags])[:, 0] for projection in self._projections),
            emissions,
        )

    def _parse_piece(self, words: Sequence[str]) -> Tree:
        rows = [self._emissions(word, i == 0) for i, word in enumerate(words)]
        positions = np.repeat(np.arange(len(words)), [len(row[0]) for row in rows])
        tags, coarsest, *finer = (np.concatenate(column) for column in zip(*rows, strict=True))
        for threshold in (self.threshold, self.threshold / 1000):
            found = coarse_forest(self._x_bar, positions, tags, coarsest[:, 0], threshold)
            if found is None:
                break
            forest, spans = found
            scores = self._refine(forest, finer, threshold)
            if scores is not None and len(steps := best_derivation(forest, scores.posterior)):
                return self._tree(words, forest, spans, scores, steps[::-1])
        return self._tags_alone(words)

    def _refine(self, forest: Forest, emissions: Sequence[np.ndarray], threshold: float) -> Scores | None:
        posterior = np.ones(len(forest.edges), np.float32)
        for rules, level_emissions in zip(self._levels, emissions, strict=True):
            posterior[posterior < threshold] = 0
            scores = Scores.empty(len(forest.symbols), 0, level_emissions.shape[1])._replace(posterior=posterior)
            if not 1e-300 < inside_pass(forest, rules, level_emissions, scores) < 1e300:
                return None
            outside_pass(forest, rules, scores, _NO_GRADIENT)
        return scores

    def _tree(self, words: Sequence[str], forest: Forest, spans: np.ndarray, scores: Scores, steps: np.ndarray) -> Tree:
        """Undo the binarisation. A node's cluster is its most probable state."""
        inventory, items = self.grammar.inventory, steps[:, 0]
        states = (scores.inside[items] * scores.outside[items]).argmax(axis=1)
        columns = (forest.symbols[items], forest.edges[steps[:, 1], 0], spans[items], states)
        tags, clusters, phrases = [], [], []
        for symbol, rule, (start, end), state in zip(*(column.tolist() for column in columns), strict=True):
            label = inventory.symbols[symbol]
            if rule == WORD:
                tags.append(label)
                clusters.append(state)
            elif rule != SAME:
                phrases += [Phrase(passed, start, end) for passed in inventory.chains[rule].split()]
                if symbol != inventory.root and not label.startswith(PARTIAL):
                    phrases.append(Phrase(label, start, end, state))
        return Tree(tuple(words), tuple(tags), tuple(phrases), tuple(clusters))

    def _tags_alone(self, words: Sequence[str]) -> Tree:
        tags, clusters = [], []
        for i, word in enumerate(words):
            possible, *_, emissions = self._emissions(word, i == 0)
            joint = emissions * self.grammar.frequency[possible]
            best = joint.sum(axis=1).argmax()
            tags.append(self.grammar.inventory.symbols[possible[best]])
            clusters.append(int(joint[best].argmax()))
        return Tree(tuple(words), tuple(tags), (), tuple(clusters))


def _first_piece(words: Sequence[str]) -> Sequence[str]:
    """All the words if they are few enough, or else those up to the strongest break in the first half."""
    if len(words) <= LONGEST:
        return words
    ends = (end for marks in _BREAKS for end in range(LONGEST // 2, 10, -1) if words[end - 1] in marks)
    return words[: next(ends, LONGEST // 3)]
