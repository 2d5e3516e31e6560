"""The learner's regression before any label: a kernel, approximated through some landmark examples."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.utils.extmath import safe_sparse_dot

from relsim_core.data.dataset import Example
from relsim_core.encoder.context import context_features, encode_missing, standardiser
from relsim_core.mining.masked import MaskedSource
from relsim_core.models.kernel.fit import all_rows
from relsim_core.models.kernel.ridge import LowRankRidge
from relsim_core.models.kernel.settings import Settings
from relsim_core.models.kernel.space import KernelSpace, MinedSpace
from relsim_core.progress import Progress, silent
from relsim_core.text.tokens import tokenize

LANDMARKS = 2_000
"""Up to this many examples, the kernel is exact."""
_MAX_CELLS = 60_000_000
_SETTINGS = Settings()


def context_map(examples: Sequence[Example], model: str, progress: Progress = silent) -> LowRankRidge:
    """On the `kernel` system's view of each sentence, under its starting settings."""
    encode_missing(examples, model, progress)
    landmarks = [examples[row] for row in _landmarks(examples)]
    features, scale = context_features(landmarks, model), standardiser(landmarks, model)
    space = KernelSpace(landmarks, features, scale, _SETTINGS, MinedSpace(MaskedSource(), {}))
    (rows,) = all_rows(examples, space.rows, progress)
    return LowRankRidge.empty(space.gram()[0], rows, _SETTINGS.ridge)


def word_map(examples: Sequence[Example], progress: Progress = silent) -> LowRankRidge:
    """On words alone, with no language model."""
    vectors = TfidfVectorizer(analyzer=_terms, dtype=np.float32).fit_transform(examples)
    landmarks = _landmarks(examples)
    progress("Comparing examples", 0, 1)
    rows = safe_sparse_dot(vectors, vectors[landmarks].T, dense_output=True)
    return LowRankRidge.empty(rows[landmarks], rows, _SETTINGS.ridge)


def _landmarks(examples: Sequence[Example]) -> list[int]:
    """Keys are hashes, so the smallest are a random sample that row order does not change."""
    count = min(LANDMARKS, _MAX_CELLS // len(examples))
    return sorted(range(len(examples)), key=lambda row: examples[row].key)[:count]


def _terms(example: Example) -> list[str]:
    (start, first_end), (second_start, end) = sorted([example.modifier_span, example.head_span])
    parts = (example.text[:start], example.text[first_end:second_start], example.text[end:])
    before, between, after = ([token.word.lower() for token in tokenize(part)] for part in parts)
    order = "<" if example.modifier_span < example.head_span else ">"
    content = ["^", *(word for word in between if word not in ("a", "an", "the")), "$"]
    modifier, head = example.pair
    return [
        *(f"{order} {word[:5]}" for word in content[1:-1]),
        *(f"{order} {a[:5]} {b[:5]}" for a, b in pairwise(content)),
        *(f"before {word}" for word in before[-1:]),
        *(f"after {word}" for word in after[:1]),
        *(f"modifier {modifier}", f"modifier -{modifier[-3:]}", f"head {head}", f"head -{head[-3:]}"),
    ]
