"""The fast passes against a plain list of every derivation with every assignment of states."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from relsim_core.grammar.binarise import binarise
from relsim_core.grammar.chart import XBar, coarse_forest
from relsim_core.grammar.expectation import expect
from relsim_core.grammar.forest import SAME, WORD, Scores, best_derivation, inside_pass, outside_pass
from relsim_core.grammar.lanes import padded
from relsim_core.grammar.rules import Rules
from relsim_core.grammar.training import TrainingSettings, split, x_bar
from relsim_core.grammar.treebank import read_trees

TAG, EMPTY, ROOT, X, Y = range(5)
RULES = np.array(
    [(ROOT, EMPTY, X), (ROOT, EMPTY, Y), (X, TAG, TAG), (X, X, TAG), (X, TAG, Y), (Y, EMPTY, TAG), (Y, Y, X)],
    np.int32,
)


def random_grammar(sizes, words):
    random = np.random.default_rng(0)
    rules = Rules.zeros(RULES, np.array(sizes))
    for rule in range(len(RULES)):
        rules.block(rule)[:] = random.uniform(0.05, 1, rules.block(rule).shape)
    return rules, random.uniform(0.05, 1, (words, padded(max(sizes)))).astype(np.float32)


def derivations(rules, emissions):
    """Each one's probability, and the (rule, start, split, end, states) that it uses."""
    blocks = [rules.block(rule).tolist() for rule in range(len(RULES))]

    @cache
    def of(symbol, state, start, end, unary=True):
        found = [(float(emissions[start, state]), [])] if symbol == TAG and end - start == 1 else []
        for rule in np.flatnonzero(RULES[:, 0] == symbol).tolist():
            _, left, right = RULES[rule].tolist()
            for b, c in product(range(rules.sizes[left]), range(rules.sizes[right])):
                weight = blocks[rule][state][b][c]
                for p, used in of(right, c, start, end, False) if left == EMPTY and unary else ():
                    found.append((weight * p, [(rule, start, start, end, (state, b, c)), *used]))
                for k in range(start + 1, end) if left != EMPTY else ():
                    for (p, first), (q, second) in product(of(left, b, start, k), of(right, c, k, end)):
                        found.append((weight * p * q, [(rule, start, k, end, (state, b, c)), *first, *second]))
        return found

    return of(ROOT, 0, 0, len(emissions))


def forest_of(words, threshold=0.0):
    rules, emissions = random_grammar([1] * 5, words)
    return coarse_forest(XBar.of(rules, EMPTY, ROOT), np.arange(words), np.full(words, TAG), emissions[:, 0], threshold)


def anchored_rules(forest, spans):
    """By edge: (rule, start, split, end)."""
    parents = np.repeat(np.arange(len(forest.symbols)), np.diff(forest.first_edge))
    return {
        edge: (rule, spans[parent, 0], spans[right, 0], spans[parent, 1])
        for edge, (parent, (rule, _, right)) in enumerate(zip(parents, forest.edges, strict=True))
        if rule not in (WORD, SAME)
    }


def posteriors(listed):
    total, found = sum(p for p, _ in listed), defaultdict(float)
    for p, used in listed:
        for step in used:
            found[step[:4]] += p / total
    return found


@pytest.mark.parametrize(("sizes", "words"), [([2, 1, 1, 2, 3], 4), ([17, 1, 1, 18, 1], 2), ([1] * 5, 9)])
def test_inside_outside_equals_enumeration(sizes, words):
    rules, emissions = random_grammar(sizes, words)
    listed = derivations(rules, emissions)
    total = sum(p for p, _ in listed)
    counts = Rules.zeros(RULES, rules.sizes)._replace(weights=np.zeros(len(rules.weights)))
    blocks = [counts.block(rule) for rule in range(len(RULES))]
    for p, used in listed:
        for rule, *_, states in used:
            blocks[rule][states] += p / total

    forest, spans = forest_of(words)
    scores = Scores.empty(len(forest.symbols), len(forest.edges), emissions.shape[1])
    gradient = np.zeros_like(rules.weights)
    assert inside_pass(forest, rules, emissions, scores) == pytest.approx(total, rel=1e-5)
    outside_pass(forest, rules, scores, gradient)
    np.testing.assert_allclose(gradient * rules.weights, counts.weights, rtol=1e-4)
    found = {key: scores.posterior[edge] for edge, key in anchored_rules(forest, spans).items()}
    assert found == pytest.approx(dict(posteriors(listed)), rel=1e-4)


