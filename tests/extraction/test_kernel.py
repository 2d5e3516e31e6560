import random
from dataclasses import replace

import numpy as np
import pytest

from relsim_core.data.dataset import Example
from relsim_core.encoder import one_pass as encoder
from relsim_core.encoder.one_pass import MAX_WORDS
from relsim_core.encoder.words import count_words
from relsim_core.models.kernel import fit, one_pass
from relsim_core.models.kernel.pair_space import similarities, within_limit
from relsim_core.models.kernel.system import Kernel
from relsim_core.models.saved_model import load


@pytest.fixture(scope="module")
def task(sample):
    return sample.tasks[0]


def test_each_sentence_is_read_once_for_all_its_pairs(tiny, task, monkeypatch):
    read, encode = [], encoder._encode
    monkeypatch.setattr(encoder, "_encode", lambda sentences, lm: read.extend(sentences) or encode(sentences, lm))
    system = Kernel(model=tiny).fit(task.train)
    predicted = system.predict(task.test)
    assert len(read) == len(set(read)) <= len({x.text for x in task.examples}) < len(task.examples) / 3
    assert task.metric.score([x.label for x in task.test], predicted.tolist()) > 50


def test_types_that_training_never_relates_are_never_related(trained, task):
    unrelated = [x for x in task.test if x.types[0] != "Drug"]
    assert set(trained.system.predict(unrelated)) == {"no_relation"}
    assert not trained.system.explain(unrelated[0]).contributions.any()


def test_held_out_scores_are_those_of_a_fit_without_the_document(trained):
    kernel = trained.system.variant_
    gram, goals = similarities(kernel._points, kernel._points).astype(float), kernel._goals()
    group = kernel._training.groups[0]
    rest = np.setdiff1d(np.arange(len(gram)), group)
    weights = np.linalg.solve(gram[np.ix_(rest, rest)] + one_pass.RIDGE * np.eye(len(rest)), goals[rest])
    expected = kernel._baseline + gram[np.ix_(group, rest)] @ weights
    assert np.allclose(kernel._held_out_scores[kernel._order[group]], expected, atol=1e-3)


@pytest.mark.parametrize("landmarks", [None, 90])
def test_an_explanation_adds_up_to_the_prediction(tiny, task, monkeypatch, landmarks):
    if landmarks:
        monkeypatch.setattr(fit, "EXACT_UP_TO", 10)
        monkeypatch.setattr(fit, "_MOST_LANDMARKS", landmarks)
    system = Kernel(model=tiny).fit(task.train)
    new = next(x for x in task.test if x.label == "treats")
    position = next(row for row, x in enumerate(task.train) if x.label == "causes")
    for target, odds in ((new, system.predict_proba([new])[0]), (position, system.held_out().probabilities[position])):
        explanation = system.explain(target)
        second, first = np.sort(odds)[-2:]
        assert explanation.bias + explanation.contributions.sum() == pytest.approx(np.log(first / second), abs=0.01)
    own_document = [x.document == task.train[position].document for x in task.train]
    assert not explanation.contributions[own_document].any()


def test_row_order_and_saving_change_nothing(tiny, task, trained, model_file):
    expected = trained.system.predict_proba(task.test)
    shuffled = Kernel(model=tiny, metric=task.metric).fit(random.Random(0).sample(task.train, len(task.train)))
    assert np.allclose(shuffled.predict_proba(task.test), expected, atol=1e-4)
    restored = load(model_file).system
    assert np.array_equal(restored.predict_proba(task.test), expected)
    related = next(x for x in task.test if x.label == "treats")
    assert np.allclose(restored.explain(related).contributions, trained.system.explain(related).contributions)


def test_random_labels_score_chance_even_with_copies(tiny, task):
    pick = random.Random(0).choice
    examples = [replace(x, label=pick("ab")) for x in task.train]
    examples += [replace(x, document=f"copy of {x.document}") for x in examples]
    held_out = Kernel(model=tiny).fit(examples).held_out()
    assert 0.42 < np.mean(np.array(held_out.labels) == [x.label for x in examples]) < 0.58


@pytest.mark.parametrize("gap", [0, 100, 280, 2000])
def test_a_long_text_is_cut_round_its_mentions(gap):
    text = "so " * 700 + "gout " + "and " * gap + "aspirin" + " too" * 700
    spans = [(text.index(word), text.index(word) + len(word)) for word in ("aspirin", "gout")]
    cut = within_limit(Example("", text, *spans))
    assert (cut.modifier, cut.head) == ("aspirin", "gout")
    assert count_words(cut.text) <= MAX_WORDS


def test_nested_and_touching_mentions_are_classified(trained):
    text, types = "lithium tremor", ("Drug", "Condition")
    pairs = [((0, 7), (0, 14)), ((0, 14), (8, 14)), ((0, 7), (8, 14)), ((0, 3), (3, 7))]
    odds = trained.system.predict_proba([Example("", text, *spans, types=types) for spans in pairs])
    assert np.allclose(odds.sum(axis=1), 1)
