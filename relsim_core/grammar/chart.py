"""The coarsest pass: exhaustive inside-outside with the X-bar grammar, which leaves a small forest.

A span has two layers of items: below its unary rule, and above it. Scores above are stored twice, by
first word and by last, so that a sum over split points is a dot product of two contiguous rows.
"""

from typing import NamedTuple

import numpy as np

from relsim_core.grammar.forest import SAME, WORD, Forest
from relsim_core.grammar.lanes import LANES, add_product, kernel, load, spread, store, total
from relsim_core.grammar.rules import Rules

DOUBLES = LANES // 2


class XBar(NamedTuple):
    """Rules sorted by their pair of children, and pairs by their left child."""

    first_pair: np.ndarray
    """Shape (symbols + 1,)."""
    right: np.ndarray
    """Shape (pairs,)."""
    first_rule: np.ndarray
    """Shape (pairs + 1,)."""
    rule: np.ndarray
    parent: np.ndarray
    probability: np.ndarray
    empty: int
    root: int

    @classmethod
    def of(cls, rules: Rules, empty: int, root: int) -> "XBar":
        order = np.lexsort(rules.symbols.T[[0, 2, 1]])
        pairs, first_rule = np.unique(rules.symbols[order, 1:], axis=0, return_index=True)
        return cls(
            np.searchsorted(pairs[:, 0], np.arange(len(rules.sizes) + 1)).astype(np.uint32),
            pairs[:, 1].astype(np.uint32),
            np.append(first_rule, len(order)).astype(np.uint32),
            order,
            rules.symbols[order, 0].astype(np.uint32),
            rules.weights[rules.offsets[order]].astype(np.float64),
            empty,
            root,
        )


class Chart(NamedTuple):
    below: np.ndarray
    """Indexed by start, end, symbol."""
    by_start: np.ndarray
    """Indexed by start, symbol, end."""
    by_end: np.ndarray
    """Indexed by end, symbol, start."""
    starts_at: np.ndarray
    """Indexed by position, symbol: whether any item does."""
    ends_at: np.ndarray


