import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from relsim_core import Kernel, MaskedSource, MaxEnt, Neighbours, RelSimError, load_dataset
from relsim_core.models.kernel import fit as kernel_fit
from relsim_core.models.saved_model import Model, load, save
from relsim_core.paths import APP_ROOT

pytestmark = pytest.mark.usefixtures("quick_encoder")
NEW = APP_ROOT / "relsim_core/data/samples/sample-multiway/test.txt"
# Anything asked of the encoder or the source must be about a test example.
FRESH_PROCESS = """
import json, sys
from relsim_core import MaskedSource, load_dataset
from relsim_core.encoder import context
from relsim_core.models.saved_model import load
from tests import plain

test, mine = load_dataset("sample-multiway").tasks[0].test, MaskedSource.evidence
def only_new(examples):
    assert set(examples) <= set(test)
    return examples
context.encode = lambda examples, model: plain.word_hash_encoder(only_new(examples), model)
MaskedSource.evidence = lambda self, examples, *rest: mine(self, only_new(examples), *rest)
def answers(s):
    return s.predict_proba(test).tolist(), s.nearest(test).positions.tolist(), s.explain(test[0]).score
print(json.dumps(list(map(answers, load(sys.argv[1]).systems.values()))))
"""


def test_each_system_predicts_the_same_in_a_fresh_process_and_workspace(tmp_path):
    task = load_dataset("sample-multiway").tasks[0]
    systems = [Neighbours(MaskedSource()), Neighbours(MaskedSource(), k=3, context=0.3), Kernel(), MaxEnt()]
    save(Model({str(n): system.fit(task.train) for n, system in enumerate(systems)}), tmp_path / "all.relsim")
    environment = os.environ | {"RELSIM_HOME": str(tmp_path / "empty"), "PYTHONHASHSEED": "1"}
    fresh = subprocess.run(
        [sys.executable, "-c", FRESH_PROCESS, tmp_path / "all.relsim"],
        env=environment,
        cwd=APP_ROOT,
        capture_output=True,
    )
    assert fresh.returncode == 0, fresh.stderr.decode()
    for system, (probabilities, nearest, score) in zip(systems, json.loads(fresh.stdout), strict=True):
        assert probabilities == system.predict_proba(task.test).tolist()
        assert nearest == system.nearest(task.test).positions.tolist()
        assert score == pytest.approx(system.explain(task.test[0]).score, abs=1e-4)


def test_a_kernel_with_landmarks_and_integer_labels_comes_back(tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_fit, "EXACT_UP_TO", 20)
    monkeypatch.setattr(kernel_fit, "_MOST_LANDMARKS", 15)
    task = load_dataset("sample").tasks[0]
    system = Kernel().fit(task.train, [2 if x.label == "true" else 10 for x in task.train])
    save(system, tmp_path / "model")
    monkeypatch.setattr(kernel_fit, "EXACT_UP_TO", 1000)
    model = load(tmp_path / "model")
    assert model.classes_.tolist() == [2, 10]
    np.testing.assert_array_equal(model.predict_proba(task.test), system.predict_proba(task.test))
    assert model.system.held_out().labels == system.held_out().labels


def test_predicting_from_a_model_and_from_its_data_write_the_same_file(tmp_path, command):
    assert "kernel, trained on 197 examples" in command("train", "sample-multiway", "--out", tmp_path / "model")
    for name, origin in (("saved.csv", tmp_path / "model"), ("direct.csv", "sample-multiway")):
        command("predict", origin, NEW, "--out", tmp_path / name)
    assert (tmp_path / "saved.csv").read_text() == (tmp_path / "direct.csv").read_text()
    with pytest.raises(RelSimError, match="trained already"):
        command("predict", tmp_path / "model", NEW, "--out", tmp_path / "other.csv", "--system", "maxent")


def test_an_option_of_one_system_alone_chooses_it(tmp_path, command):
    options = ["--measure", "lin", "--source", "model", "--out", tmp_path / "model"]
    assert "neighbours, trained on" in command("train", "sample", *options)
    assert load(tmp_path / "model").only("theme-tool").system.measure == "lin"


def test_a_file_that_is_no_whole_model_is_refused_by_name(tmp_path):
    save(MaxEnt().fit(load_dataset("sample").tasks[0].train), tmp_path / "model")
    whole = (tmp_path / "model").read_bytes()
    with zipfile.ZipFile(tmp_path / "model") as archive, zipfile.ZipFile(tmp_path / "newer", "w") as newer:
        newer.writestr("model.json", json.dumps(json.loads(archive.read("model.json")) | {"version": 99}))
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "table").write_text("a,b\n")
    for name, message in {
        "newer": "newer RelSim",
        "cut": "damaged",
        "table": "not a RelSim",
        "no": "not exist",
    }.items():
        with pytest.raises(RelSimError, match=message):
            load(tmp_path / name)
