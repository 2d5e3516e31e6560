from dataclasses import replace

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from relsim_core.annotation import features
from relsim_core.annotation.decisions import settle
from relsim_core.annotation.learner import Learner
from relsim_core.annotation.queues import QUEUES, upcoming
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.deriving import documented
from relsim_core.data.metric import Metric
from relsim_core.models.kernel.ridge import LowRankRidge
from relsim_core.workspace.judgements import Judgements, judgements
from tests.annotation.tasks import keep_toy, make_task, sentence, set_label


def with_uids(task):
    return documented(Dataset(task.name, (task,))).tasks[0]


TASK = with_uids(make_task())
RIDGE = 0.05


def learner_for(task):
    return Learner(task, features.word_map(task.examples), Metric())


def queue(name, task=TASK, said=None, annotator="me", search=""):
    said, learner = said or Judgements(), learner_for(task)
    learner.update(said.final)
    return [task.examples[row] for row in upcoming(name, task, said, annotator, learner, 100, search).rows]


@pytest.mark.parametrize(("seed", "steps"), [(0, 300), (1, 15), (2, 15)])
def test_adding_changing_and_removing_labels_equals_refitting(seed, steps):
    random = np.random.default_rng(seed)
    points = random.normal(size=(len(TASK.examples), 20 + 30 * seed)).astype(np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    # With the axes for landmarks, a point is its own row of the linear kernel.
    learner = Learner(TASK, LowRankRidge.empty(np.eye(points.shape[1]), points.copy(), RIDGE - 1e-3), Metric())
    for _ in range(steps):
        chosen = random.choice(len(TASK.examples), random.integers(1, 30), replace=False)
        given = {TASK.examples[row].uid: str(random.choice(["Other", "New"])) for row in chosen}
        learner.update(given)
    labels = [None if e in TASK.test else given.get(e.uid, e.label) for e in TASK.examples]
    goals = np.array([[label == name for name in learner.classes] for label in labels], dtype=float)
    in_use = goals.any(axis=0)
    for row in range(len(labels)):
        others = [i for i, label in enumerate(labels) if label and i != row]
        expected = KernelRidge(alpha=RIDGE).fit(points[others], goals[others]).predict(points[[row]])[0]
        assert learner.scores[row, in_use] == pytest.approx(expected[in_use], abs=2e-3)


def test_it_learns_from_nothing_and_draws_a_curve():
    task = with_uids(make_task(train=0))
    learner, given = learner_for(task), {}
    assert not learner.ready
    for example in task.unlabelled[:8]:
        given[example.uid] = sentence(int(example.id)).label
        learner.update(given)
    assert list(learner.curve) == list(range(2, 9))
    assert (learner.curve[2], learner.curve[8]) == (50, 100)
    learner.update({})
    assert (learner.ready, learner.curve) == (False, {})


def test_fewer_landmarks_than_examples_and_duplicates_still_learn(monkeypatch):
    monkeypatch.setattr(features, "LANDMARKS", 30)
    task = make_task(train=60)
    learner = learner_for(replace(task, train=task.train * 2))
    assert (learner.ridge.basis.shape[1], learner.curve) == (30, {0: 100})


def test_a_copy_does_not_vouch_for_a_wrong_label():
    wrong = replace(TASK.train[0], label="Other")
    task = with_uids(replace(make_task(), train=(wrong, replace(wrong, id="copy"), *TASK.train[1:])))
    assert set(queue("suspects", task)) == set(task.train[:2])


def test_the_default_queue_asks_about_the_unfamiliar_and_never_about_the_test_part():
    known = tuple(e for e in TASK.train if e.label != "Other")
    task = replace(TASK, train=known)
    asked = queue("uncertain", task)
    assert "stood near" in asked[0].text
    assert set(asked[: len(task.unlabelled)]) == set(task.unlabelled)
    assert set(asked) == {*task.unlabelled, *known}


def test_blank_dev_and_test_rows_are_neither_asked_about_nor_learned():
    waiting = tuple(replace(e, part=part) for e, part in zip(TASK.unlabelled, ["train", "dev", "test"], strict=False))
    task = replace(TASK, unlabelled=waiting)
    assert set(queue("uncertain", task)) == {*task.train, waiting[0]}
    learner = learner_for(task)
    learner.update({example.uid: "New" for example in waiting})
    assert (learner.targets[-3:] >= 0).tolist() == [True, False, False]


def test_suggestions_follow_a_rename_and_its_undoing():
    learner, rows = learner_for(TASK), np.arange(len(TASK.examples))
    before = learner.suggestions(rows)
    learner.update({}, {"Other": "None"})
    assert learner.suggestions(rows) == [label.replace("Other", "None") for label in before]
    assert learner.curve == {0: 100}
    learner.update({})
    assert learner.suggestions(rows) == before


def test_a_wrong_label_is_suspected_until_it_is_settled(workspace):
    dataset = keep_toy(workspace, replace(TASK, train=(replace(TASK.train[0], label="Other"), *TASK.train[1:])))
    (task,) = dataset.tasks
    assert queue("suspects", task) == [task.train[0]]
    settle(workspace, dataset, task.train[0], "Other")
    assert queue("suspects", task, judgements(workspace, dataset)) == []


def test_each_annotator_has_their_own_queues(workspace, toy):
    def now(name, **options):
        return queue(name, toy.tasks[0], judgements(workspace, toy), **options)

    first, second, third = now("order")[:3]
    assert (first, second, third) == TASK.unlabelled[:3]
    set_label(workspace, toy, first, "Other")
    set_label(workspace, toy, second, None, kind="skip")
    assert (now("order")[0], now("mine"), now("skipped")) == (third, [first], [second])
    assert now("order", annotator="bob")[0] == first
    assert now("disagreements") == []
    set_label(workspace, toy, first, "Part(e1,e2)", "bob")
    assert now("disagreements") == [first]
    assert now("order", search="THING17") == [TASK.train[17]]


@pytest.mark.parametrize("name", ["uncertain", "random"])
def test_row_order_does_not_change_a_queue(name):
    task = with_uids(make_task(train=0, test=0))
    assert queue(name, task) == queue(name, replace(task, unlabelled=task.unlabelled[::-1]))
    assert queue(name, task) != list(task.unlabelled)


@pytest.mark.parametrize("name", QUEUES)
def test_an_empty_task_has_empty_queues(name):
    task = Task("empty", ())
    assert upcoming(name, task, Judgements(), "me", None, 5) == ([], 0)
