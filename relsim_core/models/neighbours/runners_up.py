"""A steadier score for tuning one neighbour on little data: let the second and third nearest answer too.

On 140 examples, the best of 726 leave-one-out scores is mostly luck. A runner-up's label is the answer that a slightly
smaller training set would have given, so the mean over the three varies less, and its best weights hold up better.
"""

from collections.abc import Callable

import numpy as np

from relsim_core.compiling import compiled
from relsim_core.mining.evidence import in_sentence
from relsim_core.mining.sentence import SentenceSource
from relsim_core.mining.struck import plain
from relsim_core.models.neighbours.space import SimilaritySpace
from relsim_core.models.neighbours.voting import LabelledCandidates

MOST_EXAMPLES = 1000
"""On more, the nearest neighbour's own score is steady enough."""
_PLACE_WEIGHTS = (4, 2, 1)


def needs_runners_up(space: SimilaritySpace, k: int) -> bool:
    """Other sources keep the published method, so that their scores compare with the published ones."""
    reads_sentences = isinstance(plain(space.source), SentenceSource) and any(map(in_sentence, space.train))
    return reads_sentences and k == 1 and len(space.train) <= MOST_EXAMPLES


def score_with_runners_up(
    labelled: LabelledCandidates, coefficients: np.ndarray, score: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray:
    """For each row of coefficients. The candidates must be three deep; `score` takes shape (queries, settings)."""
    candidates, n_labels = labelled.candidates, labelled.frequencies.shape[1]
    labels = labelled.targets[candidates.positions]
    # A neighbour is one whole number, similarity * n_labels + label, so copies take one place and row order none.
    codes = _three_highest(candidates.starts, candidates.similarities, labels, coefficients.T * n_labels)
    similarities, answers = np.divmod(codes, n_labels)
    answers = np.where(similarities > 0, answers, labelled.frequencies.argmax(axis=1)[:, None])
    return np.average([score(place.astype(np.int16)) for place in answers], axis=0, weights=_PLACE_WEIGHTS)


@compiled()
def _three_highest(starts: np.ndarray, similarities: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Shape (3, queries, settings): distinct values of `similarities @ weights + labels`, falling."""
    highest = np.zeros((3, len(starts) - 1, weights.shape[1]), np.int64)
    weights, codes = np.ascontiguousarray(weights.astype(np.int64)), np.empty(weights.shape[1], np.int64)
    for query in range(len(starts) - 1):
        first, second, third = highest[0, query], highest[1, query], highest[2, query]
        for at in range(starts[query], starts[query + 1]):
            codes.fill(labels[at])
            for channel in range(len(weights)):
                similarity = similarities[channel, at]
                for n in range(len(codes)):
                    codes[n] += weights[channel, n] * similarity
            for n in range(len(codes)):
                code = 0 if codes[n] == first[n] or codes[n] == second[n] else codes[n]
                third[n] = max(third[n], min(second[n], code))
                second[n] = max(second[n], min(first[n], code))
                first[n] = max(first[n], code)
    return highest
