"""A two-dimensional map of examples, as a system sees them."""

from collections.abc import Sequence

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.models.base import System
from relsim_core.progress import Progress, silent

MAX_POINTS = 1500
_DIMENSIONS = 40


def project(system: System, examples: Sequence[Example], progress: Progress = silent) -> tuple[np.ndarray, np.ndarray]:
    """The rows shown, a seeded sample if there are over `MAX_POINTS`, and their places by t-SNE."""
    from sklearn.manifold import TSNE
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    rows = np.sort(np.random.default_rng(0).permutation(len(examples))[:MAX_POINTS])
    vectors = system.embed([examples[row] for row in rows], progress)
    if min(vectors.shape) < 3 or not abs(vectors).sum():
        return rows, np.column_stack([np.arange(len(rows)), np.zeros(len(rows))])
    progress("Laying out the map", 0, len(rows))
    left, strengths, _ = randomized_svd(vectors, min(_DIMENSIONS, *vectors.shape), n_iter=2, random_state=0)
    layout = TSNE(perplexity=min(20, (len(rows) - 1) / 3), max_iter=400, angle=0.8, random_state=0)
    return rows, layout.fit_transform(normalize(left * strengths))
