import json
from dataclasses import replace

import numpy as np

from relsim_core.annotation.decisions import settle
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.evaluation.audit import suspects
from relsim_core.models.predictions import Predictions
from relsim_core.workspace.library import save_dataset
from relsim_core.workspace.store import Workspace
from tests.annotation.tasks import make_task
from tests.running import invoke


def audited(labels, probabilities, classes="ABC"):
    examples = [Example.from_pair(f"x{i}", "y", label, str(i)) for i, label in enumerate(labels)]
    probabilities = np.array(probabilities)
    return suspects(examples, Predictions(tuple(classes), probabilities.argmax(axis=1), probabilities))


def test_only_contradicted_labels_are_suspects_and_the_least_likely_comes_first():
    found = audited("ABBZ", [[0.8, 0.1, 0.1], [0.5, 0.4, 0.1], [0.1, 0.05, 0.85], [0.2, 0.7, 0.1]])
    assert [(suspect.position, suspect.suggested) for suspect in found] == [(3, "B"), (2, "C"), (1, "A")]


def test_the_command_finds_a_planted_error_without_a_language_model(relsim, monkeypatch, without_lm):
    for name, value in without_lm.items():
        monkeypatch.setenv(name, value)
    right, *rest = make_task(train=60).train
    task = Task("toy", (*rest, wrong := replace(right, label="Other")))
    kept = save_dataset(Dataset("toy", (task,)), Workspace.default())
    result = relsim("audit", "toy", "--json")
    (suspect,) = json.loads(result.stdout)["suspects"]
    assert (suspect["id"], suspect["label"], suspect["suggested"]) == (right.id, "Other", right.label)
    assert "Using maxent" in result.stderr
    settle(Workspace.default(), kept, next(x for x in kept.examples if x.id == wrong.id), right.label)
    result = invoke("audit", "toy", "--system", "maxent")
    assert "contradicts no" in result.stdout
    assert "your corrections" in result.stderr
