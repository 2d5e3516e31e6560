"""Word states in a few hundred dimensions: standardised, then projected on their principal axes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from relsim_core.encoder.one_pass import Reading

DIMENSIONS = 256
_SAMPLE_WORDS = 15_000


@dataclass(frozen=True, eq=False)
class WordSpace:
    mean: np.ndarray
    """Shape (bands, width)."""
    axes: np.ndarray
    """Shape (bands, width, dimensions)."""

    @classmethod
    def fit(cls, readings: Iterable[Reading]) -> "WordSpace":
        """On the first readings, so give them in a random order. No label is read."""
        sample, size = [], 0
        for reading in readings:
            sample.append(reading.states)
            size += len(reading.states)
            if size >= _SAMPLE_WORDS:
                break
        states = np.concatenate(sample, dtype=np.float32).transpose(1, 0, 2)
        mean = states.mean(axis=1)
        return cls(mean, np.stack([_axes(band) for band in states - mean[:, None]]))

    def project(self, reading: Reading) -> np.ndarray:
        """Shape (bands, words, dimensions), float32, with a variance of about 1."""
        return (reading.states.transpose(1, 0, 2) - self.mean[:, None]) @ self.axes


def _axes(centred: np.ndarray) -> np.ndarray:
    # A few of a transformer's dimensions dwarf the rest.
    spread = centred.std(axis=0) + 1e-4
    standard = centred / spread
    variances, axes = eigh(standard.T @ standard / len(standard), driver="evd")
    scale = np.sqrt(variances[-DIMENSIONS:].mean() + 1e-6)
    return (axes[:, -DIMENSIONS:] / scale / spread[:, None]).astype(np.float32)
