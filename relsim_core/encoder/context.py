"""What the frozen language model makes of a sentence and its two arguments."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.encoder.context_encoder import FLIPPED_PARTS, PARTS, encode
from relsim_core.encoder.context_store import FeatureStore
from relsim_core.encoder.language_model import DEFAULT_MODEL, model_id
from relsim_core.paths import cache_dir
from relsim_core.progress import Progress, silent

FEATURE_VERSION = 1
_STANDARD_SAMPLE = 2000
_BLOCK = 1024
# How much each of PARTS counts in `context_vectors`.
_VECTOR_WEIGHTS = np.array([0.15, 0.15, 0.25, 0.2, 0.15, 0.1])


def count_unencoded(examples: Sequence[Example], model: str = DEFAULT_MODEL) -> int:
    """How many distinct sentences the model has yet to read: 0 means no wait."""
    return len(_store(model).missing([example.key for example in examples]))


def encode_missing(examples: Sequence[Example], model: str = DEFAULT_MODEL, progress: Progress = silent) -> list[str]:
    """Fill the cache, saving after each batch, and return the examples' keys."""
    store, keys = _store(model), [example.key for example in examples]
    missing = store.missing(keys)
    todo = list({key: example for key, example in zip(keys, examples, strict=True) if key in missing}.values())
    if todo:
        done = 0
        progress("Reading sentences", done, len(todo))
        for rows, values in encode(todo, model):
            store.write([todo[row].key for row in rows], values)
            done += len(rows)
            progress("Reading sentences", done, len(todo))
    return keys


def context_features(
    examples: Sequence[Example], model: str = DEFAULT_MODEL, progress: Progress = silent
) -> np.ndarray:
    """Shape (examples, PARTS, the model's width), float16, from the cache or computed now."""
    return _read(_store(model), encode_missing(examples, model, progress))


@dataclass(frozen=True, eq=False)
class Standardiser:
    """A few of a transformer's dimensions dwarf the rest, and all its vectors point much the same way."""

    model: str
    mean: np.ndarray
    spread: np.ndarray

    def unit_parts(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        """Shape (examples, PARTS, width), float32: each part standardised and of length 1."""
        if not len(examples):
            return np.empty((0, *self.mean.shape), dtype=np.float32)
        return self.standardised(context_features(examples, self.model, progress))

    def standardised(self, features: np.ndarray) -> np.ndarray:
        """`unit_parts` from `context_features`."""
        parts = np.subtract(features, self.mean, dtype=np.float32)
        parts /= self.spread
        return _unit(parts)


def standardiser(reference: Sequence[Example], model: str = DEFAULT_MODEL, progress: Progress = silent) -> Standardiser:
    """Keys are hashes, so the smallest are a random sample that row order does not change."""
    by_key = {example.key: example for example in reference}
    sample = [by_key[key] for key in heapq.nsmallest(_STANDARD_SAMPLE, by_key)]
    return _standardiser(_store(model), model, tuple(encode_missing(sample, model, progress)))


def context_vectors(
    examples: Sequence[Example],
    model: str = DEFAULT_MODEL,
    progress: Progress = silent,
    reference: Sequence[Example] | Standardiser | None = None,
) -> np.ndarray:
    """Shape (examples, width), float32, of unit length: a label-free view for finding neighbours.

    Give the training examples, or their standardiser, as `reference`. Without one nothing is centred, and
    all cosines are high.
    """
    encode_missing(examples, model, progress)
    scaler = None
    if isinstance(reference, Standardiser):
        scaler = reference
    elif reference:
        scaler = standardiser(reference, model, progress)
    blocks = []
    for start in range(0, max(len(examples), 1), _BLOCK):
        some = examples[start : start + _BLOCK]
        parts = scaler.unit_parts(some) if scaler else _unit(context_features(some, model).astype(np.float32))
        blocks.append(_unit(np.einsum("epd,pd->ed", parts, _folding(parts.shape[2]))))
    return np.concatenate(blocks)


@lru_cache(maxsize=8)
def _folding(width: int) -> np.ndarray:
    """Fixed random signs, so that adding up the parts keeps each from meeting the others in a dot product."""
    signs = np.random.default_rng(0).choice([-1, 1], (len(PARTS), width))
    return (signs * np.sqrt(_VECTOR_WEIGHTS)[:, None]).astype(np.float32)


@lru_cache(maxsize=32)
def _standardiser(store: FeatureStore, model: str, keys: tuple[str, ...]) -> Standardiser:
    features = _read(store, keys).astype(np.float32)
    # Over the examples and their flipped copies, so that a flip commutes with standardising.
    own_mean, own_variance = features.mean(axis=0), features.var(axis=0)
    mean = (own_mean + own_mean[FLIPPED_PARTS]) / 2
    variance = (own_variance + own_variance[FLIPPED_PARTS]) / 2 + (own_mean - mean) ** 2
    # Variances from a handful of examples are pulled towards the typical one.
    variance += np.median(variance, axis=1, keepdims=True) * 5 / len(keys) + 1e-8
    return Standardiser(model, mean, np.sqrt(variance))


def _unit(vectors: np.ndarray) -> np.ndarray:
    vectors /= np.maximum(np.sqrt(np.einsum("...d,...d->...", vectors, vectors)), 1e-6)[..., None]
    return vectors


def _read(store: FeatureStore, keys: Sequence[str]) -> np.ndarray:
    values = store.read(keys)
    return values.reshape(len(keys), len(PARTS), values.shape[1] // len(PARTS))


def _store(model: str) -> FeatureStore:
    return FeatureStore(cache_dir("context") / f"{model_id(model)}-v{FEATURE_VERSION}.sqlite")
