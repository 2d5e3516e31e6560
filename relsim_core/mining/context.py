"""What the frozen language model makes of a sentence and its two arguments."""

from collections.abc import Sequence

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.mining.context_encoder import encode
from relsim_core.mining.context_store import FeatureStore
from relsim_core.mining.language_model import DEFAULT_MODEL, model_id
from relsim_core.progress import Progress, silent
from relsim_core.workspace import cache_dir

FEATURE_VERSION = 0
PARTS = ("modifier", "head", "between", "mask")


def _store(model: str) -> FeatureStore:
    return FeatureStore(cache_dir("context") / f"{model_id(model)}-v{FEATURE_VERSION}.sqlite")


def count_unencoded(examples: Sequence[Example], model: str = DEFAULT_MODEL) -> int:
    """How many distinct sentences the model has yet to read: 0 means no wait."""
    return len(_store(model).missing([example.key for example in examples]))


def context_features(
    examples: Sequence[Example], model: str = DEFAULT_MODEL, progress: Progress = silent
) -> np.ndarray:
    """Shape (examples, parts, width), float16."""
    store = _store(model)
    keys = [example.key for example in examples]
    missing = store.missing(keys)
    todo = list({key: e for key, e in zip(keys, examples, strict=True) if key in missing}.items())
    done = 0
    if todo:
        for rows, values in encode([example for _, example in todo], model):
            store.write([todo[row][0] for row in rows], values)
            done += len(rows)
            progress("Reading sentences", done, len(todo))
    values = store.read(keys)
    return values.reshape(len(keys), len(PARTS), values.shape[1] // len(PARTS))


def context_vectors(
    examples: Sequence[Example],
    model: str = DEFAULT_MODEL,
    progress: Progress = silent,
    reference: Sequence[Example] | None = None,
) -> np.ndarray:
    """Shape (examples, d), float32, unit length. Centred on `reference`, the training examples."""
    vectors = context_features(examples, model, progress)[:, -1].astype(np.float32)
    if reference:
        known = context_features(reference, model, progress)[:, -1].astype(np.float32)
        vectors = (vectors - known.mean(0)) / (known.std(0) + 1e-3)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
