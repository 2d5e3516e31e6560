import json
import subprocess
import sys

import pandas as pd
import pytest

from relsim_core import evaluate, load_dataset
from relsim_core.data.answers import write_answers
from relsim_core.evaluation.scorers import key_of
from relsim_core.paths import APP_ROOT

MULTIWAY = APP_ROOT / "relsim_core/data/samples/sample-multiway"


def test_evaluate_reports_what_the_api_computes(relsim):
    report = json.loads(relsim("evaluate", "sample", "--json").stdout)
    assert (report["metric"], report["score"]) == ("accuracy", evaluate(load_dataset("sample")).score)
    task = report["tasks"]["Part-Whole"]
    assert (task["n_train"], task["n_test"], task["score"]) == (42, 18, task["accuracy"])
    assert sum(task["weights"].values()) == pytest.approx(2)


def test_written_predictions_score_the_same(relsim, tmp_path):
    answers, key = tmp_path / "answers.txt", tmp_path / "key.txt"
    report = json.loads(relsim("evaluate", "sample-multiway", "-k", 5, "--predictions", answers, "--json").stdout)
    write_answers(key, key_of(load_dataset("sample-multiway")))
    for given in (key, "sample-multiway"):
        scored = json.loads(relsim("score", answers, given, "--json").stdout)
        assert (scored["metric"], scored["score"]) == ("macro-f1", report["score"])


def test_without_a_test_part_the_score_says_how_it_was_made(relsim):
    output = relsim("evaluate", MULTIWAY / "train.txt", "--metric", "micro-f1", "--negative", "").stdout
    assert "micro-F1 (5-fold cross-validation)" in output


def test_predict_gives_label_confidence_and_neighbour(relsim, tmp_path):
    relsim(
        "predict",
        "sample-multiway",
        MULTIWAY / "unlabelled.txt",
        "--system",
        "neighbours",
        "--out",
        tmp_path / "out.csv",
    )
    table, run = pd.read_csv(tmp_path / "out.csv", dtype=str), evaluate(load_dataset("sample-multiway")).runs[0]
    assert table["label"].tolist() == run.system.predict(run.task.unlabelled).tolist()
    assert table["neighbour label"].tolist() == table["label"].tolist()
    assert table["confidence"].astype(float).between(0, 100).all()


def test_inspect_and_mine(relsim, tmp_path):
    report = json.loads(relsim("inspect", "coffee", "guy", "--json").stdout)
    assert report["modifier"]["cohyponyms"]["tea"] > 0 and report["paraphrases"]["V:make"] > 0
    assert "100.0% have paraphrases" in relsim("mine", "sample", "--export", tmp_path).stdout
    assert len(list(tmp_path.glob("vectors/*/*.parquet"))) == 3


def test_tables_are_written_as_csv_and_latex(relsim, tmp_path):
    output = relsim("tables", "sample", "--out", tmp_path / "tables").stdout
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
        ("score absent.txt absent.txt", "absent.txt"),
        ("app absent.csv", "absent.csv"),
    ],
)
def test_bad_input_gets_a_short_message(relsim, arguments, message):
    result = relsim(*arguments.split(), check=False)
    assert result.returncode and message in result.stderr and not result.stdout


def test_help_loads_no_heavy_library():
    code = "import sys, relsim_core.cli; print(*{'numpy', 'pandas', 'streamlit', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_without_the_lm_extra_the_sample_works_and_new_nouns_say_what_to_install(relsim, without_lm, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", without_lm["PYTHONPATH"])
    assert "accuracy (test)" in relsim("evaluate", "sample").stdout
    assert '".[lm]"' in relsim("inspect", "otter", "weir", check=False).stderr