def coarse_forest(
    grammar: XBar, positions: np.ndarray, tags: np.ndarray, emissions: np.ndarray, threshold: float
) -> tuple[Forest, np.ndarray] | None:
    """The edges whose posterior passes `threshold`, and each item's (start, end); None if nothing parses.

    The three arrays have a row for each possible tag of each word.
    """
    fences, symbols = int(positions[-1]) + 2, len(grammar.first_pair) - 1
    row = -(-fences // DOUBLES) * DOUBLES
    by_start, by_end, outside_by_start, outside_by_end = np.zeros((4, fences, symbols, row))
    starts_at, ends_at = np.zeros((2, fences, symbols), np.bool_)
    chart = Chart(np.zeros((fences, fences, symbols)), by_start, by_end, starts_at, ends_at)
    chart.below[positions, positions + 1, tags] = emissions
    _inside(grammar, chart)
    likelihood = by_start[0, grammar.root, fences - 1]
    if not 1e-300 < likelihood < 1e300:
        return None
    outside_by_start[0, grammar.root, fences - 1] = 1 / likelihood
    emission_rows = np.zeros((fences, symbols), np.int64)
    emission_rows[positions, tags] = np.arange(len(tags))
    edges = _likely_edges(grammar, chart, outside_by_start, outside_by_end, emission_rows, threshold)
    keys, first_edge, edges = _number_items(edges, _key(0, fences - 1, 2, 0, fences, symbols))
    widths, starts = np.divmod(keys // (2 * symbols), fences)
    return Forest((keys % symbols).astype(np.int32), first_edge, edges), np.stack([starts, starts + widths], 1)


@kernel
def _key(start: int, end: int, layer: int, symbol: int, fences: int, symbols: int) -> int:
    """Numbers the items so that children precede parents."""
    return (((end - start) * fences + start) * 2 + layer) * symbols + symbol


@kernel
def _inside(grammar: XBar, chart: Chart) -> None:
    below, by_start, by_end, starts_at, ends_at = chart
    first_pair, rights, first_rule, _, parent, probability, empty, _ = grammar
    fences, symbols, row = by_start.shape
    above = np.empty(symbols)
    for width in range(1, fences):
        for start in range(fences - width):
            end = start + width
            here = below[start, end]
            for left in range(symbols):
                if width == 1 or not starts_at[start, left]:
                    continue
                for pair in range(first_pair[left], first_pair[left + 1]):
                    if not ends_at[end, rights[pair]]:
                        continue
                    lefts_at, rights_at = (start * symbols + left) * row, (end * symbols + rights[pair]) * row
                    products = spread(0.0)
                    for k in range((start + 1) & -DOUBLES, end, DOUBLES):
                        products = add_product(products, load(by_start, lefts_at + k), load(by_end, rights_at + k))
                    children = total(products)
                    for r in range(first_rule[pair], first_rule[pair + 1]):
                        here[parent[r]] += probability[r] * children
            for symbol in range(symbols):
                above[symbol] = here[symbol]
            for pair in range(first_pair[empty], first_pair[empty + 1]):
                if here[rights[pair]] > 0:
                    for r in range(first_rule[pair], first_rule[pair + 1]):
                        above[parent[r]] += probability[r] * here[rights[pair]]
            for symbol in range(symbols):
                if above[symbol] > 0:
                    by_start[start, symbol, end] = by_end[end, symbol, start] = above[symbol]
                    starts_at[start, symbol] = ends_at[end, symbol] = True


@kernel
def _likely_edges(
    grammar: XBar,
    chart: Chart,
    outside_by_start: np.ndarray,
    outside_by_end: np.ndarray,
    emission_rows: np.ndarray,
    threshold: float,
) -> np.ndarray:
    """The outside pass. Returns rows of parent key, rule, left key and right key."""
    below, by_start, by_end, starts_at, ends_at = chart
    first_pair, rights, first_rule, rule, parent, probability, empty, _ = grammar
    fences, symbols, row = by_start.shape
    above, outside = np.empty(symbols), np.empty(symbols)
    edges = [(0, 0, 0, 0) for _ in range(0)]
    for width in range(fences - 1, 0, -1):
        for start in range(fences - width):
            end = start + width
            here, mass = below[start, end], 0.0
            low, high = _key(start, end, 0, 0, fences, symbols), _key(start, end, 1, 0, fences, symbols)
            for symbol in range(symbols):
                above[symbol] = 0
                if starts_at[start, symbol] and ends_at[end, symbol]:
                    above[symbol] = outside_by_start[start, symbol, end] + outside_by_end[end, symbol, start]
                    mass += above[symbol] * by_start[start, symbol, end]
                outside[symbol] = above[symbol]
                if above[symbol] * here[symbol] > threshold:
                    edges.append((high + symbol, SAME, empty, low + symbol))
            if mass < threshold:
                continue
            for pair in range(first_pair[empty], first_pair[empty + 1]):
                child = np.int64(rights[pair])
                for r in range(first_rule[pair], first_rule[pair + 1]):
                    outside[child] += above[parent[r]] * probability[r]
                    if above[parent[r]] * probability[r] * here[child] > threshold:
                        edges.append((high + parent[r], rule[r], empty, low + child))
            if width == 1:
                for tag in range(empty):
                    if outside[tag] * here[tag] > threshold:
                        edges.append((low + tag, WORD, emission_rows[start, tag], empty))
                continue
            for left in range(symbols):
                if not starts_at[start, left]:
                    continue
                for pair in range(first_pair[left], first_pair[left + 1]):
                    right = np.int64(rights[pair])
                    if not ends_at[end, right]:
                        continue
                    down = 0.0
                    for r in range(first_rule[pair], first_rule[pair + 1]):
                        down += outside[parent[r]] * probability[r]
                    lefts_at, rights_at = (start * symbols + left) * row, (end * symbols + right) * row
                    products, weight = spread(0.0), spread(down)
                    for k in range((start + 1) & -DOUBLES, end, DOUBLES):
                        i, j = lefts_at + k, rights_at + k
                        lefts, others = load(by_start, i), load(by_end, j)
                        products = add_product(products, lefts, others)
                        store(outside_by_start, i, add_product(load(outside_by_start, i), weight, others))
                        store(outside_by_end, j, add_product(load(outside_by_end, j), weight, lefts))
                    if down * total(products) <= threshold:
                        continue
                    for k in range(start + 1, end):
                        children = by_start[start, left, k] * by_end[end, right, k]
                        if down * children <= threshold:
                            continue
                        left_key = _key(start, k, 1, left, fences, symbols)
                        right_key = _key(k, end, 1, right, fences, symbols)
                        for r in range(first_rule[pair], first_rule[pair + 1]):
                            if outside[parent[r]] * probability[r] * children > threshold:
                                edges.append((low + parent[r], rule[r], left_key, right_key))
    table = np.empty((len(edges), 4), np.int32)
    for i, edge in enumerate(edges):
        table[i, 0], table[i, 1], table[i, 2], table[i, 3] = edge
    return table


@kernel
def _number_items(table: np.ndarray, key_count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The keys in use, in order; then `first_edge` and `edges` as a forest has them."""
    item_of = np.zeros(key_count, np.int32)
    for parent, rule, left, right in table:
        item_of[parent] = item_of[right] = 1
        if rule != WORD:
            item_of[left] = 1
    keys = np.flatnonzero(item_of)
    for item, key in enumerate(keys):
        item_of[key] = item
    first_edge = np.zeros(len(keys) + 1, np.int32)
    for parent in table[:, 0]:
        first_edge[item_of[parent]] += 1
    for item in range(len(keys)):
        first_edge[item + 1] += first_edge[item]
    edges = np.empty((len(table), 3), np.int32)
    for parent, rule, left, right in table:
        first_edge[item_of[parent]] -= 1
        edge = edges[first_edge[item_of[parent]]]
        edge[0], edge[1], edge[2] = rule, left if rule == WORD else item_of[left], item_of[right]
    return keys, first_edge, edges
