"""One pass of inside-outside over a whole treebank."""

from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from relsim_core.grammar.binarise import Derivations
from relsim_core.grammar.forest import WORD, Forest, Scores, inside_pass, outside_pass
from relsim_core.grammar.grammar import Grammar
from relsim_core.grammar.lanes import kernel
from relsim_core.grammar.rules import Rules, aligned_zeros

SHARDS = 4
"""Fixed, so that sums are taken in the same order on any number of cores."""


class Statistics(NamedTuple):
    log_likelihood: np.ndarray
    """Shape (1,): of the trees and words, relative to a unigram model of the words."""
    gradient: np.ndarray
    """Times the rules' weights, their expected counts."""
    entry_counts: np.ndarray
    """Shape (entries, states)."""
    merge_loss: np.ndarray
    """Shape (symbols, states / 2): the log-likelihood lost by merging states 2x and 2x + 1."""


def expect(grammar: Grammar, derivations: Derivations, pool: Executor, losses: bool = False) -> Statistics:
    """The E step. With `losses`, it also prices the undoing of each split."""
    emissions = grammar.lexicon.entry_emissions()
    symbols, states = grammar.frequency.shape
    longest = int(np.diff(derivations.starts).max())
    frequency = grammar.frequency + 1e-9 if losses else np.empty((0, 0))

    def run(trees: np.ndarray) -> Statistics:
        gradient = aligned_zeros(len(grammar.rules.weights))
        result = Statistics(np.zeros(1), gradient, np.zeros_like(emissions), np.zeros((symbols, states // 2)))
        scores = Scores.empty(longest, longest, states)
        _gather(derivations, trees, grammar.rules, emissions, frequency, scores, result)
        return result

    shards = pool.map(run, np.array_split(np.arange(len(derivations.starts) - 1), SHARDS))
    result = next(shards)
    for shard in shards:
        for running, part in zip(result, shard, strict=True):
            running += part
    return result


@kernel
def _gather(
    derivations: Derivations,
    trees: np.ndarray,
    rules: Rules,
    emissions: np.ndarray,
    frequency: np.ndarray,
    scores: Scores,
    result: Statistics,
) -> None:
    inside, outside = scores.inside, scores.outside
    one_edge_each = np.arange(len(inside) + 1).astype(np.int32)
    for tree in trees:
        start, end = derivations.starts[tree], derivations.starts[tree + 1]
        forest = Forest(derivations.symbols[start:end], one_edge_each, derivations.edges[start:end])
        scores.posterior[: end - start] = 1
        likelihood = inside_pass(forest, rules, emissions, scores)
        if not 0 < likelihood < 1e300:  # a tree of many hundred words can leave the range of doubles
            continue
        result.log_likelihood[0] += np.log(likelihood)
        outside_pass(forest, rules, scores, result.gradient)
        for item in range(1, end - start):
            symbol = forest.symbols[item]
            if forest.edges[item, 0] == WORD:
                entry = forest.edges[item, 1]
                for x in range(inside.shape[1]):
                    result.entry_counts[entry, x] += inside[item, x] * outside[item, x]
            if len(frequency):  # Petrov et al. 2006, section 2.3
                for x in range(0, rules.sizes[symbol] - 1, 2):
                    share = frequency[symbol, x] / (frequency[symbol, x] + frequency[symbol, x + 1])
                    merged = share * inside[item, x] + (1 - share) * inside[item, x + 1]
                    change = (merged - inside[item, x]) * outside[item, x]
                    change += (merged - inside[item, x + 1]) * outside[item, x + 1]
                    result.merge_loss[symbol, x // 2] -= np.log(max(1 + change, 1e-9))
