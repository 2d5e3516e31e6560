"""The Errors page."""

import streamlit as st

from relsim_core.evaluation.run_log import RecordedRun
from relsim_core.evaluation.slices import slice_names, slices_table
from relsim_core.ui import url_state
from relsim_core.ui.charts import interval_chart
from relsim_core.ui.errors.audit import audit_panel
from relsim_core.ui.errors.compare import compare_runs
from relsim_core.ui.errors.listing import list_errors
from relsim_core.ui.errors.map import map_examples
from relsim_core.ui.errors.subject import Subject, answered_parts, is_quick_to_fit
from relsim_core.ui.errors.weights import offer_undo
from relsim_core.ui.extract import mistakes
from relsim_core.ui.outside import own_runs, upload_predictions
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import caption, notice, title
from relsim_core.ui.view import View

_PARTS = {"test": "Test", "dev": "Dev", "train": "Train, held out"}
_EVERYTHING = "everything"


def draw(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        title("Errors", view.task.name)
        chooser = st.container(width="content")
        upload_predictions(view, _open_run)
        with chooser:
            own = _choose_predictions(view)
        parts = [part for part in _PARTS if view.task.parts[part]] or ["train"]
        if own:
            parts = answered_parts(view, own, parts) or parts
        part = url_state.switch("Part", parts, "part", then=_forget_selection, format_func=_PARTS.get)
    offer_undo(view)
    panels = {
        "Errors": list_errors,
        "Slices": _slices,
        "Compare": compare_runs,
        "Map": map_examples,
        "Suspect labels": lambda subject: audit_panel(subject.view),
    }
    if mistakes.applies(view):
        panels["End to end"] = lambda subject: mistakes.end_to_end_panel(subject.view)
    name, tab = url_state.tabs(list(panels), "analysis")
    with tab:
        borrows = bool(own) and name in ("Errors", "Slices") and _borrows(view)
        panels[name](Subject(view, part, own, borrows))


def _borrows(view: View) -> bool:
    if is_quick_to_fit(view):
        caption(f"Your predictions. Neighbours and evidence are borrowed from {view.config.system}, as is Explore.")
        return True
    label = f"Add similar examples and more causes, by fitting {view.config.system}"
    about = "Your model gives only its answers. The sidebar's system can lend its neighbours and evidence."
    return url_state.toggle(label, "borrow", help=about)


def _choose_predictions(view: View) -> RecordedRun | None:
    runs = {str(run.number): run for run in own_runs(view)}
    if url_state.get("run") and url_state.get("run") not in runs:
        notice("This data has no predictions of that number, so these are the sidebar's system's.", "warning")
        url_state.put(run=None)
    if not runs:
        return None
    titles = {"system": view.config.system} | {number: run.summary for number, run in runs.items()}
    chosen = url_state.choice(
        "Predictions",
        list(titles),
        "run",
        then=_forget_selection,
        format_func=titles.get,
        width=220,
        **url_state.UNLABELLED,
    )
    return runs.get(chosen)


def _open_run(number: int) -> None:
    url_state.put(run=str(number), part=None, to=None)
    _forget_selection()


def _forget_selection() -> None:
    url_state.put(cell=None, cause=None, error=None, fix=None)


def _slices(subject: Subject) -> None:
    outcome = subject.outcome
    train, system = subject.view.task.train, subject.system
    names = subject.view.derived(("slices", *subject.key), lambda progress: slice_names(train, outcome, system))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = url_state.choice("Slice by", [_EVERYTHING, *names], "by", width=260)
        search = url_state.text("And by a text search", "slice", placeholder="caused by", width=260).strip()
    chosen = names if by == _EVERYTHING else {by: names[by]}
    table = subject.view.derived(
        ("slices", by, search, *subject.key), lambda progress: slices_table(outcome, chosen, search)
    )
    measure = table.frame.columns[-3]
    named = table.frame.assign(slice=table.frame["by"] + ": " + table.frame["slice"])
    show_table(table, sign=subject.sign, chart=lambda: interval_chart(named, "slice", measure, measure))