def test_the_coarse_pass_keeps_exactly_the_likely_edges():
    every = posteriors(derivations(*random_grammar([1] * 5, 9)))
    likely = {key for key, posterior in every.items() if posterior > 0.02}
    assert 0 < len(likely) < len(every)
    assert set(anchored_rules(*forest_of(9, 0.02)).values()) == likely


def test_decoding_finds_the_greatest_product():
    forest, _ = forest_of(5)
    posterior = np.random.default_rng(1).uniform(0.1, 1, len(forest.edges)).astype(np.float32)

    def products(item):
        for edge in range(*forest.first_edge[item : item + 2]):
            rule, left, right = forest.edges[edge]
            below = [(1, 1)] if rule == WORD else product(products(left) if left else [1], products(right))
            yield from (posterior[edge] * p * q for p, q in below)

    chosen = best_derivation(forest, posterior)[:, 1]
    assert posterior[chosen].prod() == pytest.approx(max(products(len(forest.symbols) - 1)), rel=1e-5)


def test_training_statistics_equal_enumeration():
    trees = list(read_trees("(S (NP (A a)) (VP (B b) (A c))) (S (A a) (B a) (VP (B b)))"))
    binarised = binarise(trees)
    grammar = split(x_bar(trees, binarised, TrainingSettings()), 0.9, np.random.default_rng(0))
    grammar = replace(grammar, frequency=grammar.frequency * np.arange(1, 17))
    emissions, rules = grammar.lexicon.entry_emissions(), grammar.rules
    starts, all_symbols, all_edges = binarised.derivations
    log_likelihood, entry_counts, loss = 0, np.zeros(emissions.shape), np.zeros((len(rules.sizes), 8))
    for tree in range(2):
        symbols, edges = (column[starts[tree] : starts[tree + 1]] for column in (all_symbols, all_edges))
        assignments = list(product(*map(range, rules.sizes[symbols])))

        def probability(states, cut=None, own=None, edges=edges):
            """The item `cut` is in state `own` for its children, whatever its parent takes it for."""
            result = 1.0
            for item, (rule, left, right) in list(enumerate(edges))[1:]:
                state = own if item == cut else states[item]
                result *= (
                    emissions[left, state] if rule == WORD else rules.block(rule)[state, states[left], states[right]]
                )
            return float(result)

        total = sum(map(probability, assignments))
        log_likelihood += np.log(total)
        for item, symbol in list(enumerate(symbols))[1:-1]:
            shares = grammar.frequency[symbol, :2] / grammar.frequency[symbol].sum()
            merged = sum(shares[own] * probability(states, item, own) for states in assignments for own in (0, 1))
            loss[symbol, 0] -= np.log(merged / total)
            for states in assignments if edges[item, 0] == WORD else ():
                entry_counts[edges[item, 1], states[item]] += probability(states) / total

    with ThreadPoolExecutor(1) as pool:
        statistics = expect(grammar, binarised.derivations, pool, losses=True)
    assert statistics.log_likelihood[0] == pytest.approx(log_likelihood, abs=1e-5)
    np.testing.assert_allclose(statistics.entry_counts, entry_counts, atol=1e-5)
    np.testing.assert_allclose(statistics.merge_loss, loss, atol=1e-5)
    assert np.abs(loss).max() > 1e-3
