"""The Home page."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from relsim_core.data.releases import RELEASES
from relsim_core.evaluation.tables import relation_table
from relsim_core.ui import theme
from relsim_core.ui.comparison import choose_rivals, compared
from relsim_core.ui.fetch import fetch_button
from relsim_core.ui.frame import link_to
from relsim_core.ui.guard import guarded
from relsim_core.ui.pickable import bars
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import caption, figure
from relsim_core.ui.view import View
from relsim_core.workspace.downloads import is_fetched

_COLUMNS = ["task", "train", "test", "score", "precision", "recall", "F1"]
_NEXT = {
    "Explore": "See the evidence and the neighbours behind a prediction.",
    "Tune": "Drag the five weights and watch the score follow.",
    "Errors": "Find out why it goes wrong, and fix labels.",
    "Data": "Bring your own file, in any common format.",
}


def draw(view: View) -> None:
    st.title("RelSim")
    st.markdown(
        "Classifies the semantic relation between two nouns (*coffee*, *guy*: Product-Producer), and shows why.  \n"
        "Choose data and a system in the sidebar; then explore the evidence, tune the weights and fix the errors."
    )
    with guarded():
        _scores(view)
    for column, (page, about) in zip(st.columns(len(_NEXT), border=True), _NEXT.items(), strict=True):
        with column:
            link_to(page)
            caption(about)
    if missing := [name for name in RELEASES if not is_fetched(name)]:
        with st.container(horizontal=True, vertical_alignment="center"):
            for name in missing:
                if fetch_button(name):
                    select_data(name)
                    st.rerun()


def _scores(view: View) -> None:
    result = view.evaluation()
    by_task = view.derived(("scores", *result.outcomes), lambda progress: result.table())
    overall = by_task.frame.iloc[-1]
    left, right = st.columns([2, 3], gap="large")
    with left:
        figure(
            f"{view.recipe.system} on {view.dataset.name}: {result.method} {result.metric}",
            f"{result.score:.1f}",
            f"95% interval {overall['low']:.1f} to {overall['high']:.1f}. {result.caveat}",
        )
        systems, differences = compared(view, choose_rivals(view))
        _ranking(systems.frame)
        for row in differences.frame.to_dict("records"):
            verdict = "significant" if row["significant"] == "yes" else "not significant"
            caption(f"{row['system']} against {row['against']}: {row['Δ']:+.1f}, {verdict} (p = {row['p']:.2g}).")
    with right:
        table = replace(by_task, title="By task", frame=by_task.frame[_COLUMNS], note="")
        if len(result.runs) == 1:
            table = replace(relation_table(result.outcomes[0]), decimals=1)
        show_table(table, downloads=False, max_rows=10)
        if view.dataset.credit:
            caption(f"Data: {view.dataset.credit}")


def _ranking(frame: pd.DataFrame) -> None:
    scores = {
        f"{row['system']}{' (published)' * (row['source'] == 'published')}": row["score"]
        for row in frame.sort_values("score", ascending=False).to_dict("records")
    }
    chart = bars(
        scores, lambda name: theme.NEUTRAL if name.endswith("(published)") else theme.RIGHT, ".1f", largest=100
    )
    st.html(f'<div class="relsim-ranking">{chart}</div>')
