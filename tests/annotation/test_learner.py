from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from relsim_core.annotation import features
from relsim_core.annotation.actions import commit
from relsim_core.annotation.labels import judgements, settle
from relsim_core.annotation.learner import RIDGE, Learner
from relsim_core.annotation.queues import QUEUES, upcoming
from relsim_core.annotation.scopes import scope_for
from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric
from tests.annotation.tasks import make_task, sentence, set_label

TASK = make_task()


def learner_for(task):
    learner = Learner(task, features.word_map(task.examples), Metric())
    learner.update(judgements(task).final)
    return learner


def queue(name, task=TASK, annotator="me", search=""):
    rows = upcoming(name, task, judgements(task), annotator, learner_for(task), 100, search).rows
    return [task.examples[row] for row in rows]


@pytest.mark.parametrize("seed", range(4))
def test_adding_changing_and_removing_labels_equals_refitting(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(len(TASK.examples), 20 + 20 * seed))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    learner = Learner(TASK, points.astype(np.float32), Metric())
    for _ in range(15):
        chosen = random.choice(len(TASK.examples), random.integers(1, 30), replace=False)
        given = {TASK.examples[row].key: str(random.choice(["Other", "New"])) for row in chosen}
        learner.update(given)
    labels = [None if e in TASK.test else given.get(e.key, e.label) for e in TASK.examples]
    goals = np.array([[label == name for name in learner.classes] for label in labels], dtype=float)
    in_use = goals.any(axis=0)
    for row in range(len(labels)):
        others = [i for i, label in enumerate(labels) if label and i != row]
        expected = KernelRidge(alpha=RIDGE).fit(points[others], goals[others]).predict(points[[row]])[0]
        assert learner.scores[row, in_use] == pytest.approx(expected[in_use], abs=2e-3)


def test_it_learns_from_nothing_and_draws_a_curve():
    task = make_task(train=0)
    learner, given = learner_for(task), {}
    assert not learner.ready
    for example in task.unlabelled[:8]:
        given[example.key] = sentence(int(example.id)).label
        learner.update(given)
    assert list(learner.curve) == list(range(2, 9))
    assert (learner.curve[2], learner.curve[8]) == (50, 100)
    learner.update({})
    assert (learner.ready, learner.curve) == (False, {})


def test_fewer_landmarks_than_examples_and_duplicates_still_learn(monkeypatch):
    monkeypatch.setattr(features, "LANDMARKS", 30)
    task = make_task(train=60)
    learner = learner_for(replace(task, train=task.train * 2))
    assert (learner.features.shape[1], learner.curve) == (30, {0: 100})


def test_the_default_queue_asks_about_the_unfamiliar_and_never_about_the_test_part():
    known = tuple(e for e in TASK.train if e.label != "Other")
    task = replace(TASK, train=known)
    asked = queue("uncertain", task)
    assert "stood near" in asked[0].text
    assert set(asked[: len(task.unlabelled)]) == set(task.unlabelled)
    assert set(asked) == {*task.unlabelled, *known}


def test_a_wrong_label_is_suspected_until_it_is_settled():
    wrong = replace(TASK.train[0], label="Other")
    task = replace(TASK, train=(wrong, *TASK.train[1:]))
    assert queue("suspects", task) == [wrong]
    settle(task, wrong, "Other")
    assert queue("suspects", task) == []


def test_each_annotator_has_their_own_queues():
    first, second, third = queue("order")[:3]
    assert (first, second, third) == TASK.unlabelled[:3]
    set_label(TASK, first, "Other")
    commit([{"token": "t", "scope": scope_for(TASK), "annotator": "me", "kind": "skip", "key": second.key}])
    assert (queue("order")[0], queue("mine"), queue("skipped")) == (third, [first], [second])
    assert queue("order", annotator="bob")[0] == first
    assert queue("disagreements") == []
    set_label(TASK, first, "Part(e1,e2)", "bob")
    assert queue("disagreements") == [first]
    assert queue("order", search="THING17") == [TASK.train[17]]


@pytest.mark.parametrize("name", ["uncertain", "random"])
def test_row_order_does_not_change_a_queue(name):
    task = make_task(train=0, test=0)
    assert queue(name, task) == queue(name, replace(task, unlabelled=task.unlabelled[::-1]))
    assert queue(name, task) != list(task.unlabelled)


@pytest.mark.parametrize("name", QUEUES)
def test_an_empty_task_has_empty_queues(name):
    task = Task("empty", ())
    assert upcoming(name, task, judgements(task), "me", None, 5) == ([], 0)
