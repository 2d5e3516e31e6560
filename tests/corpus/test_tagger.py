from itertools import product

import numpy as np

from relsim_core.mining.corpus.tagger_training import read_tagged, tagging_accuracy
from relsim_core.text.tags import Tagger, best_path, shipped_tagger
from tests.running import command


def test_the_shipped_tagger_on_held_out_documents(shared_data):
    assert tagging_accuracy(shipped_tagger(), read_tagged(shared_data / "treebank" / "masc-dev.mrg.gz")) > 96


def test_viterbi_finds_the_best_of_all_paths():
    random = np.random.default_rng(0)
    for length in [0, 1, 2, 3, 4] * 4:
        scores = random.integers(-50, 50, (length, 3), dtype=np.int32)
        transitions = random.integers(-50, 50, (4, 3), dtype=np.int32)
        totals = {
            path: sum(scores[i, tag] + transitions[path[i - 1] if i else -1, tag] for i, tag in enumerate(path))
            for path in product(range(3), repeat=length)
        }
        assert totals[tuple(best_path(scores, transitions))] == max(totals.values())


def test_the_command_trains_a_tagger(tmp_path):
    trees = tmp_path / "trees.mrg"
    trees.write_text(
        "(S (NP (NNS Bees)) (VP (VBP make) (NP (NN honey))))\n"
        "(S (NP (DT The) (NN make)) (VP (VBZ is) (ADJP (RB well) (HYPH -) (VBN known))))\n" * 5
    )
    printed = command("tagger", trees, "--dev", trees, "--out", tmp_path / "tagger.npz")
    assert "100.00" in printed
    tagger = Tagger.load(tmp_path / "tagger.npz")
    assert tagger.tag([["The", "make", "is", "well-known"], []]) == [["DT", "NN", "VBZ", "JJ"], []]
