import json
import shlex
import sqlite3
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from relsim_core import MaskedSource, Neighbours, RelSimError, Weights, evaluate, load_dataset
from relsim_core.annotation.decisions import settle
from relsim_core.commands import evaluate as evaluate_command
from relsim_core.data.markup import tagged
from relsim_core.evaluation.public import add_predictions, compare, record, recorded_runs
from relsim_core.evaluation.results import Scorer
from relsim_core.evaluation.run_log import RunLog
from relsim_core.evaluation.signature import DataChoice
from relsim_core.extraction import recording
from relsim_core.extraction.end_to_end import EndToEnd
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.workspace.store import Workspace
from tests.running import command

DATA = "sample-multiway"
GENERAL = ("--source", "model")


def report(*arguments):
    return json.loads(command(*arguments, "--json"))


def again(printed):
    return report(*shlex.split(printed)[1:])


@pytest.fixture
def mine(tmp_path):
    """Right but for every fourth."""
    test = load_dataset(DATA).tasks[0].test
    lines = (f"{x.id}\t{x.label if row % 4 else 'Other'}\n" for row, x in enumerate(test))
    (tmp_path / "my model.tsv").write_text("".join(lines))
    return tmp_path / "my model.tsv"


def write_table(path, examples):
    pd.DataFrame([(tagged(x), x.label) for x in examples], columns=["sentence", "label"]).to_csv(path, index=False)
    return path


def test_the_printed_command_gives_the_score_again_with_its_metric_and_corrections():
    dataset = load_dataset(DATA)
    example = next(x for x in dataset.tasks[0].test if x.label != "Other")
    settle(Workspace.default(), dataset, example, "Other", "me")
    options = [*GENERAL, "-k", 3, "--metric", "weighted-f1", "--negative", ""]
    plain, corrected = report("evaluate", DATA, *options), report("evaluate", DATA, *options, "--corrected")
    assert plain["warning"] is None
    assert corrected["warning"].startswith("Not the benchmark's score: labels were corrected")
    assert plain["score"] != corrected["score"]
    for first in (plain, corrected):
        second = again(first["command"])
        assert [second[key] for key in ("score", "signature", "run")] == [
            first["score"],
            first["signature"],
            first["run"],
        ]


def test_weights_for_each_task_and_their_guidance_are_repeated_from_the_log():
    scorer = Scorer.load(Workspace.default(), DataChoice("sample"))
    weights = {task.name: Weights.from_tenths(n, 1, 5) for n, task in enumerate(scorer.dataset.tasks)}
    evaluation = evaluate(scorer.dataset, lambda task: Neighbours(MaskedSource(), weights=weights[task.name]))
    run = scorer.of_evaluation(evaluation, guided_by_test=True).run
    repeated = again(run.command)
    assert (repeated["score"], repeated["signature"], repeated["remarks"]) == (run.score, run.signature.text, [])
    assert "test examples guided" in repeated["warning"]


def test_systems_recorded_runs_and_files_compare(mine, tmp_path):
    recorded = report("evaluate", DATA, *GENERAL, "-k", 5, "--note", "five")
    found = report("compare", DATA, "neighbours", recorded["run"], mine, *GENERAL, "--out", tmp_path / "out")
    scores = {run["name"]: run["score"] for run in found["runs"]}
    assert scores["run 1: neighbours"] == recorded["score"]
    assert (
        scores[mine.name]
        == report("score", mine, DATA)["score"]
        == again(found["runs"][2]["command"])["runs"][0]["score"]
    )
    assert len(found["differences"]) == 3
    for difference in found["differences"]:
        assert difference["difference"] == pytest.approx(scores[difference["b"]] - scores[difference["a"]])
        assert 0 < difference["p"] <= 1
    signatures = [run["signature"] for run in found["runs"]]
    assert pd.read_csv(tmp_path / "out/systems.csv")["signature"].tolist() == signatures
    assert all(f"% Signature: {text}" in (tmp_path / "out/differences.tex").read_text() for text in signatures)


