import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import Tree as NltkTree

from relsim_core.errors import RelSimError
from relsim_core.grammar.scoring import score_trees
from relsim_core.grammar.treebank import read_treebank, read_trees
from relsim_core.text.tokens import tokenize

RAW = """( (S (NP-SBJ-1 (PRP It))
  (VP (VBD began) (S (NP-SBJ (-NONE- *-1)) (VP=2 (VBG raining)))) (-LRB- -LRB-) (. .)) )"""
CLEAN = "(ROOT (S (NP (PRP It)) (VP (VBD began) (S (VP (VBG raining)))) (-LRB- -LRB-) (. .)))"


@pytest.mark.parametrize("text", [RAW, CLEAN, CLEAN[6:-1], f"A title\r\n\r\n{RAW}\n( (S (-NONE- *)))"])
def test_traces_and_function_tags_go(text):
    assert [tree.bracketed() for tree in read_trees(text)] == [CLEAN]


def test_words_and_tags_agree_with_nltk(shared_data):
    path = shared_data / "treebank" / "masc-dev.mrg.gz"
    lines = gzip.decompress(path.read_bytes()).decode().splitlines()
    for tree, line in zip(read_treebank(path), lines, strict=True):
        leaves = [leaf for leaf in NltkTree.fromstring(line).pos() if leaf[1] != "-NONE-"]
        assert list(zip(tree.words, tree.tags, strict=True)) == leaves


def test_a_folder_is_read_in_order(tmp_path):
    (tmp_path / "b.mrg").write_text("(S (NN second))", "utf-16")
    (tmp_path / "a.mrg.gz").write_bytes(gzip.compress(b"(S (NN first))"))
    assert [tree.words for tree in read_treebank(tmp_path)] == [("first",), ("second",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{CLEAN}\n{CLEAN[:-1]}\n{CLEAN}", "line 2: this tree lacks a closing"),
        (f"{CLEAN}\n{CLEAN})", "line 2: a closing bracket"),
        ("(S (NP the dog))", "line 1: 'the' has no tag"),
        ("Plain words.", "holds no trees"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "trees").write_text(text)
    with pytest.raises(RelSimError, match=message):
        read_treebank(tmp_path / "trees")


def test_brackets_ignore_punctuation_and_count_labels():
    gold, parsed = read_trees(
        "(S (NP (DT a) (NN b)) (, ,) (VP (VB c) (PRT (RP d)) (NP (NN e))) (. .))"
        "(S (NP (DT a) (NN b) (, ,)) (VP (VB c) (ADVP (RB d)) (ADJP (NP (NN e))) (. .)))"
    )
    scores = score_trees([gold], [parsed])
    assert (scores.precision, scores.recall, scores.exact_match) == (pytest.approx(500 / 6), 100, 0)
    assert (scores.f1, scores.tag_accuracy) == pytest.approx((1000 / 11, 600 / 7))


def test_tokens_follow_the_treebank():
    text = 'Dr. Lee’s well-known "e-mail" (U.S. only) doesn\'t cost $1,200.50, etc.'
    expected = "Dr. Lee 's well - known `` e-mail '' ( U.S. only ) does n't cost $ 1,200.50 , etc ."
    assert [token.word for token in tokenize(text)] == expected.split()


@given(st.text("ab'.,-1 é\n(n't", max_size=30), st.lists(st.integers(0, 30), max_size=4))
def test_tokens_cover_the_text_and_respect_boundaries(text, boundaries):
    tokens = tokenize(text, boundaries)
    assert "".join(text[start:end] for _, start, end in tokens) == "".join(text.split())
    assert not any(start < cut < end for _, start, end in tokens for cut in boundaries)
