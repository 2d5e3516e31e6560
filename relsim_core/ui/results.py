"""The Results page."""

import streamlit as st

from relsim_core.evaluation.tables import relation_table
from relsim_core.papers.tables import paper_tables
from relsim_core.ui import url_state
from relsim_core.ui.comparison import choose_rivals, compared
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import caption, notice, title
from relsim_core.ui.view import View

_QUICK = 2000
_WAITS = {
    "a": "compares every example with every other under seven measures",
    "b": "parses every sentence and fits eight classifiers",
}


def draw(view: View) -> None:
    title("Results", view.dataset.name)
    titles = ["Paper A", "Paper B", "Systems"]
    # Paper A's tables are what the seven binary tasks are for; one task opens on its scores.
    name, tab = url_state.tabs(titles if len(view.dataset.tasks) > 1 else [titles[-1], *titles[:-1]], "results")
    with tab:
        if name == "Systems":
            _systems(view)
        else:
            _paper(view, name[-1].lower())


def _systems(view: View) -> None:
    systems, differences = compared(view, choose_rivals(view))
    show_table(systems)
    if len(differences.frame):
        show_table(differences)
    result = view.evaluation()
    show_table(view.derived(("scores", *result.outcomes), lambda progress: result.table()))
    if len(result.runs) == 1:
        show_table(relation_table(result.outcomes[0]))


def _paper(view: View, paper: str) -> None:
    dataset, asked = view.dataset, f"tables-{paper}"
    if paper == "b" and len(dataset.tasks) > 1:
        dataset = dataset.only(view.task.name)
        caption(f"Paper B treats one task at a time. This is {view.task.name}; the sidebar has the others.")
    if len(dataset.examples) > _QUICK and not url_state.get(asked):
        notice(f"This {_WAITS[paper]}: a few minutes the first time, and seconds after that.")
        st.button("Compute the tables", type="primary", on_click=lambda: url_state.put(**{asked: "yes"}))
        return
    view, key = view.using("neighbours"), ("tables", paper, dataset.tasks[0].name)
    for table in view.derived(key, lambda progress: paper_tables(dataset, paper, view.recipe, progress)):
        show_table(table)