def test_runs_are_listed_noted_and_removed(mine):
    assert "No run" in command("runs")
    assert "Recorded as run 1" in command("runs", "add", DATA, mine, "--name", "bert")
    command("runs", "note", 1, "seed 7")
    assert report("runs", "add", DATA, mine, "--name", "bert")["run"] == 1
    assert [(run["name"], run["note"]) for run in report("runs", "list", DATA)["runs"]] == [("bert", "seed 7")]
    assert "seed 7" in command("runs") and "Signature: relsim:" in command("runs", "show", 1)
    assert report("runs", "list", "sample")["runs"] == []
    with pytest.raises(RelSimError, match="made on other data"):
        command("compare", "sample", 1)
    command("runs", "remove", 1)
    assert report("runs", "add", DATA, mine)["run"] == 2
    for run, message in ((1, "no run 1"), (10**30, "no run"), ("kernal", "is no system")):
        with pytest.raises(RelSimError, match=message):
            command("compare", DATA, run)


def test_answers_follow_their_examples_when_the_file_is_edited(tmp_path):
    train = load_dataset(DATA).tasks[0].train[:40]
    dataset = load_dataset(write_table(tmp_path / "own.csv", train))
    run = add_predictions(dataset, {x.id: x.label for x in dataset.examples})
    reworded = replace(train[0], text=f"{train[0].text} Indeed.")
    edited = load_dataset(write_table(tmp_path / "own.csv", [*reversed(train[1:]), reworded]))
    (result,) = compare(edited, run.number).results
    assert result.outcomes[0].correct.tolist() == [True] * 39 + [False]
    assert len(result.remarks) == 2 and result.run.signature != run.signature


def test_python_takes_tables_classifiers_and_evaluations():
    dataset = load_dataset(DATA)
    gold = pd.DataFrame([(x.id, x.label, 0.9) for x in dataset.tasks[0].test], columns=["id", "prediction", "p"])
    own = add_predictions(dataset, gold, "oracle")
    ours = record(evaluate(dataset, Neighbours(MaskedSource())), "general evidence")
    runs = compare(dataset, own, ours.number, DummyClassifier()).to_dict()["runs"]
    assert [run["score"] for run in runs] == [100, ours.score, 0]
    assert [run.name for run in recorded_runs(dataset)] == ["DummyClassifier", "neighbours", "oracle"]
    assert RunLog(Workspace.default()).predictions(own.number, dataset.tasks[0].test).confidence == pytest.approx(0.9)


def test_an_end_to_end_score_is_recorded_with_an_interval_and_repeated(monkeypatch):
    def two_thirds_right(dataset, config, with_dev, progress):
        gold = MarkedSentences.of_dataset(dataset, ["test"])
        found = [s if row % 3 else s._replace(relations=()) for row, s in enumerate(gold.sentences)]
        return EndToEnd(dataset.name, config.system, "test", 0.3, gold, list(map(gold.less_negatives, found)))

    for module in (evaluate_command, recording):
        monkeypatch.setattr(module, "evaluate_end_to_end", two_thirds_right)
    first = report("evaluate", "sample-documents", "--find-mentions", "--note", "bare")
    assert 50 < first["low"] < first["score"] < first["high"] < 100
    assert again(first["command"])["signature"] == first["signature"]
    repeated = report("runs", "repeat", first["run"])
    assert [repeated[key] for key in ("run", "score", "note", "remarks")] == [1, first["score"], "bare", []]
    with pytest.raises(RelSimError, match="found its own mentions"):
        command("compare", "sample-documents", 1)


def test_a_log_that_cannot_be_used_costs_no_score(mine, caplog):
    with closing(sqlite3.connect(Workspace.default().folder() / "runs.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert report("compare", DATA, mine)["runs"][0]["run"] is None
    assert "newer RelSim" in caplog.text
    with pytest.raises(RelSimError, match="could not be recorded"):
        command("runs", "add", DATA, mine)


def test_tables_on_bare_pairs_are_nakov_and_kozarevas_and_are_signed(tmp_path):
    train = load_dataset(DATA).tasks[0].train[::6]
    rows = [(*x.pair, "ABC"[row % 3]) for row, x in enumerate(train)]
    pd.DataFrame(rows, columns=["modifier", "head", "label"]).to_csv(tmp_path / "pairs.csv", index=False)
    tables = report("tables", tmp_path / "pairs.csv", "--out", tmp_path / "out")
    assert "cross-validation" in tables["signature"] and "--paper nakov-kozareva" in tables["command"]
    # The labels mean nothing, so tuning inside the folds must gain little. The best of 726 on all of them gains 20.
    assert tables["table-4"][-1]["both"] < 45
    assert set(pd.read_csv(tmp_path / "out/table-5.csv")["signature"]) == {tables["signature"]}
    with pytest.raises(RelSimError, match="bare pairs"):
        command("tables", tmp_path / "pairs.csv", "--paper", "b")
