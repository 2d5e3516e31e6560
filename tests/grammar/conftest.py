import random

import pytest

from relsim_core.grammar.training import TrainingSettings, train
from relsim_core.grammar.treebank import read_trees


@pytest.fixture(scope="session")
def toy_treebank():
    """Text in which verbs have valency, which the tags alone do not show."""
    choose = random.Random(0).choice

    def noun_phrase(pronouns):
        return choose(
            [
                f"(NP (PRP {choose(pronouns)}))",
                f"(NP (DT the) (NN {choose(['dog', 'cat', 'bird'])}))",
                f"(NP (DT a) (JJ {choose(['big', 'old'])}) (NN {choose(['dog', 'fish'])}))",
            ]
        )

    def sentence():
        verb_phrase = choose(
            [
                f"(VP (VBD {choose(['slept', 'left'])}))",
                f"(VP (VBD {choose(['saw', 'liked'])}) {noun_phrase(['him', 'them'])})",
                "(VP (VBD kept) (S (VP (VBG running))))",
            ]
        )
        return f"( (S {noun_phrase(['he', 'they'])} {verb_phrase} (. .)))"

    return "\n".join(sentence() for _ in range(200))


@pytest.fixture(scope="session")
def toy_trees(toy_treebank):
    return list(read_trees(toy_treebank))


@pytest.fixture(scope="session")
def toy_grammar(toy_trees):
    return train(toy_trees, 2, TrainingSettings())
