"""Rule probabilities over latent states: splitting, merging and re-estimating them."""

from typing import NamedTuple

import numpy as np

from relsim_core.grammar.lanes import LANES, add_product, kernel, load, padded, spread, store, times, total

NEGLIGIBLE = 1e-12
"""Smaller probabilities become zero, which keeps single precision clear of slow denormal numbers."""


class Rules(NamedTuple):
    """Each rule has a block of `weights` with axes (parent state, left state, right state).

    The last axis is padded with zeros to whole lanes. A unary rule has the empty symbol on its left.
    """

    symbols: np.ndarray
    """Shape (rules, 3): parent, left and right."""
    sizes: np.ndarray
    """Shape (symbols,): how many states each has."""
    offsets: np.ndarray
    """Shape (rules + 1,): where each block starts."""
    weights: np.ndarray

    @classmethod
    def zeros(cls, symbols: np.ndarray, sizes: np.ndarray) -> "Rules":
        parent, left, right = sizes.astype(np.int64)[symbols.T]
        offsets = np.concatenate([[0], np.cumsum(parent * left * padded(right))])
        return cls(symbols, sizes.astype(np.int32), offsets, aligned_zeros(offsets[-1]))

    def block(self, rule: int) -> np.ndarray:
        """A view of one rule's weights, without the padding."""
        parent, left, right = self.sizes[self.symbols[rule]]
        return self.weights[self.offsets[rule] : self.offsets[rule + 1]].reshape(parent, left, -1)[..., :right]

    def split(self, sizes: np.ndarray, noise: float, random: np.random.Generator) -> "Rules":
        """Halve every state of the symbols that `sizes` doubles. Noise lets the halves grow apart."""
        result = Rules.zeros(self.symbols, sizes)
        for rule, (a, b, c) in enumerate((sizes // self.sizes)[self.symbols].tolist()):
            shares = 1 + noise * random.uniform(-1, 1, result.block(rule).shape)
            halves = self.block(rule).repeat(a, 0).repeat(b, 1).repeat(c, 2)
            result.block(rule)[:] = halves * shares / (b * c)
        return result

    def merge(self, target: np.ndarray, share: np.ndarray) -> "Rules":
        """State x of symbol s joins state `target[s, x]`, and makes up `share[s, x]` of it."""
        result = Rules.zeros(self.symbols, target.max(axis=1) + 1)
        _merge(self, target, share, result)
        return result


def aligned_zeros(size: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no load of lanes straddles two."""
    spare = np.zeros(size + LANES, np.float32)
    return spare[-spare.ctypes.data // spare.itemsize % LANES :][:size]


@kernel
def block_shape(rules: Rules, rule: int) -> tuple[int, int, int]:
    """Parent states, left states, and right states with their padding."""
    right = (rules.sizes[rules.symbols[rule, 2]] + LANES - 1) & -LANES
    return rules.sizes[rules.symbols[rule, 0]], rules.sizes[rules.symbols[rule, 1]], right


@kernel
def _merge(rules: Rules, target: np.ndarray, share: np.ndarray, result: Rules) -> None:
    for rule in range(len(rules.symbols)):
        parent, left, right = rules.symbols[rule]
        parents, lefts, width = block_shape(rules, rule)
        _, new_lefts, new_width = block_shape(result, rule)
        for a in range(parents):
            for b in range(lefts):
                row = rules.offsets[rule] + (a * lefts + b) * width
                new_row = result.offsets[rule] + (target[parent, a] * new_lefts + target[left, b]) * new_width
                for c in range(rules.sizes[right]):
                    result.weights[new_row + target[right, c]] += share[parent, a] * rules.weights[row + c]


@kernel
def maximise(rules: Rules, gradient: np.ndarray, frequency: np.ndarray, smoothing: float) -> None:
    """The M step, in place (Petrov et al. 2006, sections 2.1 and 2.4).

    A rule's expected count is its weight times `gradient`. Each state's expected count is added to
    `frequency`. Each state then gives up `smoothing` of its rule probabilities to its symbol's mean.
    """
    weights, zero = rules.weights, spread(np.float32(0))
    for rule in range(len(rules.symbols)):
        parents, lefts, width = block_shape(rules, rule)
        for a in range(parents):
            row, count = rules.offsets[rule] + a * lefts * width, zero
            for i in range(row, row + lefts * width, LANES):
                count = add_product(count, load(weights, i), load(gradient, i))
            frequency[rules.symbols[rule, 0], a] += total(count)
    inverse = (1 / np.maximum(frequency, NEGLIGIBLE)).astype(np.float32)
    kept = spread(np.float32(1 - smoothing))
    for rule in range(len(rules.symbols)):
        parents, lefts, width = block_shape(rules, rule)
        step, given = lefts * width, spread(np.float32(smoothing / parents))
        for column in range(rules.offsets[rule], rules.offsets[rule] + step, LANES):
            pooled = zero
            for a in range(parents):
                i = column + a * step
                counts = times(load(weights, i), load(gradient, i))
                store(weights, i, times(counts, spread(inverse[rules.symbols[rule, 0], a])))
                pooled = add_product(pooled, given, load(weights, i))
            for i in range(column, column + parents * step, step):
                store(weights, i, add_product(pooled, kept, load(weights, i)))
    for i in range(len(weights)):
        weights[i] = weights[i] if weights[i] > np.float32(NEGLIGIBLE) else np.float32(0)
