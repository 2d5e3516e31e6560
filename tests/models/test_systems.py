"""What all three systems promise."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_validate
from sklearn.pipeline import Pipeline

from relsim_core import Example, MaskedSource, Metric, RelSimError, load_dataset
from relsim_core.evaluation.causes import diagnose
from relsim_core.evaluation.projection import project
from relsim_core.evaluation.runs import Outcome, Run
from relsim_core.models.base import HELD_OUT
from relsim_core.models.config import Config
from relsim_core.models.registry import default_system
from tests import plain
from tests.models.systems import QUICK_SYSTEMS

pytestmark = pytest.mark.usefixtures("quick_encoder")


@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_the_shared_interface(name):
    task = load_dataset("sample").task("Cause-Effect")
    system = Config(name, source=MaskedSource()).build().fit(task.train)
    probabilities = system.predict_proba(task.test)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert list(system.classes_[probabilities.argmax(axis=1)]) == list(system.predict(task.test))
    assert list(system.predict([replace(x, label="false") for x in task.test])) == list(system.predict(task.test))

    for part in ("train", "test"):
        outcome = Run(task, system).outcome(part)
        explanation = system.explain(task.target(f"{part}-3"))
        assert explanation.label == outcome.predicted[3]
        assert explanation.bias + explanation.contributions.sum() == pytest.approx(explanation.score, abs=1e-5)
        errors = diagnose(system, outcome).errors
        assert sorted(error.row for error in errors) == np.flatnonzero(~outcome.correct).tolist()

    assert system.nearest(task.train[:4]).positions[:, 0].tolist() == [0, 1, 2, 3]
    assert (system.nearest(HELD_OUT).positions[:, 0] != np.arange(len(task.train))).all()
    assert np.isfinite(project(system, outcome)[1]).all()


@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_planted_errors_get_their_causes_and_the_example_that_misled(name):
    """Each kind of noun has a label of its own, so only the planted examples are wrong."""
    kinds = {"drink": "Holds(e1,e2)", "tool": "Holds(e2,e1)", "beast": "Makes(e1,e2)"}
    pairs = [
        (f"{kind} {kind}{n}{kind}", f"{kind}{n}{n}{kind}", label) for kind, label in kinds.items() for n in range(12)
    ]
    examples = [Example.from_pair(*pair, id=str(n)) for n, pair in enumerate(pairs)]
    vectors = {noun: {noun[:4]: 3, noun: 1} for example in examples for noun in example.pair}
    system = Config(name, source=plain.DictSource(vectors, vectors, {})).build().fit(examples)
    planted = {
        "direction flipped": replace(examples[3], label="Holds(e2,e1)"),
        "label unseen in training": replace(examples[30], label="Eats(e1,e2)"),
        "label probably wrong": replace(examples[15], label="Makes(e1,e2)"),
        "no close neighbour": Example.from_pair("xylyl", "qoph", "Eats(e1,e2)"),
    }
    test = (*planted.values(), *examples[::2])
    outcome = Outcome.of(test, system.classify(test), system.metric_, "test")
    errors = sorted(diagnose(system, outcome).errors, key=lambda error: error.row)
    assert [error.row for error in errors] == [0, 1, 2, 3]
    for cause, error in zip(planted, errors, strict=True):
        assert cause in error.causes
    assert [error.misled_by for error in errors[:3]] == [3, 30, 15]
    assert ["direction flipped" in error.causes for error in errors] == [True, False, False, False]
    assert ["little evidence" in error.causes for error in errors] == [False, False, False, True]


@pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning")
@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_scikit_learn_takes_each_system_for_a_classifier(name):
    task, system = load_dataset("sample").task("Cause-Effect"), Config(name, source=MaskedSource()).build()
    X, y = list(task.train), [int(x.label == "true") for x in task.train]
    assert is_classifier(system)
    assert clone(system).get_params() == system.get_params()
    scorers = {"own": lambda fitted, X, y: fitted.score(X, y), "accuracy": "accuracy", "auc": "roc_auc"}
    scores = cross_validate(system, X, y, cv=3, scoring=scorers, error_score="raise")
    assert scores["test_own"] == pytest.approx(scores["test_accuracy"])
    assert scores["test_auc"].mean() > 0.5

    metrics = [Metric("accuracy"), Metric("macro-f1")]
    search = GridSearchCV(Pipeline([("system", system)]), {"system__metric": metrics}, cv=2, error_score="raise")
    assert search.fit(X, y).best_estimator_["system"].metric_ == search.best_params_["system__metric"]
    assert set(search.predict(task.test)) <= {0, 1}
    with pytest.raises(ValueError, match="'colour'"):
        system.set_params(colour=1)


@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_one_label_is_refused(name):
    train = [x for x in load_dataset("sample").tasks[0].train if x.label == "true"]
    with pytest.raises(RelSimError, match="at least two labels"):
        Config(name, source=MaskedSource()).build().fit(train)


@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_probabilities_follow_sorted_classes_with_over_ten_labels(name):
    task = load_dataset("sample-multiway").tasks[0]
    common = [x for x in task.train if sum(x.label == other.label for other in task.train) > 3]
    y = np.unique([x.label for x in common], return_inverse=True)[1]
    system = Config(name, source=MaskedSource()).build()
    assert len(set(y)) > 10
    answers, probabilities = (
        cross_val_predict(system, common, y, cv=2, method=m) for m in ("predict", "predict_proba")
    )
    assert probabilities.argmax(axis=1).tolist() == answers.tolist()
    assert (answers == y).mean() > 0.25


@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_a_system_pickles_and_must_be_fitted(name):
    task, system = load_dataset("sample").tasks[0], Config(name, source=MaskedSource()).build()
    for method, argument in (
        ("predict", task.test),
        ("predict_proba", task.test),
        ("embed", task.test),
        ("explain", 0),
    ):
        with pytest.raises(NotFittedError):
            getattr(system, method)(argument)
    with pytest.raises(NotFittedError):
        system.held_out()
    expected = system.fit(task.train).predict_proba(task.test)
    copy = pickle.loads(pickle.dumps(system))
    np.testing.assert_array_equal(copy.predict_proba(task.test), expected)
    assert copy.explain(0).label == system.explain(0).label


@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_mention_types_are_features(name):
    """The label is the head's type, and the words say nothing of it."""
    random = np.random.default_rng(0)
    source, train, test = plain.random_task(0, n_train=90, n_test=40, n_nouns=200, n_terms=8)
    kinds = random.choice(["Person", "Place"], len(train + test))
    typed = [
        replace(x, label=kind, types=("Thing", kind)) for x, kind in zip(train + test, kinds.tolist(), strict=True)
    ]
    untyped = [replace(x, types=("", "")) for x in typed]
    with_types, without = (
        Config(name, source=source).build().fit(rows[:90]).score(rows[90:], kinds[90:]) for rows in (typed, untyped)
    )
    assert with_types > 0.85 > 0.7 > without


