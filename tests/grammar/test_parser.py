import json

import pytest
from nltk import Tree as NltkTree

from relsim_core.errors import RelSimError
from relsim_core.grammar import parses
from relsim_core.grammar.parser import LONGEST, Parser
from relsim_core.grammar.parses import example_tokens, load_parser, parse_sentences
from relsim_core.grammar.scoring import score_trees
from relsim_core.grammar.treebank import read_treebank
from relsim_core.workspace.loading import load_dataset
from tests.running import command


def test_parsing_undoes_binarisation_and_unary_chains(toy_trees, toy_grammar):
    parsed = Parser(toy_grammar).parse_all([tree.words for tree in toy_trees], jobs=3)
    assert [tree.bracketed() for tree in parsed] == [tree.bracketed() for tree in toy_trees]


def test_an_ungrammatical_sentence_still_gets_tags(toy_grammar):
    tree = Parser(toy_grammar).parse(["the", "dog"])
    assert (tree.tags, len(tree.clusters), tree.phrases) == (("DT", "NN"), 2, ())


def test_unknown_words_are_tagged_by_their_spelling():
    tree = load_parser().parse("The snorgles blickered 1743 wugs quaxily past Zorblatt .".split())  # noqa: SIM905
    assert " ".join(tree.tags) == "DT NNS VBD CD NNS RB IN NNP ."


def test_the_shipped_clusters_tell_subjects_from_objects():
    he, _, him, _ = load_parser().parse(["he", "saw", "him", "."]).cluster_names
    assert he != him and he.startswith("PRP-") and him.startswith("PRP-")


def test_a_sentence_too_long_to_parse_is_parsed_in_pieces():
    words = ["The", "dog", "barked", "loudly", "."] * LONGEST
    tree = load_parser().parse(words)
    assert tree.tags == ("DT", "NN", "VBD", "RB", ".") * LONGEST
    assert NltkTree.fromstring(tree.bracketed(clusters=True)).leaves() == words


@pytest.mark.parametrize("words", [["("], ["日本語", "🙂", ")"], [","] * 60, ["x" * 5000], []])
def test_odd_input_gives_a_well_formed_tree(words):
    tree = load_parser().parse(words)
    assert len(NltkTree.fromstring(tree.bracketed()).leaves()) == len(tree.clusters) == len(words)


def test_the_shipped_grammar_parses_unseen_trees_well(shared_data):
    gold = read_treebank(shared_data / "treebank" / "masc-dev.mrg.gz")[::5]
    scores = score_trees(gold, parse_sentences([tree.words for tree in gold]))
    assert scores.f1 > 82.5 and scores.tag_accuracy > 96, scores


def test_parses_are_cached_for_each_grammar(toy_grammar, tmp_path, monkeypatch):
    toy_grammar.save(tmp_path / "toy.npz")
    sentences = [["Cats", "nap", "."], ["Rain"], ["Cats", "nap", "."]]
    first = parse_sentences(sentences)
    assert parse_sentences(sentences, grammar=tmp_path / "toy.npz") != first
    monkeypatch.setattr(parses, "load_parser", None)
    assert parse_sentences(sentences) == first


def test_the_shipped_parses_are_the_shipped_grammars(monkeypatch):
    sentences = [[token.word for token in example_tokens(e)] for e in load_dataset("sample").examples[::7]]
    fresh = list(load_parser().parse_all(sentences))
    monkeypatch.setattr(parses, "load_parser", None)
    same = [a == b for a, b in zip(parse_sentences(sentences), fresh, strict=True)]
    assert sum(same) >= len(same) - 1  # another processor may round a near tie the other way


def test_train_parse_and_evaluate_commands(toy_treebank, tmp_path):
    trees, grammar, text = tmp_path / "toy.mrg", tmp_path / "toy.npz", tmp_path / "text.txt"
    trees.write_text(toy_treebank)
    text.write_text("they saw him.\n\nthe cat left.\n")
    command("grammar", "train", trees, "--out", grammar, "--cycles", 1)
    assert command("grammar", "parse", text, "--grammar", grammar).splitlines() == [
        "(ROOT (S (NP (PRP they)) (VP (VBD saw) (NP (PRP him))) (. .)))",
        "",
        "(ROOT (S (NP (DT the) (NN cat)) (VP (VBD left)) (. .)))",
    ]
    assert json.loads(command("grammar", "evaluate", trees, "--grammar", grammar, "--json"))["f1"] == 100
    with pytest.raises(RelSimError, match="--replace"):
        command("grammar", "train", trees, "--out", grammar)
