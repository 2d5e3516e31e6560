"""Train the tagger on a treebank."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from relsim_core.compiling import compiled
from relsim_core.grammar.treebank import read_treebank
from relsim_core.progress import Progress, silent
from relsim_core.text.tags import BUCKETS, WORD, Tagger, best_path, emissions, encode, features

Tagged = Sequence[tuple[str, str]]

_EPOCHS = 10
_MARGIN = 20
_WORD_DROPOUT = 0.15
"""Hiding some words teaches the tagger to cope with those it has never seen."""
_SMALLEST_WEIGHT = 1.5
"""Smaller averaged weights are dropped: most of the file, and next to none of the accuracy."""


def read_tagged(treebank: Path) -> list[Tagged]:
    return [_join_hyphenated(list(zip(tree.words, tree.tags, strict=True))) for tree in read_treebank(treebank)]


def _join_hyphenated(sentence: Tagged) -> list[tuple[str, str]]:
    """Treebanks split some hyphenated words, but mining keeps them all whole."""
    joined: list[tuple[str, str]] = []
    open_hyphen = False
    for word, tag in sentence:
        if joined and (open_hyphen or tag == "HYPH"):
            joined[-1] = (joined[-1][0] + word, tag if tag.startswith(("NN", "CD")) else "JJ")
        else:
            joined.append((word, tag))
        open_hyphen = tag == "HYPH"
    return joined


@compiled()
def _learn(attributes: np.ndarray, gold: np.ndarray, step: int, weights: np.ndarray, stamped: np.ndarray) -> None:
    """One perceptron update. The transitions follow the feature rows in `weights`."""
    rows = features(attributes)
    scores = emissions(rows, weights)
    for i in range(len(gold)):
        scores[i, gold[i]] -= _MARGIN
    guess = best_path(scores, weights[BUCKETS:])
    for path, sign in ((gold, 1), (guess, -1)):
        for i in range(len(gold)):
            if gold[i] != guess[i]:
                for row in rows[i]:
                    weights[row, path[i]] += sign
                    stamped[row, path[i]] += sign * step
            transition = BUCKETS + path[i - 1] if i else len(weights) - 1
            weights[transition, path[i]] += sign
            stamped[transition, path[i]] += sign * step


def train_tagger(sentences: Sequence[Tagged], progress: Progress = silent) -> Tagger:
    """The same sentences always give the same tagger."""
    attributes, bounds = encode([[word for word, _ in sentence] for sentence in sentences])
    tags, gold = np.unique([tag for sentence in sentences for _, tag in sentence], return_inverse=True)
    weights = np.zeros((BUCKETS + len(tags) + 1, len(tags)), np.int32)
    stamped = np.zeros(weights.shape, np.int64)
    random, step = np.random.default_rng(0), 0
    for epoch in range(_EPOCHS):
        progress("Training the tagger", epoch, _EPOCHS)
        seen = attributes.copy()
        seen[random.random(len(seen)) < _WORD_DROPOUT, WORD] = 1
        for index in random.permutation(len(sentences)):
            span = slice(bounds[index], bounds[index + 1])
            step += 1
            _learn(seen[span], gold[span], step, weights, stamped)
    averaged = weights - stamped / step
    averaged[:BUCKETS][np.abs(averaged[:BUCKETS]) < _SMALLEST_WEIGHT] = 0
    scaled = np.rint(averaged * min(2, 127 / max(1, np.abs(averaged[:BUCKETS]).max())))
    return Tagger(tags.tolist(), scaled[:BUCKETS].astype(np.int8), scaled[BUCKETS:].astype(np.int32))


def tagging_accuracy(tagger: Tagger, sentences: Sequence[Tagged]) -> float:
    """The percentage of tokens that get the treebank's tag."""
    guesses = tagger.tag([[word for word, _ in sentence] for sentence in sentences])
    gold = [tag for sentence in sentences for _, tag in sentence]
    return 100 * float(np.mean(np.array(gold) == np.concatenate(guesses)))
