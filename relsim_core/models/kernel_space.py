"""The kernel between two sets of examples."""

from collections.abc import Sequence

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.mining.context import context_features
from relsim_core.mining.language_model import DEFAULT_MODEL
from relsim_core.progress import Progress, silent

DEFAULT_RIDGE = 0.05


class ContextSpace:
    """A label-free kernel on context features, standardised on `reference`."""

    def __init__(self, reference: Sequence[Example], model: str = DEFAULT_MODEL, progress: Progress = silent):
        self.model = model
        features = context_features(reference, model, progress).astype(np.float32)
        self.mean, self.scale = features.mean(0), features.std(0) + 1e-3

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        """Shape (examples, d), float32."""
        parts = (context_features(examples, self.model, progress) - self.mean) / self.scale
        parts /= np.maximum(np.linalg.norm(parts, axis=2, keepdims=True), 1e-6) * parts.shape[1] ** 0.5
        return parts.reshape(len(examples), -1)

    def kernel(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Shape (left, right), between rows of `embed`."""
        return np.exp(2 * (left @ right.T - 1))
