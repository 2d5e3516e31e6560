"""The Errors page."""

import streamlit as st

from relsim_core.evaluation.slices import slice_names, slices_table
from relsim_core.ui import url_state
from relsim_core.ui.errors.audit import audit_panel
from relsim_core.ui.errors.compare import compare_runs
from relsim_core.ui.errors.listing import list_errors
from relsim_core.ui.errors.map import map_examples
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import title
from relsim_core.ui.view import View


def draw(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        title("Errors", view.task.name)
        part = url_state.switch(
            "Part",
            ("test", "train") if view.task.test else ("train",),
            "part",
            then=lambda: url_state.put(cell=None, error=None, page=None),
            format_func={"test": "Test", "train": "Train, held out"}.get,
        )
    panels = {"Errors": list_errors, "Slices": _slices, "Compare": compare_runs, "Map": map_examples}
    name, tab = url_state.tabs([*panels, "Suspect labels"], "analysis")
    with tab:
        if name in panels:
            panels[name](view, part)
        else:
            audit_panel(view)


def _slices(view: View, part: str) -> None:
    run, outcome = view.run(), view.outcome(part)
    names = view.derived(("slices", outcome), lambda progress: slice_names(run.system, outcome))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = url_state.several("Slice by", list(names), "by") or list(names)
        search = url_state.text("And by a text search", "slice", placeholder="caused by", width=260)
    show_table(slices_table(outcome, {name: names[name] for name in by}, search.strip()))
