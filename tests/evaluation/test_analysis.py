from dataclasses import replace

import numpy as np

from relsim_core import Example, Neighbours, Weights, evaluate, load_dataset, parse_tagged
from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric
from relsim_core.data.typed import parse_typed
from relsim_core.evaluation.causes import explain_errors
from relsim_core.evaluation.confusion import MAX_LABELS, REST, WRONG_DIRECTION, confusion
from relsim_core.evaluation.runs import Run
from relsim_core.evaluation.scorers import Scored
from relsim_core.evaluation.slices import slice_names, slices_table
from relsim_core.models.neighbours.weights import Setting, grid
from tests.plain import DictSource


def test_tuning_never_sees_a_test_label():
    sample = load_dataset("sample")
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
    errors = {error.row: error for error in explain_errors(system, outcome)}
    assert errors[0].causes == ("direction flipped", "no weights can")
    assert errors[1].causes == ("no weights can", "label probably wrong")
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


def test_slices_cover_every_example_worst_first():
    run = evaluate(load_dataset("sample-multiway")).runs[0]
    outcome = run.outcome()
    frame = slices_table(outcome, slice_names(run.system, outcome), "FROM").frame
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


def test_typed_text():
    assert parse_typed("coffee guy") == Example.from_pair("coffee", "guy")
    assert parse_typed("olive oil, glass bottle").pair == ("oil", "bottle")
    assert parse_typed("A <e2>bee</e2> makes <e1>honey</e1>") == parse_tagged("A <e2>bee</e2> makes <e1>honey</e1>")
    assert parse_typed("A bee makes honey") is None
