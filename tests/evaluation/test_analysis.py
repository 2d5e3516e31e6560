from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from relsim_core import Example, MaskedSource, Neighbours, Weights, evaluate, load_dataset, parse_tagged
from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric
from relsim_core.data.typed import parse_typed
from relsim_core.evaluation.causes import diagnose, diagnose_answers, doubtful_labels
from relsim_core.evaluation.confusion import MAX_LABELS, NO_ANSWER, REST, WRONG_DIRECTION, confusion
from relsim_core.evaluation.runs import Outcome, Run
from relsim_core.evaluation.scorers import Scored
from relsim_core.evaluation.slices import slice_names, slices_table
from relsim_core.models.base import HELD_OUT
from relsim_core.models.neighbours.weights import Setting, grid
from relsim_core.models.predictions import Predictions
from tests.plain import DictSource


def test_tuning_never_sees_a_test_label():
    sample = load_dataset("sample").only("Cause-Effect")
    spoiled = replace(
        sample, tasks=tuple(replace(t, test=tuple(replace(x, label="false") for x in t.test)) for t in sample.tasks)
    )
    for honest, blind in zip(evaluate(sample).runs, evaluate(spoiled).runs, strict=True):
        assert honest.system.setting_ == blind.system.setting_
        assert honest.outcome().predicted == blind.outcome().predicted


def test_each_cause_is_found_where_it_was_planted():
    kinds = {"tea": "drink", "milk": "drink", "saw": "tool", "axe": "tool", "pot": "vessel", "cup": "vessel"}
    source = DictSource({noun: {kind: 1} for noun, kind in kinds.items()}, {}, {})
    train = [Example.from_pair("tea", "x", "A(e1,e2)")] * 6
    train += [Example.from_pair("saw", "x", label) for label in "BC"] + [Example.from_pair("x", "pot", "C")]
    test = [
        Example.from_pair("milk", "y", "A(e2,e1)"),
        Example.from_pair("milk", "y", "B"),
        Example.from_pair("axe", "y", "B"),
        Example.from_pair("y", "cup", "C"),
    ]
    system = Neighbours(source, "cosine-frequency", Weights(1, 0, 0, 1, 0)).fit(train)
    outcome = Run(Task("t", tuple(train), tuple(test)), system).outcome()
    errors = {error.row: error for error in diagnose(system, outcome).errors}
    assert errors[0].causes == ("label unseen in training", "direction flipped", "no weights can")
    assert errors[1].causes == ("no weights can",)
    assert errors[2].causes == ("neighbours disagree", "decided by a tie", "no weights can")
    assert errors[3].causes == (
        "little evidence",
        "no close neighbour",
        "decided by a tie",
        "other weights would fix it",
    )
    assert (errors[2].misled_by, errors[3].misled_by) == (7, None)
    fix = grid()[np.flatnonzero(errors[3].fixing_weights)[0]]
    assert system.at(Setting(fix)).predict(test[3:]).tolist() == ["C"]


def test_a_cause_is_counted_among_right_answers_too():
    run = evaluate(load_dataset("sample-multiway"), Neighbours(MaskedSource())).runs[0]
    outcome = run.outcome()
    counted = outcome.correct & (np.array(outcome.gold) != "Other")
    blocs = [max(Counter(row).values()) for row in run.system.targets_[run.system.nearest(outcome.queries).positions]]
    among_right = diagnose(run.system, outcome).among_right
    assert 0 < among_right["neighbours disagree"] == np.mean(np.array(blocs)[counted] < 4)
    assert among_right["direction flipped"] == among_right["label probably wrong"] == 0


def test_a_label_is_doubted_for_a_stray_slip_and_not_for_a_habit_of_the_system():
    # Label 2 is a negative, of which a fifth look like label 0 and fool the system. Row 0 is a slip.
    gold = np.array([1] + [0] * 99 + [1] * 100 + [2] * 100)
    chosen = np.array([0] * 100 + [1] * 100 + [0] * 20 + [2] * 80)
    near = np.repeat(chosen[:, None], 5, axis=1)
    assert np.flatnonzero(doubtful_labels(gold, chosen, np.full(300, 0.95), near)).tolist() == [0]
    assert np.flatnonzero(doubtful_labels(gold, chosen, np.full(300, np.nan), near)).tolist() == [0]
    assert not doubtful_labels(gold, chosen, np.full(300, 0.6), near).any()
    # Where nine in ten are negatives, one false alarm in ten is a habit too.
    gold, chosen = np.array([0] * 90 + [2] * 910), np.array([0] * 100 + [2] * 900)
    assert not doubtful_labels(gold, chosen, np.full(1000, 0.95), np.repeat(chosen[:, None], 5, axis=1)).any()


def test_a_planted_label_is_called_probably_wrong():
    run = evaluate(load_dataset("sample-multiway"), Neighbours(MaskedSource())).runs[0]
    train, metric = run.task.train, run.task.metric
    truth = Predictions.of_labels([x.label for x in train])
    near = run.system.targets_[run.system.nearest(HELD_OUT).positions]
    typical = np.flatnonzero((near == run.system.targets_[:, None]).all(axis=1))[0]
    planted = [replace(x, label="Other") if row == typical else x for row, x in enumerate(train)]
    (error,) = diagnose(run.system, Outcome.of(planted, truth, metric, "train"), borrowed=True).errors
    assert error.row == typical and "label probably wrong" in error.causes


