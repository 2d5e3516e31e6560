import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from relsim_core import RelSimError, SentenceSource, evaluate, load_dataset
from relsim_core.data.answers import parse_answers, read_answers
from relsim_core.data.metric import Metric, default_metric
from relsim_core.evaluation.keys import load_key
from relsim_core.evaluation.scorers import score_answers
from relsim_core.papers.nakov_kozareva import nakov_kozareva_tables
from relsim_core.workspace.store import Workspace
from tests.running import command

CASES = Path(__file__).parent / "score_cases"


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
    assert [f"{value:.2f}" for value in scored.summary().values()][:5] == [accuracy, precision, recall, macro, micro]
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
    for average, labels in (("macro", sorted(set(gold) - {"d"})), ("micro", list("abc")), ("weighted", list("abc"))):
        expected = metrics.f1_score(gold, predicted, labels=labels, average=average, zero_division=0)
        assert Metric(f"{average}-f1", "d").score(gold, predicted) == pytest.approx(100 * expected)


@pytest.mark.parametrize(
    ("labels", "description"),
    [
        (["true", "false"], "accuracy"),
        (["A(e1,e2)", "A(e2,e1)", "Other"], "macro-F1 without Other"),
        (["per:age", "org:founded", "no_relation"], "micro-F1 without no_relation"),
        (["causes", "no_relation"], "micro-F1 without no_relation"),
        (["A (E1, E2)", "Other"], "macro-F1 without Other"),
        (["P1", "P2", "P3"], "accuracy"),
    ],
)
def test_default_metrics(labels, description):
    assert default_metric(labels).description == description


@pytest.mark.parametrize(
    ("case", "options", "metric", "score"),
    [
        ("spaced", [], "macro-f1", 66.67),
        ("negative", ["--negative", "DDI-false"], "micro-f1", 50),
        ("dataset", [], "accuracy", 100),
    ],
)
def test_score_reads_keys_as_people_write_them(case, options, metric, score):
    files = [str(next(CASES.glob(f"{case}-{kind}.*"))) for kind in ("answers", "key")]
    report = json.loads(command("score", *files, *options, "--json"))
    assert (report["metric"], round(report["score"], 2)) == (metric, score)


@pytest.mark.parametrize(
    "key",
    [
        "1,A(e1,e2)\n2,B\n",
        "id;label\n1;A(e1,e2)\n2;B\n",
        'id,sentence,label\n1,<e1>a</e1> of <e2>b</e2>,"A(e1,e2)"\n2,<e1>c</e1> of <e2>d</e2>,B\n',
        'id,modifier,head,label\n1,a,b,"A(e1,e2)"\n2,c,d,B\n',
        '1\t"<e1>a</e1> of <e2>b</e2>"\nA(e1,e2)\nComment:\n\n2\t"<e1>c</e1> of <e2>d</e2>"\nB\nComment:\n',
    ],
)
def test_a_key_is_a_list_of_answers_or_a_dataset(tmp_path, key):
    (tmp_path / "key.txt").write_text(key)
    assert load_key(str(tmp_path / "key.txt"), Workspace.default()).labels == {"1": "A(e1,e2)", "2": "B"}


def test_a_symmetric_relation_is_right_in_either_direction():
    key, answers = {"1": "Like(e1,e2)", "2": "Part(e1,e2)"}, {"1": "Like(e2,e1)", "2": "Part(e2,e1)"}
    assert score_answers(answers, key).correct.tolist() == [False, False]
    assert score_answers(answers, key, symmetric={"Like"}).correct.tolist() == [True, False]
    assert score_answers({"1": "Like(e2,e1)"}, {"1": "Like"}, symmetric={"Like"}).score == 100


def test_a_symmetric_relation_claimed_in_both_orders_is_one_false_alarm(tmp_path):
    entities = [{"type": "T", "start": n, "end": n + 1} for n in range(3)]
    document = {"tokens": ["a", "b", "c"], "entities": entities, "relations": [{"type": "like", "head": 0, "tail": 1}]}
    (tmp_path / "test.json").write_text(json.dumps([document]))
    ids = load_key(str(tmp_path / "test.json"), Workspace.default()).labels
    directed = dict.fromkeys(ids, "like")
    examples = load_dataset(tmp_path / "test.json", symmetric=["like"]).examples
    for name, answers in (("directed", directed), ("symmetric", {x.id: "like" for x in examples})):
        (tmp_path / name).write_text("".join(f"{id}\t{label}\n" for id, label in answers.items()))
    # Of six ordered pairs one is right, and of three unordered ones.
    assert json.loads(command("score", tmp_path / "directed", tmp_path / "test.json", "--json"))[
        "precision"
    ] == pytest.approx(100 / 6)
    options = (tmp_path / "symmetric", tmp_path / "test.json", "--symmetric", "like", "--json")
    assert json.loads(command("score", *options))["precision"] == pytest.approx(100 / 3)


def test_semeval2007_reaches_nakov_and_kozarevas_mean(shared_data):
    tables = {table.name: table.frame for table in nakov_kozareva_tables(load_dataset(shared_data / "semeval2007"))}
    mean = tables["table-4"].iloc[-1]
    assert mean["both"] >= 69.3
    assert round(mean["both (paper)"], 1) == 69.3
    assert tables["table-5"]["both"].mean() == pytest.approx(mean["both"])
    assert tables["table-3"]["test size"].tolist() == [80, 78, 93, 81, 71, 72, 74]


def test_the_papers_table_tunes_as_evaluate_does():
    sample = load_dataset("sample")
    tables = {table.name: table.frame for table in nakov_kozareva_tables(sample, SentenceSource())}
    assert tables["table-4"].set_index("measure").loc["Dice w/ TF.IDF", "both"] == pytest.approx(evaluate(sample).score)
