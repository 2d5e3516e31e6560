"""A two-dimensional map of examples, as a system sees them."""

import numpy as np
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from relsim_core.evaluation.runs import Outcome
from relsim_core.models.base import System
from relsim_core.progress import Progress, silent

MAX_POINTS = 1500
_DIMENSIONS = 40


def project(system: System, outcome: Outcome, progress: Progress = silent) -> tuple[np.ndarray, np.ndarray]:
    """The rows shown and their places by t-SNE."""
    rows = _sample(outcome)
    vectors = system.embed([outcome.examples[row] for row in rows], progress)
    if min(vectors.shape) < 3 or not abs(vectors).sum():
        return rows, np.column_stack([np.arange(len(rows)), np.zeros(len(rows))])
    progress("Laying out the map", 0, len(rows))
    left, strengths, _ = randomized_svd(vectors, min(_DIMENSIONS, *vectors.shape), n_iter=2, random_state=0)
    layout = TSNE(perplexity=min(20, (len(rows) - 1) / 3), max_iter=400, angle=0.8, random_state=0)
    return rows, layout.fit_transform(normalize(left * strengths))


def _sample(outcome: Outcome) -> np.ndarray:
    """At most `MAX_POINTS`, seeded. Negatives rightly left alone take only a third, unless there is room for more."""
    shuffled = np.random.default_rng(0).permutation(len(outcome.gold))
    idle, telling = shuffled[outcome.idle[shuffled]], shuffled[~outcome.idle[shuffled]]
    idle = idle[: max(MAX_POINTS // 3, MAX_POINTS - len(telling))]
    return np.sort(np.concatenate([idle, telling[: MAX_POINTS - len(idle)]]))
