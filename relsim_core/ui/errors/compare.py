"""Two systems or saved settings side by side."""

from dataclasses import replace

import streamlit as st

from relsim_core.evaluation.runs import Outcome
from relsim_core.evaluation.significance import compare
from relsim_core.models.neighbours.saved import load_settings, saved_names
from relsim_core.models.neighbours.weights import BASELINE
from relsim_core.models.systems import SYSTEMS
from relsim_core.ui import url_state
from relsim_core.ui.changes import fixed_and_broken
from relsim_core.ui.text import figure
from relsim_core.ui.view import View

_BASELINE, _SAVED = "neighbours, paraphrases only", "saved: "


def compare_runs(view: View, part: str) -> None:
    options = [*SYSTEMS, _BASELINE, *(_SAVED + name for name in saved_names())]
    system, columns = view.recipe.system, st.columns(3, gap="medium")
    with columns[0]:
        first = url_state.choice("From", options, "from", _BASELINE if system == "neighbours" else "neighbours")
    with columns[1]:
        second = url_state.choice("To", options, "to", system)
    before, after = _outcome(view, first, part), _outcome(view, second, part)
    for column, outcome in zip(columns, (before, after), strict=False):
        with column:
            figure(f"{outcome.metric.description} ({outcome.method})", f"{outcome.score:.1f}")
    result = view.derived(("comparison", before, after), lambda progress: compare([before], [after]))
    with columns[2]:
        figure(
            "Significant difference" if result.significant else "No significant difference",
            f"{result.difference:+.1f}",
            f"95% interval {result.interval[0]:+.1f} to {result.interval[1]:+.1f}; p = {result.p:.2g} by {result.test}",
        )
    fixed_and_broken(before, after, 380)


def _outcome(view: View, name: str, part: str) -> Outcome:
    if name in SYSTEMS:
        return view.using(name).outcome(part)
    view, setting = view.using("neighbours"), BASELINE
    if name.startswith(_SAVED):
        saved = load_settings(name.removeprefix(_SAVED))
        view, setting = View(view.data, replace(view.recipe, measure=saved.measure)), saved.of_task(view.task.name)
    return view.outcome(part, view.run(setting=setting))