def test_outside_predictions_borrow_neighbours_but_no_weights():
    run = evaluate(load_dataset("sample-multiway"), Neighbours(MaskedSource())).runs[0]
    test = run.task.test
    theirs = Predictions.of_labels(["Unheard-Of", *(x.label for x in test[2:])], [x.uid for x in test[1:]])
    outcome = Outcome.of(test, theirs.select([x.uid for x in test]), run.task.metric, "test")
    errors = diagnose(run.system, outcome, borrowed=True).errors
    assert [(error.row, error.misled_by, error.fixing_weights) for error in errors] == [
        (0, None, None),
        (1, None, None),
    ]
    assert "no answer" in errors[0].causes and "no answer" not in errors[1].causes
    matrix = confusion(outcome, True)
    assert matrix.columns[matrix.cells[0][1]] == NO_ANSWER


def test_slices_by_columns_and_types_go_by_f1_where_most_pairs_are_unrelated():
    random, metric = np.random.default_rng(0), Metric("micro-f1", "none")
    gold = random.choice(["a", "b", "none"], 600, p=[0.05, 0.05, 0.9])
    predicted = np.where(random.random(600) < 0.85, gold, random.choice(["a", "b", "none"], 600))
    examples = [
        replace(
            Example.from_pair(f"x{row}", "y", str(label)),
            types=("Drug", "Gene" if row % 2 else "Disease"),
            notes=(("genre", "news" if row < 200 else "blog"), ("year", str(1900 + row // 4)), ("url", f"u{row}")),
        )
        for row, label in enumerate(gold)
    ]
    outcome = Outcome.of(examples, Predictions.of_labels(predicted.tolist()), metric, "test")
    frame = slices_table(outcome, slice_names(examples[:50], outcome)).frame.set_index("slice")
    assert set(frame["by"]) == {"mention types", "column genre", "column year", "nouns"}
    for name, rows in (("news", slice(200)), ("Drug → Gene", slice(1, None, 2)), ("1900 to 1949", slice(200))):
        expected = f1_score(gold[rows], predicted[rows], labels=["a", "b"], average="micro")
        assert frame["low"][name] < frame["micro-F1"][name] == pytest.approx(100 * expected)


def test_slices_cover_every_example_worst_first():
    run = evaluate(load_dataset("sample-multiway")).runs[0]
    outcome = run.outcome()
    frame = slices_table(outcome, slice_names(run.task.train, outcome, run.system), "FROM").frame
    assert set(frame.groupby("by")["examples"].sum()) == {len(outcome.gold)}
    assert set(frame.groupby("by")["errors"].sum()) == {(~outcome.correct).sum()}
    assert frame["accuracy"].is_monotonic_increasing
    assert ((frame["low"] <= frame["accuracy"]) & (frame["accuracy"] <= frame["high"])).all()
    having = sum("from" in example.text.lower() for example in outcome.examples)
    assert frame.set_index("slice")["examples"]["has “FROM”"] == having


def test_merging_directions_keeps_a_flipped_answer_off_the_diagonal():
    scored = Scored(["A(e1,e2)", "A(e2,e1)", "B"], ["A(e1,e2)", "A(e1,e2)", "A(e2,e1)"], Metric())
    merged = confusion(scored, True)
    assert (merged.columns, merged.cells) == (["A", "B", WRONG_DIRECTION], [(0, 0), (0, 2), (1, 0)])
    assert confusion(scored, False).cells == [(0, 0), (1, 0), (2, 1)]
    labels = [f"L{i:02}" for i in range(80)]
    crowded = confusion(Scored(labels, [*labels[:-1], "L78"], Metric()), False)
    assert crowded.rows[MAX_LABELS - 2 :] == ["L78", "L79", REST]


def test_only_right_answers_stand_on_the_diagonal_however_many_labels_are_pooled():
    labels = [f"L{i:02}" for i in range(80)]
    scored = Scored(labels * 2, labels + labels[1:] + labels[:1], Metric())
    assert [row == column for row, column in confusion(scored, False).cells] == scored.correct.tolist()


def test_predictions_are_sliced_by_confidence_and_diagnosed_without_a_system():
    examples = [Example.from_pair(f"x{row}", "y", label) for row, label in enumerate(["A(e1,e2)", "A(e2,e1)", "B"])]
    probabilities = np.array([[0.9, 0.1], [0.6, 0.4], [0.0, 1.0]])
    predictions = Predictions(("A(e1,e2)", "A(e2,e1)"), probabilities.argmax(axis=1), probabilities)
    outcome = Outcome.of(examples, predictions, Metric(), "test")
    assert slice_names([], outcome)["confidence"] == ["90% or more", "50 to 70%", "90% or more"]
    errors = diagnose_answers(predictions.classes, outcome).errors
    assert [(e.row, e.causes) for e in errors] == [(2, ("label unseen in training",)), (1, ("direction flipped",))]


def test_typed_text():
    assert parse_typed("coffee guy") == Example.from_pair("coffee", "guy")
    assert parse_typed("olive oil, glass bottle").pair == ("oil", "bottle")
    assert parse_typed("A <e2>bee</e2> makes <e1>honey</e1>") == parse_tagged("A <e2>bee</e2> makes <e1>honey</e1>")
    assert parse_typed("A bee makes honey") is None
