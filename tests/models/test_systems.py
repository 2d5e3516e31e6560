"""What all three systems promise."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline

from relsim_core import Metric, RelSimError, load_dataset
from relsim_core.evaluation.causes import CAUSES, explain_errors
from relsim_core.evaluation.projection import project
from relsim_core.evaluation.runs import Run
from relsim_core.models.neighbours.saved import SavedSettings, load_settings, save_settings, saved_names
from relsim_core.models.neighbours.weights import Setting, Weights
from relsim_core.models.systems import SYSTEMS, Recipe


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_shared_interface(name):
    task = load_dataset("sample").task("Cause-Effect")
    system = Recipe(name).build().fit(task.train)
    probabilities = system.predict_proba(task.test)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert list(system.classes_[probabilities.argmax(axis=1)]) == list(system.predict(task.test))
    assert list(system.predict([replace(x, label="false") for x in task.test])) == list(system.predict(task.test))

    for part in ("train", "test"):
        outcome = Run(task, system).outcome(part)
        explanation = system.explain(task.target(f"{part}-3"))
        assert explanation.label == outcome.predicted[3]
        assert explanation.bias + explanation.contributions.sum() == pytest.approx(explanation.score, abs=1e-5)
        errors = explain_errors(system, outcome)
        assert sorted(error.row for error in errors) == np.flatnonzero(~outcome.correct).tolist()
        for error in errors:
            assert error.causes and set(error.causes) <= set(CAUSES)
            assert error.misled_by is None or task.train[error.misled_by].label == outcome.predicted[error.row]

    assert system.nearest(task.train[:4]).positions[:, 0].tolist() == [0, 1, 2, 3]
    assert (system.nearest(None).positions[:, 0] != np.arange(len(task.train))).all()
    assert np.isfinite(project(system, task.test)[1]).all()


@pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning")
@pytest.mark.parametrize("name", SYSTEMS)
def test_scikit_learn_takes_each_system_for_a_classifier(name):
    task, system = load_dataset("sample").task("Cause-Effect"), Recipe(name).build()
    X, y = list(task.train), [int(x.label == "true") for x in task.train]
    assert is_classifier(system)
    assert clone(system).get_params() == system.get_params()
    own_scores = cross_val_score(system, X, y, cv=3)
    assert own_scores == pytest.approx(cross_val_score(system, X, y, cv=3, scoring="accuracy"))
    assert cross_val_score(system, X, y, cv=3, scoring="roc_auc").mean() > 0.5

    metrics = [Metric("accuracy"), Metric("macro-f1")]
    search = GridSearchCV(Pipeline([("system", system)]), {"system__metric": metrics}, cv=2, error_score="raise")
    assert search.fit(X, y).best_estimator_["system"].metric_ == search.best_params_["system__metric"]
    assert set(search.predict(task.test)) <= {0, 1}
    with pytest.raises(ValueError, match="no 'colour'"):
        system.set_params(colour=1)


def test_scoring_with_neighbours_loads_no_slow_library():
    code = "import sys, relsim_core as r; r.evaluate(r.load_dataset('sample')).table(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "numba" in loaded and not {"sklearn", "scipy.stats", "torch", "nltk"} & set(loaded)


@pytest.mark.parametrize("name", SYSTEMS)
def test_one_label_is_refused(name):
    train = [x for x in load_dataset("sample").tasks[0].train if x.label == "true"]
    with pytest.raises(RelSimError, match="at least two labels"):
        Recipe(name).build().fit(train)


def test_settings_round_trip_and_are_not_overwritten_unasked():
    settings = SavedSettings("lin", {"A": Setting(Weights(1, 0, 0, 0.2, 0.8), 3, True, 0.1)})
    save_settings("my run", settings)
    with pytest.raises(RelSimError, match="already"):
        save_settings("my run", SavedSettings("lin", {}))
    with pytest.raises(RelSimError, match="A name is"):
        save_settings("a/b", settings)
    assert (saved_names(), load_settings("my run")) == (["my run"], settings)


def test_settings_of_format_1_open_and_newer_ones_are_refused(home):
    stored = """{"version": 1, "measure": "lin", "tasks": {"A": {"k": 3, "weighted": false, "context": 0.0,
        "weights": {"w_mod": 0.1, "w_head": 0.2, "w_rel": 0.7, "w_hyp": 1.0, "w_coh": 0.0}}}}"""
    (home / "data/settings").mkdir(parents=True)
    (home / "data/settings/old.json").write_text(stored)
    (home / "data/settings/new.json").write_text(stored.replace('"version": 1', '"version": 2'))
    assert load_settings("old").of_task("A") == Setting(Weights(0.1, 0.2, 0.7, 1, 0), 3)
    with pytest.raises(RelSimError, match="newer RelSim"):
        load_settings("new")
