import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from relsim_core.data.metric import Metric
from relsim_core.evaluation.scorers import Scored
from relsim_core.evaluation.significance import chi_squared, compare, interval, mcnemar, wilson

METRICS = [Metric("accuracy"), Metric("macro-f1", "c")]


def systems(metric, size=300, labels="abc", skills=(0.4, 0.55), seed=0):
    random, labels = np.random.default_rng(seed), list(labels)
    gold = random.choice(labels, size)
    answers = (np.where(random.random(size) < skill, gold, random.choice(labels, size)) for skill in skills)
    return [Scored(gold.tolist(), given.tolist(), metric) for given in answers]


def test_textbook_values():
    assert wilson(81, 263) == pytest.approx((25.53, 36.62), abs=0.01)  # Newcombe, 1998
    assert mcnemar(1, 9) == pytest.approx(2 * 11 / 1024)
    assert chi_squared(60, 40, 100) == pytest.approx(0.004678, abs=1e-6)  # a statistic of 8


@pytest.mark.parametrize("size", [300, 5000])
def test_the_bootstrap_agrees_with_resampling_examples(size):
    weak, strong = systems(METRICS[1], size)
    gold, answers = np.array(weak.gold), np.array(weak.predicted)
    draws = np.random.default_rng(1).integers(0, size, (400, size))
    plain = [weak.metric.score(gold[rows].tolist(), answers[rows].tolist()) for rows in draws]
    low, high = interval([weak])
    assert high - low == pytest.approx(2 * 1.96 * np.std(plain), rel=0.1)
    assert low < weak.score < high
    assert compare([weak], [strong]).interval[0] > 0
    assert compare([weak], [weak]).p == 1


@pytest.mark.parametrize("metric", METRICS)
def test_copies_of_the_rows_narrow_nothing(metric):
    once = systems(metric)
    thrice = [Scored(one.gold * 3, one.predicted * 3, metric, groups=np.tile(np.arange(300), 3)) for one in once]
    assert interval(thrice[:1]) == pytest.approx(interval(once[:1]), abs=0.01)
    assert compare(thrice[:1], thrice[1:]).p == pytest.approx(compare(once[:1], once[1:]).p)
    assert np.ptp(interval([replace(thrice[0], groups=None)])) < 0.7 * np.ptp(interval(once[:1]))


@pytest.mark.parametrize("metric", METRICS)
def test_the_order_of_the_rows_changes_nothing(metric):
    forwards = systems(metric)
    backwards = [Scored(one.gold[::-1], one.predicted[::-1], metric) for one in forwards]
    assert compare(forwards[:1], forwards[1:]) == compare(backwards[:1], backwards[1:])


@pytest.mark.parametrize("metric", METRICS)
def test_intervals_cover_the_truth_when_whole_groups_go_right_or_wrong(metric):
    random, groups, covered = np.random.default_rng(0), np.repeat(np.arange(25), 8), 0
    for _ in range(60):
        gold = random.choice(["a", "b"], 200)
        right = random.random(200) < random.choice([0.3, 0.9], 25)[groups]
        answers = np.where(right == (gold == "a"), "a", "b")
        low, high = interval([Scored(gold.tolist(), answers.tolist(), metric, groups=groups)])
        covered += low <= 60 <= high
    assert covered >= 54


def test_cross_validation_widens_an_interval():
    scored = systems(METRICS[0])[0]
    widened = interval([replace(scored, cross_validated=True)])
    assert np.ptp(widened) / np.ptp(interval([scored])) == pytest.approx(2**0.5, abs=0.03)


def test_one_group_proves_nothing():
    weak, strong = (replace(one, groups=np.zeros(300, int)) for one in systems(METRICS[1]))
    assert np.ptp(interval([weak])) > 90
    assert not compare([weak], [strong]).significant


def test_p_is_never_zero():
    gold = ["a"] * 5000
    assert compare([Scored(gold, ["b"] * 5000, Metric())], [Scored(gold, gold, Metric())]).p > 0


def test_many_labels_take_little_memory():
    weak, strong = systems(Metric("macro-f1"), 30_000, [f"P{i}" for i in range(200)])
    tracemalloc.start()
    assert compare([weak], [strong]).significant
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6
