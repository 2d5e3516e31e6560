"""Two systems, saved settings or recorded runs side by side, example by example."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import mode
from typing import Any

import streamlit as st

from relsim_core.evaluation.run_log import RecordedRun, RunLog
from relsim_core.evaluation.runs import Outcome
from relsim_core.evaluation.significance import compare
from relsim_core.evaluation.tables import p_text
from relsim_core.models.base import Ability
from relsim_core.models.config import Config
from relsim_core.models.measures import DEFAULT_MEASURE
from relsim_core.models.neighbours.system import Neighbours
from relsim_core.models.neighbours.weights import BASELINE
from relsim_core.models.predictions import Predictions
from relsim_core.models.registry import SYSTEMS
from relsim_core.models.saved_settings import load_settings, saved_names
from relsim_core.ui import tab_settings, url_state
from relsim_core.ui.changes import fixed_and_broken
from relsim_core.ui.errors.subject import Subject, is_quick_to_fit, recorded_outcome
from relsim_core.ui.errors.weights import undoable
from relsim_core.ui.text import caption, figure
from relsim_core.ui.view import View

_COMMONEST, _PARAPHRASES, _SAVED = "the commonest label", "neighbours, paraphrases only", "saved: "
_GUIDED = "Test examples guided its settings."


@dataclass(frozen=True, eq=False)
class _Side:
    outcome: Outcome
    config: Config | None
    """What Explore must show to explain it; None for predictions that no system made."""
    source: str = ""
    guided_by_test: bool = False


def compare_runs(subject: Subject) -> None:
    view = subject.view
    # The folds are the same for every system; each one's own way of holding out is not.
    part = "folds" if subject.part == "train" else subject.part
    runs = {run.title: run for run in RunLog(view.workspace).runs(view.dataset.id) if not run.is_end_to_end}
    saved = [_SAVED + name for name in saved_names(view.workspace, view.dataset)]
    options = [*SYSTEMS, _PARAPHRASES, _COMMONEST, *saved, *runs]
    system, columns = view.config.system, st.columns(3, gap="medium")
    titles = {name: runs[name].summary if name in runs else name for name in options}
    with columns[0]:
        first = url_state.choice("From", options, "from", _baseline(subject), format_func=titles.get)
    with columns[1]:
        ours = subject.own.title if subject.own else system
        second = url_state.choice("To", options, "to", ours, format_func=titles.get)
    sides = [
        _recorded(view, runs[name], part) if name in runs else _computed(view, name, part) for name in (first, second)
    ]
    for column, side in zip(columns, sides, strict=False):
        with column:
            label = f"{side.outcome.metric.description} ({side.outcome.method})"
            figure(label, f"{side.outcome.score:.1f}", _GUIDED if side.guided_by_test else "")
    before, after = (side.outcome for side in sides)
    result = view.derived(("comparison", before, after), lambda progress: compare([before], [after]))
    low, high = result.interval
    with columns[2]:
        figure(
            "Significant difference" if result.significant else "No significant difference",
            f"{result.difference:+z.1f}",
            f"95% interval {low:+z.1f} to {high:+z.1f}; {p_text(result.p)} by {result.test}",
        )
    fixed_and_broken(before, after, 340, lambda: _show_in_explore(view, sides[1]))
    if sides[1].config is None:
        caption(f"A click opens the example in Explore, which shows the evidence and the prediction of {system}.")
    elif part == "folds":
        caption("Explore holds out one example and not a whole fold, so its prediction may differ from the fold's.")


def _baseline(subject: Subject) -> str:
    """One that starts no long fit."""
    view = subject.view
    if subject.own:
        return view.config.system if is_quick_to_fit(view) else _COMMONEST
    return _PARAPHRASES if view.config.can(Ability.TUNE_LIVE) else _COMMONEST


def _computed(view: View, name: str, part: str) -> _Side:
    if name == _COMMONEST:
        return _Side(view.derived(("commonest", view.task.name, part), lambda progress: _commonest(view, part)), None)
    if name in SYSTEMS:
        view = view.using(name)
        return _Side(view.outcome(part), view.run().system.config, view.choices.source, view.guided_by_test)
    system, source, guided = Neighbours.name, view.choices.source, False
    options: Mapping[str, Any] = vars(BASELINE)
    if name.startswith(_SAVED):
        saved = load_settings(view.workspace, name.removeprefix(_SAVED))
        system, source, guided = saved.system, saved.source, saved.guided_by_test
        options = {"measure": DEFAULT_MEASURE} if system == Neighbours.name else {}
        options = {**options, **saved.options_for(view.dataset, view.task.name)}
    config = replace(view.choices, system=system, source=source).config().with_options(**options)
    return _Side(view.with_config(config).outcome(part), config, source, guided)


def _commonest(view: View, part: str) -> Outcome:
    task = view.task
    label = mode(sorted(str(example.label) for example in task.train))
    examples = task.parts.get(part, task.train)
    answers = Predictions.of_labels([label] * len(examples), [example.uid for example in examples])
    return Outcome.of(examples, answers, view.config.metric or task.metric, part, symmetric=task.symmetric)


def _recorded(view: View, run: RecordedRun, part: str) -> _Side:
    outcome, configs = recorded_outcome(view, run, part), run.inputs.get("configs", {})
    if (stored := configs.get(view.task.name)) is None:
        return _Side(outcome, None)
    source = stored["source"]["name"] if stored["source"] else ""
    return _Side(outcome, Config.from_dict(stored), source, run.signature.guided_by_test)


def _show_in_explore(view: View, side: _Side) -> None:
    """Put the tab on that side's system and weights. Errors offers the way back."""
    if not (config := side.config):
        return
    url_state.put(system=config.system)
    if config.takes("measure"):
        url_state.put(measure=config.option("measure"), source=side.source or None)
    with undoable(view):
        tab_settings.put_options(
            config, view.task, {name: value for name, value in config.options if name != "measure"}
        )
        if side.guided_by_test:
            tab_settings.put_guided_by_test(view.task, True)
