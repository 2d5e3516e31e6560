"""The Home page."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from relsim_core.data.releases import RELEASES
from relsim_core.evaluation.tables import p_text, relation_table
from relsim_core.ui import theme
from relsim_core.ui.charts import bar_chart, chart_downloads
from relsim_core.ui.comparison import choose_rivals, compared, with_baselines
from relsim_core.ui.fetch import fetch_button
from relsim_core.ui.frame import link_to
from relsim_core.ui.guard import guarded
from relsim_core.ui.pickable import bars
from relsim_core.ui.recording import record_view
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import caption, figure
from relsim_core.ui.view import View
from relsim_core.workspace.downloads import is_fetched

_COLUMNS = ["task", "train", "dev", "test", "score", "precision", "recall", "F1"]
_PUBLISHED = " (published)"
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
    if missing := [name for name in RELEASES if not is_fetched(name, view.workspace)]:
        with st.container(horizontal=True, vertical_alignment="center"):
            for name in missing:
                if fetch_button(name, view.workspace):
                    select_data(name)
                    st.rerun()


def _scores(view: View) -> None:
    result, run = view.evaluation(), record_view(view).run
    by_task = view.derived(("scores", *result.outcomes), lambda progress: result.table())
    left, right = st.columns([2, 3], gap="large")
    with left:
        figure(
            f"{view.config.system} on {view.dataset.name}: {result.method} {result.metric}",
            f"{result.score:.1f}",
            f"95% interval {run.low:.1f} to {run.high:.1f}. {result.caveat} {run.signature.warning}",
        )
        runs = compared(view, choose_rivals(view))
        _ranking(with_baselines(view, runs).frame, result.metric)
        for earlier, later, change in runs.differences:
            verdict = "significant" if change.significant else "not significant"
            caption(f"{later} against {earlier}: {change.difference:+z.1f}, {verdict} ({p_text(change.p)}).")
    with right:
        table = replace(by_task, title="By task", frame=by_task.frame.filter(_COLUMNS), note="")
        if len(result.runs) == 1:
            table = replace(relation_table(result.outcomes[0]), decimals=1)
        show_table(table, downloads=False, max_rows=10)
        if view.dataset.credit:
            caption(f"Data: {view.dataset.credit}")


def _ranking(frame: pd.DataFrame, metric: str) -> None:
    scores = {
        row["system"] + (_PUBLISHED if row["source"] == "published" else ""): row["score"]
        for row in frame.sort_values("score", ascending=False).to_dict("records")
    }

    def colour(name: str) -> str:
        return theme.NEUTRAL if name.endswith(_PUBLISHED) else theme.RIGHT

    st.html(f'<div class="relsim-ranking">{bars(scores, colour, ".1f", largest=100)}</div>')
    chart_downloads("ranking", lambda: bar_chart(scores, metric, colour))
