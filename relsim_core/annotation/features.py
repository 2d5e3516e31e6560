"""Fixed, label-free features for the learner: the Nyström map of a kernel onto some landmark examples."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from sklearn.feature_extraction.text import TfidfVectorizer

from relsim_core.data.dataset import Example
from relsim_core.encoder.context import encode_missing
from relsim_core.models.kernel.space import ContextSpace
from relsim_core.progress import Progress, silent
from relsim_core.text.tokens import tokenize

LANDMARKS = 2_000
"""Up to this many examples, the features reproduce the kernel exactly."""
_MAX_CELLS = 60_000_000
_BLOCK = 2_000
_JITTER = 1e-3  # duplicates make the landmarks' kernel singular


def context_map(examples: Sequence[Example], model: str, progress: Progress = silent) -> np.ndarray:
    """Shape (examples, landmarks), from the `kernel` system's view of each sentence."""
    encode_missing(examples, model, progress)
    landmarks = [examples[row] for row in _landmarks(examples)]
    space = ContextSpace(landmarks, model)
    blocks = (space.embed(examples[start : start + _BLOCK]) for start in range(0, len(examples), _BLOCK))
    return _nystrom(space.kernel, space.embed(landmarks), blocks, len(examples), progress)


def word_map(examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
    """The same from words alone, with no language model."""
    vectors = TfidfVectorizer(analyzer=_terms, dtype=np.float32).fit_transform(examples)
    blocks = (vectors[start : start + _BLOCK] for start in range(0, len(examples), _BLOCK))
    return _nystrom(lambda a, b: (a @ b.T).toarray(), vectors[_landmarks(examples)], blocks, len(examples), progress)


def _landmarks(examples: Sequence[Example]) -> list[int]:
    """Keys are hashes, so the smallest are a random sample that row order does not change."""
    count = min(LANDMARKS, _MAX_CELLS // len(examples))
    return sorted(range(len(examples)), key=lambda row: examples[row].key)[:count]


def _nystrom(
    kernel: Callable[[Any, Any], np.ndarray],
    landmarks: Any,
    blocks: Iterator[Any],
    total: int,
    progress: Progress,
) -> np.ndarray:
    gram = kernel(landmarks, landmarks).astype(np.float64)
    lower = cholesky(gram + _JITTER * np.eye(len(gram)), lower=True).astype(np.float32)
    features = np.empty((total, len(gram)), dtype=np.float32)
    for start, block in zip(range(0, total, _BLOCK), blocks, strict=True):
        progress("Preparing suggestions", start, total)
        features[start : start + _BLOCK] = solve_triangular(lower, kernel(block, landmarks).T, lower=True).T
    return features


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
