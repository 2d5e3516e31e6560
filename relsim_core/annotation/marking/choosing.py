"""Which sentences would teach the model most."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from relsim_core.extraction.records import Sentence

# Words of two letters or more; failing any, the whole text, so that the vocabulary is never empty.
_WORD = r"\w\w+|^(?![\s\S]*\w\w)[\s\S]+"


def most_useful(pool: Sequence[Sentence], finished: Sequence[str], count: int) -> list[int]:
    """Positions in the pool: each time, the sentence that stands in for the most doubt that is not yet covered.

    A sentence is covered as far as it resembles one that is finished or chosen, by the cosine of their words. Choosing
    `s` gains `sum(doubt(x) * max(0, cosine(s, x) - covered(x)) for x in pool)`, so a near copy gains next to nothing,
    and a typical sentence more than an odd one.
    """
    if not pool:
        return []
    weighting = TfidfVectorizer(token_pattern=_WORD, sublinear_tf=True, dtype=np.float32)
    vectors = weighting.fit_transform([*(sentence.text for sentence in pool), *finished])
    cosines = (vectors @ vectors[: len(pool)].T).toarray()
    cosines, covered = cosines[: len(pool)], cosines[len(pool) :].max(axis=0, initial=0)
    doubts = np.array([sentence.doubt for sentence in pool], np.float32)
    chosen: list[int] = []
    while len(chosen) < min(count, len(pool)):
        gains = np.maximum(cosines - covered, 0) @ doubts
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, cosines[chosen[-1]])
    return chosen
