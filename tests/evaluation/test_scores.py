import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from relsim_core import RelSimError, load_dataset
from relsim_core.data.answers import parse_answers, read_answers
from relsim_core.data.metric import Metric, default_metric
from relsim_core.evaluation.scorers import Scored, score_answers
from relsim_core.evaluation.significance import chi_squared, compare, interval, mcnemar, wilson
from relsim_core.evaluation.tables import Table
from relsim_core.papers.paper_a import paper_a_tables


@pytest.mark.parametrize("case", [1, 2, 3, 5])
def test_the_official_scorers_cases(shared_data, case):
    folder = shared_data / "scorer-cases"
    scored = score_answers(*(read_answers(folder / f"{name}{case}.txt") for name in ("proposed_answer", "answer_key")))
    official = (folder / f"result_scores{case}.txt").read_text().split("OFFICIAL")[-1]
    relations = re.findall(r"_?([\w-]+) :.*?=\s+([\d.]+)%.*?=\s+([\d.]+)%.*?=\s+([\d.]+)%", official)
    assert {
        name: [f"{row[x]:.2f}" for x in ("precision", "recall", "f1")] for name, row in scored.by_relation().items()
    } == {name: figures for name, *figures in relations}
    *_, micro, precision, recall, macro, final = re.findall(r"([\d.]+)%", official)
    accuracy = re.findall(r"(?:matrix|as Wrong)\) = \S+ = +([\d.]+)%", official)[-1]
    assert [f"{value:.2f}" for value in scored.summary().values()] == [accuracy, precision, recall, macro, micro]
    assert f"{scored.score:.2f}" == final


@pytest.mark.parametrize("line", ["7\tA(e1,e2)", "7;A(e1,e2)", '7,"A(e1,e2)"', '"7"\t"A(e1,e2)"', "7  A(e1,e2)"])
def test_answers_as_a_spreadsheet_saves_them(line):
    assert parse_answers(f"{line}\r\n\r\n", "answers") == {"7": "A(e1,e2)"}


def test_answers_are_checked_against_the_key():
    key = {"1": "A(e1,e2)", "2": "Other"}
    assert score_answers({"1": "a(e1, e2)"}, key).score == 100
    with pytest.raises(RelSimError, match="not in the key"):
        score_answers({"3": "Other"}, key)
    with pytest.raises(RelSimError, match="key has none"):
        score_answers(key, {"1": "A", "2": "Other"})


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd")), min_size=1))
def test_metrics_agree_with_scikit_learn(pairs):
    gold, predicted = zip(("a", "a"), *pairs, strict=True)
    assert Metric("accuracy").score(gold, predicted) == pytest.approx(100 * metrics.accuracy_score(gold, predicted))
    for average, labels in (("macro", sorted(set(gold) - {"d"})), ("micro", list("abc"))):
        expected = metrics.f1_score(gold, predicted, labels=labels, average=average, zero_division=0)
        assert Metric(f"{average}-f1", "d").score(gold, predicted) == pytest.approx(100 * expected)


@pytest.mark.parametrize(
    ("labels", "description"),
    [
        (["true", "false"], "accuracy"),
        (["A(e1,e2)", "A(e2,e1)", "Other"], "macro-F1 without Other"),
        (["per:age", "org:founded", "no_relation"], "micro-F1 without no_relation"),
        (["P1", "P2", "P3"], "accuracy"),
    ],
)
def test_default_metrics(labels, description):
    assert default_metric(labels).description == description


@given(st.integers(1, 99), st.integers(1, 99))
def test_tests_agree_with_scipy(a, b):
    assert chi_squared(a, b, 100) == pytest.approx(stats.chi2_contingency([[a, 100 - a], [b, 100 - b]], False).pvalue)
    assert mcnemar(a, b) == pytest.approx(stats.binomtest(a, a + b).pvalue)
    for right in (0, a, 100):
        low, high = stats.binomtest(right, 100).proportion_ci(method="wilson")
        assert wilson(right, 100) == pytest.approx((100 * low, 100 * high))


def test_the_bootstrap_agrees_with_resampling_examples():
    rng, metric = np.random.default_rng(0), Metric("macro-f1", "c")
    gold = rng.choice(list("abc"), 300)
    weak, strong = (np.where(rng.random(300) < p, gold, rng.choice(list("abc"), 300)) for p in (0.4, 0.7))
    draws = [metric.score(gold[rows].tolist(), weak[rows].tolist()) for rows in rng.integers(0, 300, (1000, 300))]
    weak, strong = ([Scored(gold.tolist(), answers.tolist(), metric)] for answers in (weak, strong))
    assert interval(weak) == pytest.approx(np.percentile(draws, [2.5, 97.5]), abs=0.8)
    assert compare(weak, strong).significant and compare(weak, strong).interval[0] > 0
    assert compare(weak, weak).p == 1


def test_latex_escapes_text():
    table = Table("t", "50% & more", pd.DataFrame({"a_b": ["\\input{x} $1"], "Δ": [1.25], "p": [0.01234]}))
    assert r"\caption{50\% \& more" in table.to_latex()
    assert r"\textbackslash{}input\{x\} \$1 & 1.2 & 0.0123 \\" in table.to_latex()


def test_semeval2007_reaches_paper_as_mean(shared_data):
    tables = {table.name: table.frame for table in paper_a_tables(load_dataset(shared_data / "semeval2007"))}
    mean = tables["table-4"].iloc[-1]
    assert mean["both"] >= 69.3
    assert round(mean["both (paper)"], 1) == 69.3
    assert tables["table-5"]["both"].mean() == pytest.approx(mean["both"])
    assert tables["table-3"]["test size"].tolist() == [80, 78, 93, 81, 71, 72, 74]
