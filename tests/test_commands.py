import importlib
import json
import subprocess
import sys

import pandas as pd
import pytest

from relsim_core import RelSimError, evaluate, load_dataset
from relsim_core.data.answers import write_answers
from relsim_core.evaluation.scorers import key_of
from relsim_core.paths import APP_ROOT
from tests.running import command

MULTIWAY = APP_ROOT / "relsim_core/data/samples/sample-multiway"


def test_evaluate_reports_what_the_api_computes():
    report = json.loads(command("evaluate", "sample", "--json"))
    assert (report["metric"], report["score"]) == ("accuracy", evaluate(load_dataset("sample")).score)
    task = report["tasks"]["Part-Whole"]
    assert (task["n_train"], task["n_test"], task["score"]) == (42, 18, task["accuracy"])
    assert sum(task["weights"].values()) == pytest.approx(2)


def test_written_predictions_score_the_same(tmp_path):
    answers, key = tmp_path / "answers.txt", tmp_path / "key.txt"
    report = json.loads(command("evaluate", "sample-multiway", "-k", 5, "--predictions", answers, "--json"))
    write_answers(key, key_of(load_dataset("sample-multiway")))
    for given in (key, "sample-multiway"):
        scored = json.loads(command("score", answers, given, "--json"))
        assert (scored["metric"], scored["score"]) == ("macro-f1", report["score"])


def test_without_a_test_part_the_score_says_how_it_was_made():
    output = command("evaluate", MULTIWAY / "train.txt", "--metric", "micro-f1", "--negative", "")
    assert "micro-F1 (5-fold cross-validation)" in output


def test_predict_gives_label_confidence_and_neighbour(tmp_path):
    out = tmp_path / "out.csv"
    command("predict", "sample-multiway", MULTIWAY / "unlabelled.txt", "--system", "neighbours", "--out", out)
    table, run = pd.read_csv(out, dtype=str), evaluate(load_dataset("sample-multiway")).runs[0]
    assert table["label"].tolist() == run.system.predict(run.task.unlabelled).tolist()
    assert table["neighbour label"].tolist() == table["label"].tolist()
    assert table["confidence"].astype(float).between(0, 100).all()


def test_inspect_and_mine(tmp_path):
    report = json.loads(command("inspect", "coffee", "guy", "--json"))
    assert report["modifier"]["cohyponyms"]["tea"] > 0 and report["paraphrases"]["V:make"] > 0
    assert "100.0% have paraphrases" in command("mine", "sample", "--export", tmp_path)
    assert len(list(tmp_path.glob("vectors/*/*.parquet"))) == 3


def test_tables_are_written_as_csv_and_latex(tmp_path):
    output = command("tables", "sample", "--out", tmp_path / "tables")
    assert "Table 4" in output and "(paper)" not in output
    assert len(pd.read_csv(tmp_path / "tables/table-5.csv")) == 49
    assert r"\toprule" in (tmp_path / "tables/table-4.tex").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate semeval2007", "relsim fetch semeval2007"),
        ("evaluate sample --measure jaccard", "Choose from: cosine-frequency"),
        ("evaluate sample --system maxent -k 3", "takes no option 'k'"),
        ("evaluate sample --settings absent", "No settings are saved"),
        ("app absent.csv", "absent.csv"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(RelSimError, match=message):
        command(*arguments.split())


def test_a_failed_command_prints_only_a_short_message(relsim):
    result = relsim("convert", "absent.txt", "out.csv", check=False)
    assert result.returncode and result.stderr.startswith("relsim: There is no file") and not result.stdout


def test_an_import_that_the_manual_of_0_2_0_shows_still_works():
    assert importlib.import_module("relsim_core.data.loading").load_dataset is load_dataset


def test_help_loads_no_heavy_library():
    code = "import sys, relsim_core.cli; print(*{'numpy', 'pandas', 'streamlit', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_without_the_lm_extra_the_sample_works_and_new_nouns_say_what_to_install(relsim, without_lm, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", without_lm["PYTHONPATH"])
    assert "accuracy (test)" in relsim("evaluate", "sample").stdout
    assert "[lm]" in relsim("inspect", "otter", "weir", check=False).stderr