@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_nested_mentions_are_classified(name):
    source, train, _ = plain.random_task(0)
    nested = Example("", "The n1 n2 broke.", (4, 6), (4, 9))
    assert Config(name, source=source).build().fit(train).explain(nested).label in {"L0", "L1", "L2"}


@pytest.mark.parametrize("name", QUICK_SYSTEMS)
def test_relations_are_found_where_nine_pairs_in_ten_have_none(name):
    """A person works for a firm only if both are of the right kind, which the nouns and their evidence show."""
    random = np.random.default_rng(0)
    kinds = [[f"{kind}{n}" for n in range(8)] for kind in ("clerk", "bank", "tourist", "stone", "river", "cloud")]
    vectors = {noun: {noun[:-1]: 3, noun: 1} for nouns in kinds for noun in nouns}
    pairs = [(a, b) for first in (0, 2, 3) for second in (1, 4, 5) for a in kinds[first] for b in kinds[second]]
    examples = [
        Example.from_pair(a, b, "works_for" if (a[:-1], b[:-1]) == ("clerk", "bank") else "no_relation")
        for a, b in random.permutation(pairs).tolist()
    ]
    system = Config(name, source=plain.DictSource(vectors, vectors, {})).build().fit(examples[:400])
    assert system.metric_ == Metric("micro-f1", "no_relation")
    assert system.metric_.score([x.label for x in examples[400:]], system.predict(examples[400:])) > 85


def test_documents_start_with_the_system_that_reads_each_sentence_once():
    assert default_system(load_dataset("sample-documents").tasks) == "kernel"
    assert default_system(load_dataset("sample").tasks) == "neighbours"
