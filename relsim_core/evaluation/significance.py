"""Intervals and tests. Each takes one `Scored` a task, and treats the mean over the tasks.

Examples of one group (copies, or pairs of one sentence) are not independent, so the bootstrap draws whole groups, and
the exact tests divide their counts by the design effect: the same rows twice give the interval of the rows once.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from relsim_core.data.metric import Counts
from relsim_core.evaluation.scorers import Scored

ALPHA = 0.05
_RESAMPLES, _BATCH, _MAX_UNITS = 2000, 250, 2000
_CROSS_VALIDATION_EFFECT = 2.0
"""Folds learn from each other. Nadeau and Bengio's correction to the variance, 1 + k / (k - 1), is about 2."""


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
    """For the task's own metric: McNemar's for accuracy, and the paired bootstrap's for an F1. Never 0."""

    test: str
    """The name of that test."""

    @property
    def significant(self) -> bool:
        return self.p < ALPHA


def mean_score(tasks: Sequence[Scored]) -> float:
    return float(np.mean([task.score for task in tasks]))


def interval(tasks: Sequence[Scored]) -> tuple[float, float]:
    """A 95% interval: Wilson's for one task's accuracy, else the bootstrap's over each task's groups."""
    if len(tasks) == 1 and tasks[0].metric.name == "accuracy":
        return accuracy_interval(tasks[0])
    low, high = _middle(_resampled([tasks])[0])
    return max(low, 0.0), min(high, 100.0)


def accuracy_interval(scored: Scored, rows: np.ndarray | slice = slice(None)) -> tuple[float, float]:
    """Wilson's, for as many independent examples as these rows are worth."""
    correct, groups = scored.correct[rows], _groups(scored)[rows]
    # Where all answers are right, or all wrong, a group is taken to stand or fall together.
    deviations = correct - correct.mean() if correct.std() else np.ones(len(correct))
    effect = _design_effect(deviations, groups) * _variance_factor(scored)
    worth = max(1, round(len(correct) / effect))
    low, high = wilson(round(correct.mean() * worth), worth)
    accuracy = 100 * float(correct.mean())
    return min(low, accuracy), max(high, accuracy)


def wilson(right: int, total: int) -> tuple[float, float]:
    low, high = stats.binomtest(right, total).proportion_ci(1 - ALPHA, "wilson")
    return 100 * float(low), 100 * float(high)


def mcnemar(fixed: int, broken: int) -> float:
    """The exact two-sided p-value."""
    return _above_zero(stats.binomtest(fixed, fixed + broken).pvalue) if fixed + broken else 1.0


def chi_squared(right_first: float, right_second: float, total: float) -> float:
    """Nakov and Kozareva's test: Pearson's, on right and wrong answers by system. It ignores the pairing."""
    if right_first == right_second:
        return 1.0
    table = [[right_first, total - right_first], [right_second, total - right_second]]
    return _above_zero(stats.chi2_contingency(table, correction=False).pvalue)


def compare(first: Sequence[Scored], second: Sequence[Scored]) -> Comparison:
    before, after = (np.concatenate([task.correct for task in tasks]) for tasks in (first, second))
    fixed, broken = int((after & ~before).sum()), int((before & ~after).sum())
    effect = _design_effect(after.astype(float) - before, _pooled_groups(first)) * _variance_factor(*first, *second)
    mcnemar_p = mcnemar(round(fixed / effect), round(broken / effect))

    resampled = _resampled([first, second])
    differences = resampled[1] - resampled[0]
    against = min(int((differences <= 1e-9).sum()), int((differences >= -1e-9).sum()))
    by_accuracy = first[0].metric.name == "accuracy"
    return Comparison(
        mean_score(second) - mean_score(first),
        _middle(differences),
        fixed,
        broken,
        mcnemar_p,
        chi_squared(before.sum() / effect, after.sum() / effect, len(before) / effect),
        mcnemar_p if by_accuracy else min(1.0, 2 * (against + 1) / (_RESAMPLES + 1)),
        "McNemar's test" if by_accuracy else "the paired bootstrap",
    )


def _above_zero(p: float) -> float:
    return max(float(p), sys.float_info.min)


