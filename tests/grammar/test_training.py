from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from relsim_core.errors import RelSimError
from relsim_core.grammar import grammar as grammar_module
from relsim_core.grammar.binarise import binarise
from relsim_core.grammar.grammar import Grammar
from relsim_core.grammar.parser import Parser
from relsim_core.grammar.training import TrainingSettings, em_step, split, train, x_bar
from relsim_core.grammar.treebank import read_treebank, read_trees


def test_likelihood_never_falls_in_plain_em(shared_data):
    trees = read_treebank(shared_data / "treebank" / "masc-dev.mrg.gz")[:200]
    binarised, random = binarise(trees), np.random.default_rng(0)
    grammar = x_bar(trees, binarised, TrainingSettings(word_smoothing=0, word_tying=0))
    with ThreadPoolExecutor(1) as pool:
        for _ in range(2):
            grammar, history = split(grammar, 0.1, random), []
            for _ in range(25):
                grammar, log_likelihood = em_step(grammar, binarised.derivations, 0, pool)
                history.append(log_likelihood)
            # The noise of a split leaves the first grammar unnormalised.
            assert (np.diff(history[1:]) > 0).all()
            assert history[-1] > history[1] + 500


def test_each_state_has_a_distribution_over_its_rules(toy_grammar):
    rules, totals = toy_grammar.rules, np.zeros(toy_grammar.frequency.shape)
    for rule, parent in enumerate(rules.symbols[:, 0]):
        totals[parent, : rules.sizes[parent]] += rules.block(rule).sum(axis=(1, 2))
    phrases = slice(toy_grammar.inventory.root, None)
    np.testing.assert_allclose(totals[phrases], toy_grammar.in_use[phrases], atol=0.04)


def test_half_of_the_splits_are_merged(toy_trees):
    sizes = train(toy_trees, 1).rules.sizes
    splits = len(sizes) - 2
    assert (sizes == 2).sum() == splits - splits // 2


def test_projecting_onto_one_state_gives_back_the_treebank_grammar(toy_trees, toy_grammar):
    target = toy_grammar.ancestors[0]
    projected = toy_grammar.rules.merge(target, toy_grammar.projection(target)[1])
    np.testing.assert_allclose(projected.weights, train(toy_trees, 0).rules.weights, atol=0.04)


def test_clusters_recover_valency(toy_grammar):
    parser = Parser(toy_grammar)
    saw, liked = (parser.parse(["he", verb, "him", "."]).cluster_names[1] for verb in ("saw", "liked"))
    slept, left = (parser.parse(["he", verb, "."]).cluster_names[1] for verb in ("slept", "left"))
    assert not {saw, liked} & {slept, left}


def test_the_seed_decides_the_grammar_whatever_the_cores(toy_trees):
    one, two, other = (
        train(toy_trees, 1, TrainingSettings(seed), jobs=jobs) for seed, jobs in ((0, 1), (0, 3), (1, 1))
    )
    assert np.array_equal(one.rules.weights, two.rules.weights)
    assert not np.array_equal(one.rules.weights, other.rules.weights)


def test_training_resumes_from_its_checkpoint(toy_trees, toy_grammar, tmp_path):
    train(toy_trees, 1, checkpoints=tmp_path)
    stages = set()
    resumed = train(toy_trees, 2, checkpoints=tmp_path, progress=lambda stage, *_: stages.add(stage))
    assert "Cycle 2 of 2" in stages and "Cycle 1 of 2" not in stages
    assert np.array_equal(resumed.rules.weights, toy_grammar.rules.weights)
    train(toy_trees[1:], 2, checkpoints=tmp_path, progress=lambda stage, *_: stages.add(stage))
    assert "Cycle 1 of 2" in stages


def test_one_tiny_tree_is_a_treebank():
    trees = list(read_trees("(S (NN rain))"))
    assert Parser(train(trees, 2)).parse(["snow"]).bracketed() == "(ROOT (S (NN snow)))"


def test_newer_and_damaged_files_are_refused(toy_grammar, tmp_path, monkeypatch):
    path = tmp_path / "grammar.npz"
    with monkeypatch.context() as patch:
        patch.setattr(grammar_module, "FORMAT_VERSION", 99)
        toy_grammar.save(path)
    with pytest.raises(RelSimError, match="newer RelSim"):
        Grammar.load(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(RelSimError, match="not a whole grammar"):
        Grammar.load(path)
