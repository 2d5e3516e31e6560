"""Inside-outside over a packed forest of labelled spans, each with a vector of latent states.

Training and parsing share it: a treebank tree is a forest in which every item has one edge.
"""

from typing import NamedTuple

import numpy as np

from relsim_core.grammar.lanes import LANES, add_product, kernel, load, spread, store, times, total
from relsim_core.grammar.rules import NEGLIGIBLE, Rules, block_shape

WORD = -1
"""In place of a rule: the item is a tag, and the edge's left is a row of the emissions."""
SAME = -2
"""In place of a rule: no unary rule applies, so the item is the edge's right child itself."""


class Forest(NamedTuple):
    """Item 0 is the empty left child of unary rules. Children precede parents, and the root is last."""

    symbols: np.ndarray
    """Shape (items,)."""
    first_edge: np.ndarray
    """Shape (items + 1,): each item's run of `edges`."""
    edges: np.ndarray
    """Shape (edges, 3): rule, left item and right item."""


class Scores(NamedTuple):
    """An item's inside probabilities are `inside * scale`, and its states' posteriors `inside * outside`."""

    inside: np.ndarray
    """Shape (items, states); a row sums to 1, or to 0 where the item cannot be derived."""
    scale: np.ndarray
    outside: np.ndarray
    posterior: np.ndarray
    """Shape (edges,). Edges at zero are pruned: both passes leave them out."""

    @classmethod
    def empty(cls, items: int, edges: int, states: int) -> "Scores":
        inside, outside = np.empty((2, items, states), np.float32)
        return cls(inside, np.empty(items), outside, np.ones(edges, np.float32))


@kernel
def inside_pass(forest: Forest, rules: Rules, emissions: np.ndarray, scores: Scores) -> float:
    """Fill in `inside` and `scale`, and return the root's inside probability."""
    inside, scale, weights, edges = scores.inside, scores.scale, rules.weights, forest.edges
    states, zero = inside.shape[1], spread(np.float32(0))
    sums = np.empty(states)
    inside[0] = 0
    inside[0, 0] = scale[0] = 1
    for item in range(1, len(forest.symbols)):
        size = rules.sizes[forest.symbols[item]]
        sums[:] = 0
        for edge in range(forest.first_edge[item], forest.first_edge[item + 1]):
            rule, left, right = edges[edge, 0], edges[edge, 1], edges[edge, 2]
            if scores.posterior[edge] == 0:
                continue
            if rule == WORD:
                for a in range(size):
                    sums[a] += emissions[left, a]
            elif rule == SAME:
                for a in range(size):
                    sums[a] += scale[right] * inside[right, a]
            elif scale[left] > 0 and scale[right] > 0:
                children = scale[left] * scale[right]
                _, lefts, width = block_shape(rules, rule)
                for c in range(0, width, LANES):
                    right_inside = load(inside, right * states + c)
                    at = rules.offsets[rule] + c
                    for a in range(size):
                        row = zero
                        for b in range(lefts):
                            row = add_product(row, spread(inside[left, b]), load(weights, at))
                            at += width
                        sums[a] += children * total(times(row, right_inside))
        scale[item] = sums.sum()
        inverse = 1 / scale[item] if scale[item] > 1e-300 else 0.0
        for a in range(states):
            share = sums[a] * inverse
            inside[item, a] = share if share > NEGLIGIBLE else 0.0
    return scale[len(forest.symbols) - 1]


@kernel
def outside_pass(forest: Forest, rules: Rules, scores: Scores, gradient: np.ndarray) -> None:
    """Fill in `outside` and `posterior`. Add d log-likelihood / d weight to `gradient`, unless empty."""
    inside, scale, outside, posterior = scores
    weights, edges = rules.weights, forest.edges
    states, zero, root = inside.shape[1], spread(np.float32(0)), len(forest.symbols) - 1
    outside[: root + 1] = 0
    outside[root, 0] = 1
    likely = np.empty(states, np.int64)
    for item in range(root, 0, -1):
        count, mass = 0, np.float32(0)
        for a in range(rules.sizes[forest.symbols[item]]):
            likely[count] = a
            count += inside[item, a] * outside[item, a] > NEGLIGIBLE
            mass += inside[item, a] * outside[item, a]
        for edge in range(forest.first_edge[item], forest.first_edge[item + 1]):
            rule, left, right = edges[edge, 0], edges[edge, 1], edges[edge, 2]
            if posterior[edge] == 0 or count == 0:
                posterior[edge] = 0
                continue
            if rule == WORD:
                posterior[edge] = mass
                continue
            factor = np.float32(scale[left] * scale[right] / scale[item])
            found = zero
            if rule == SAME:
                for c in range(0, states, LANES):
                    down, at = times(spread(factor), load(outside, item * states + c)), right * states + c
                    store(outside, at, add_product(load(outside, at), down, spread(np.float32(1))))
                    found = add_product(found, down, load(inside, at))
            elif factor > 0:
                _, lefts, width = block_shape(rules, rule)
                for c in range(0, width, LANES):
                    right_inside = times(spread(factor), load(inside, right * states + c))
                    down = zero
                    for b in range(lefts):
                        if inside[left, b] == 0:
                            continue
                        row, both = zero, times(spread(inside[left, b]), right_inside)
                        for k in range(count):
                            above = spread(outside[item, likely[k]])
                            at = rules.offsets[rule] + (likely[k] * lefts + b) * width + c
                            row = add_product(row, above, load(weights, at))
                            if len(gradient):
                                store(gradient, at, add_product(load(gradient, at), above, both))
                        outside[left, b] += total(times(row, right_inside))
                        down = add_product(down, spread(inside[left, b]), row)
                    at = right * states + c
                    store(outside, at, add_product(load(outside, at), spread(factor), down))
                    found = add_product(found, down, right_inside)
            posterior[edge] = total(found)


@kernel
def best_derivation(forest: Forest, posterior: np.ndarray) -> np.ndarray:
    """Max-rule-product decoding (Petrov & Klein 2007, figure 3).

    Returns rows of (item, edge), each parent before its children and right children before left.
    """
    items = len(forest.symbols)
    best, chosen = np.full(items, -1e30), np.zeros(items, np.int64)
    best[0] = 0
    for item in range(1, items):
        for edge in range(forest.first_edge[item], forest.first_edge[item + 1]):
            rule, left, right = forest.edges[edge]
            if posterior[edge] > 0:
                score = np.log(posterior[edge]) + (0.0 if rule == WORD else best[left] + best[right])
                if score > best[item]:
                    best[item], chosen[item] = score, edge
    steps, count = np.empty((items, 2), np.int64), 0
    waiting = [items - 1] if best[items - 1] > -1e29 else [0]
    while waiting:
        item = waiting.pop()
        if item:
            steps[count, 0], steps[count, 1] = item, chosen[item]
            count += 1
            if forest.edges[chosen[item], 0] != WORD:
                waiting.append(forest.edges[chosen[item], 1])
                waiting.append(forest.edges[chosen[item], 2])
    return steps[:count]
