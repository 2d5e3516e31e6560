"""Nakov and Kozareva's seven similarity measures: a weighting of the terms, then cosine or Dice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from relsim_core.errors import RelSimError

# Each weighting maps how many of the `size` training examples have a term to that term's weight.
Weighting = Callable[[np.ndarray, int], np.ndarray]


def _flat(having: np.ndarray, size: int) -> np.ndarray:
    return np.ones(len(having))


def _information(having: np.ndarray, size: int) -> np.ndarray:
    """-log P(term), which is also the IDF. A term unseen in training counts as seen once."""
    return np.log(size / np.maximum(having, 1))


def _smoothed_idf(having: np.ndarray, size: int) -> np.ndarray:
    return 1 + np.log((1 + size) / (1 + having))


@dataclass(frozen=True)
class Measure:
    name: str
    title: str
    weighting: Weighting
    dice: bool
    binary: bool = False


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("cosine-frequency", "cosine w/ frequency", _flat, dice=False),
        Measure("cosine-tfidf", "cosine w/ TF.IDF", _information, dice=False),
        Measure("cosine-tfidf-smoothed", "cosine w/ TF.IDF, smoothed", _smoothed_idf, dice=False),
        Measure("dice-frequency", "Dice w/ frequency", _flat, dice=True),
        Measure("dice-tfidf", "Dice w/ TF.IDF", _information, dice=True),
        Measure("dice-tfidf-smoothed", "Dice w/ TF.IDF, smoothed", _smoothed_idf, dice=True),
        # Lin's 2 I(A∩B) / (I(A) + I(B)) is Dice over sets whose members weigh -log P.
        Measure("lin", "Lin's measure", _information, dice=True, binary=True),
    )
}
DEFAULT_MEASURE = "dice-tfidf"


def measure_named(name: str) -> Measure:
    if name.lower() not in MEASURES:
        raise RelSimError(f"Unknown measure {name!r}. Choose from: {', '.join(MEASURES)}.")
    return MEASURES[name.lower()]


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    return normalize(matrix)
