"""Intervals and tests. Each takes one `Scored` a task, and treats the mean over the tasks."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse, special  # scipy.stats would add half a second to every start

from relsim_core.data.metric import Counts
from relsim_core.evaluation.scorers import Scored

ALPHA = 0.05
_RESAMPLES = 2000


@dataclass(frozen=True)
class Comparison:
    """The second system against the first, on the same examples."""

    difference: float
    interval: tuple[float, float]
    fixed: int
    broken: int
    mcnemar_p: float
    chi_squared_p: float
    p: float
    """For the task's own metric: McNemar's for accuracy, and the paired bootstrap's for an F1."""

    test: str
    """The name of that test."""

    @property
    def significant(self) -> bool:
        return self.p < ALPHA


def mean_score(tasks: Sequence[Scored]) -> float:
    return float(np.mean([task.score for task in tasks]))


def interval(tasks: Sequence[Scored]) -> tuple[float, float]:
    """A 95% interval: Wilson's for one task's accuracy, else the bootstrap's over each task's examples."""
    if len(tasks) == 1 and tasks[0].metric.name == "accuracy":
        return wilson(int(tasks[0].correct.sum()), len(tasks[0].gold))
    return _middle(_resampled([tasks])[0])


def wilson(right: int, total: int) -> tuple[float, float]:
    z = float(special.ndtri(1 - ALPHA / 2))
    centre, reach = right + z**2 / 2, z * math.sqrt(right * (total - right) / total + z**2 / 4)
    return max(0.0, 100 * (centre - reach) / (total + z**2)), min(100.0, 100 * (centre + reach) / (total + z**2))


def mcnemar(fixed: int, broken: int) -> float:
    """The exact two-sided p-value."""
    return min(1.0, 2 * float(special.bdtr(min(fixed, broken), fixed + broken, 0.5)))


def chi_squared(right_first: int, right_second: int, total: int) -> float:
    """Paper A's test: Pearson's, on right and wrong answers by system. It ignores that the examples are paired."""
    right = right_first + right_second
    if right_first == right_second:
        return 1.0
    return float(special.chdtrc(1, 2 * total * (right_first - right_second) ** 2 / (right * (2 * total - right))))


def compare(first: Sequence[Scored], second: Sequence[Scored]) -> Comparison:
    before, after = (np.concatenate([task.correct for task in tasks]) for tasks in (first, second))
    fixed, broken = int((after & ~before).sum()), int((before & ~after).sum())
    resampled = _resampled([first, second])
    differences = resampled[1] - resampled[0]
    against = min(int((differences <= 1e-9).sum()), int((differences >= -1e-9).sum()))
    mcnemar_p, by_accuracy = mcnemar(fixed, broken), first[0].metric.name == "accuracy"
    return Comparison(
        mean_score(second) - mean_score(first),
        _middle(differences),
        fixed,
        broken,
        mcnemar_p,
        chi_squared(int(before.sum()), int(after.sum()), len(before)),
        mcnemar_p if by_accuracy else min(1.0, 2 * (against + 1) / (_RESAMPLES + 1)),
        "McNemar's test" if by_accuracy else "the paired bootstrap",
    )


def _middle(samples: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(samples, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def _resampled(systems: Sequence[Sequence[Scored]]) -> np.ndarray:
    """Shape (systems, resamples). Drawing kinds of outcome, not examples, is quick and ignores row order."""
    random = np.random.default_rng(0)
    scores = []
    for task in zip(*systems, strict=True):
        outcomes = Counter(zip(task[0].gold, *(scored.predicted for scored in task), strict=True))
        kinds, size = sorted(outcomes, key=repr), len(task[0].gold)
        draws = random.multinomial(size, [outcomes[kind] / size for kind in kinds], _RESAMPLES)
        gold, *answers = zip(*kinds, strict=True)
        scores.append([_score_draws(s, gold, given, draws) for s, given in zip(task, answers, strict=True)])
    return np.mean(scores, axis=0)


def _score_draws(scored: Scored, gold: Sequence[str], answers: Sequence[str | None], draws: np.ndarray) -> np.ndarray:
    labels = scored.counts.labels
    column: dict[str | None, int] = {None: len(labels), **{label: i for i, label in enumerate(labels)}}

    def totals(of: Sequence[str | None]) -> np.ndarray:
        cells = np.arange(len(of)), [column[label] for label in of]
        return (draws @ sparse.csr_array((np.ones(len(of)), cells), (len(of), len(column))))[:, :-1]

    right = [truth if truth == answer else None for truth, answer in zip(gold, answers, strict=True)]
    return scored.metric.from_counts(Counts(labels, totals(right), totals(answers), totals(gold)))