def _middle(samples: np.ndarray) -> tuple[float, float]:
    low, high = np.quantile(samples, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def _groups(scored: Scored) -> np.ndarray:
    """Numbered from 0, with no gaps."""
    if scored.groups is None:
        return np.arange(len(scored.gold))
    return np.unique(scored.groups, return_inverse=True)[1]


def _pooled_groups(tasks: Sequence[Scored]) -> np.ndarray:
    starts = np.cumsum([0, *(len(task.gold) for task in tasks)])
    return np.concatenate([start + _groups(task) for start, task in zip(starts, tasks, strict=False)])


def _design_effect(deviations: np.ndarray, groups: np.ndarray) -> float:
    """How many times larger the variance of a sum is than if the examples were independent: 2 for doubled rows."""
    alone = float(np.square(deviations).sum())
    together = float(np.square(np.bincount(groups, deviations)).sum())
    return max(1.0, together / alone) if alone else 1.0


def _variance_factor(*scored: Scored) -> float:
    return _CROSS_VALIDATION_EFFECT if any(one.cross_validated for one in scored) else 1.0


def _resampled(systems: Sequence[Sequence[Scored]]) -> np.ndarray:
    """Shape (systems, resamples): each system's score on the same draws."""
    random = np.random.default_rng(0)
    return np.mean([_resampled_task(task, random) for task in zip(*systems, strict=True)], axis=0)


def _resampled_task(systems: Sequence[Scored], random: np.random.Generator) -> np.ndarray:
    units = _units(systems, random)
    size = int(units.max()) + 1
    actual_scores = np.array([[scored.score] for scored in systems])
    if size == 1:  # one group says nothing about the next
        return random.uniform(0, 100, (len(systems), _RESAMPLES))
    counts = [_counts_by_unit(scored, units, size) for scored in systems]

    def scores(drawn: np.ndarray, axis: int) -> np.ndarray:
        times = np.apply_along_axis(np.bincount, axis, drawn, minlength=size).astype(np.float32)
        totals = [Counts(c.labels, times @ c.correct, times @ c.predicted, times @ c.actual) for c in counts]
        return np.array(
            [scored.metric.from_counts(total) for scored, total in zip(systems, totals, strict=True)], float
        )

    drawn_scores = stats.bootstrap(
        (np.arange(size),), scores, n_resamples=_RESAMPLES, batch=_BATCH, method="percentile", rng=random
    ).bootstrap_distribution
    # The percentile interval is too narrow for few groups, by the ratio of Student's quantile to the normal one.
    few_groups = stats.t.isf(ALPHA / 2, size - 1) / stats.norm.isf(ALPHA / 2) * math.sqrt(size / (size - 1))
    stretch = few_groups * math.sqrt(_variance_factor(*systems))
    return actual_scores + stretch * (drawn_scores - actual_scores)


def _units(systems: Sequence[Scored], random: np.random.Generator) -> np.ndarray:
    """What is drawn as one: a group or, past `_MAX_UNITS` of them, a random bundle of groups.

    Bundles are independent as groups are, so the variance is the same and the work no longer grows with the data.
    Groups are numbered by their content, so that the order of the rows changes nothing.
    """
    groups = _groups(systems[0])
    outcomes = list(zip(systems[0].gold, *(scored.judged for scored in systems), strict=True))
    kinds = sorted(set(outcomes), key=repr)
    token_of = dict(zip(kinds, random.integers(1 << 30, size=len(kinds)).tolist(), strict=True))
    content = np.bincount(groups, [token_of[outcome] for outcome in outcomes])
    unit_of_group = np.empty(len(content), dtype=np.int64)
    unit_of_group[np.argsort(content)] = random.permutation(len(content)) % _MAX_UNITS
    return unit_of_group[groups]


def _counts_by_unit(scored: Scored, units: np.ndarray, size: int) -> Counts:
    """Shape (units, labels)."""
    labels = scored.counts.labels
    column: dict[str | None, int] = {None: len(labels), **{label: i for i, label in enumerate(labels)}}
    gold, answers = (np.array([column[label] for label in part]) for part in (scored.gold, scored.judged))

    def tally(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        table = np.zeros((size, len(column)), dtype=np.float32)
        np.add.at(table, (rows, columns), 1)
        return table[:, :-1]

    right = scored.correct
    return Counts(labels, tally(units[right], gold[right]), tally(units, answers), tally(units, gold))
