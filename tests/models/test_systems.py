"""What all three systems promise."""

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
from relsim_core.models.base import HELD_OUT
from relsim_core.models.config import Config
from relsim_core.models.registry import SYSTEMS


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_shared_interface(name):
    task = load_dataset("sample").task("Cause-Effect")
    system = Config(name).build().fit(task.train)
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
    assert (system.nearest(HELD_OUT).positions[:, 0] != np.arange(len(task.train))).all()
    assert np.isfinite(project(system, task.test)[1]).all()


@pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning")
@pytest.mark.parametrize("name", SYSTEMS)
def test_scikit_learn_takes_each_system_for_a_classifier(name):
    task, system = load_dataset("sample").task("Cause-Effect"), Config(name).build()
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
    with pytest.raises(ValueError, match="'colour'"):
        system.set_params(colour=1)


@pytest.mark.parametrize("name", SYSTEMS)
def test_one_label_is_refused(name):
    train = [x for x in load_dataset("sample").tasks[0].train if x.label == "true"]
    with pytest.raises(RelSimError, match="at least two labels"):
        Config(name).build().fit(train)
