"""Score the whole weight grid, and choose among its best points."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from relsim_core.data.metric import Counts, Metric
from relsim_core.models.neighbours.voting import count_answers
from relsim_core.models.neighbours.weights import Setting, Weights, grid, grid_coefficients
from relsim_core.progress import Progress, silent

TUNED_KS = (1, 3, 5, 9, 15)
_PLATEAU_RADIUS = 0.15
_DIGITS = 9


def score_choices(chosen: np.ndarray, labels: Sequence[str], gold: np.ndarray, metric: Metric) -> np.ndarray:
    """The metric for each column of `chosen`. Both arrays hold indices into `labels`."""
    wrong, right = count_answers(chosen, gold, len(labels))
    return metric.from_counts(Counts(tuple(labels), right, right + wrong, np.bincount(gold, minlength=len(labels))))


def best_weights(scores: np.ndarray, allowed: Callable[[Weights], bool] | None = None) -> Weights:
    """The grid point with the highest score.

    Of several, the one whose surroundings score highest wins: the middle of a plateau is likelier to hold
    on new data than a spike. If that ties too, the one that spreads its weight most evenly over the channels.
    """
    points = np.array([i for i, weights in enumerate(grid()) if allowed is None or allowed(weights)])
    shares = grid_coefficients()[points] / grid_coefficients()[0].sum()
    scores = scores[points].round(_DIGITS)
    tied = np.flatnonzero(scores == scores.max())
    nearness = np.exp(-((shares[tied, None] - shares) ** 2).sum(axis=2) / (2 * _PLATEAU_RADIUS**2))
    surroundings = (nearness @ scores / nearness.sum(axis=1)).round(_DIGITS)
    unevenness = (shares[tied] ** 2).sum(axis=1).round(_DIGITS)
    return grid()[points[tied[np.lexsort((unevenness, -surroundings))[0]]]]


def tuned_setting(
    start: Setting, vote_too: bool, grid_scores: Callable[[Setting], np.ndarray], progress: Progress = silent
) -> Setting:
    """`vote_too` tries the grid under each k and way of voting. Ties go to the smaller k, then to the plain vote."""
    if not vote_too:
        return replace(start, weights=best_weights(grid_scores(start)))
    # One neighbour's vote is the same either way.
    ways = [(k, weighted) for k in TUNED_KS for weighted in (False, True) if k > 1 or not weighted]
    votes = [replace(start, k=k, weighted=weighted) for k, weighted in ways]
    grids = []
    for done, setting in enumerate(votes):
        progress("Trying each k and way of voting", done, len(votes))
        grids.append(grid_scores(setting))
    best = int(np.max(grids, axis=1).round(_DIGITS).argmax())
    return replace(votes[best], weights=best_weights(grids[best]))
