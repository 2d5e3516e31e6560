"""A map of the examples, linked to a list of those selected on it."""

from functools import partial

import altair as alt
import numpy as np
import pandas as pd
import streamlit as st

from relsim_core.caching import digest
from relsim_core.data.metric import relation_of
from relsim_core.evaluation.projection import project
from relsim_core.evaluation.runs import Outcome
from relsim_core.ui import theme
from relsim_core.ui.changes import answer_of, explore_link, wrong_answer
from relsim_core.ui.charts import chart_downloads
from relsim_core.ui.errors.subject import Subject
from relsim_core.ui.frame import go_to
from relsim_core.ui.paging import paged
from relsim_core.ui.pickable import example_row, pickable, scrolling
from relsim_core.ui.text import caption, chip, heading

_PAGE = 50


def map_examples(subject: Subject) -> None:
    system, outcome = subject.view.run().system, subject.outcome
    rows, places = subject.view.derived(("map", outcome, system.config), partial(project, system, outcome))
    points = _points(outcome, rows, places)
    chart, key = _chart(points), f"map-{digest(places)}"
    left, right = st.columns([3, 2])
    with left:
        selectable = chart.add_params(alt.selection_interval(name="area"))
        area = st.altair_chart(selectable, on_select="rerun", key=key)["selection"].get("area")
        with st.container(horizontal=True, vertical_alignment="center"):
            caption(
                f"t-SNE of {len(rows):,} of {len(outcome.gold):,} examples, as {system.name} sees them. Drag to select."
            )
            chart_downloads("map", lambda: chart.properties(width=500))
    if area:
        points = points[points["x"].between(*sorted(area["x"])) & points["y"].between(*sorted(area["y"]))]
    wrong_first = points.sort_values("outcome", ascending=False, kind="stable")["row"].tolist()
    with right:
        wrong = (points["outcome"] == "wrong").sum()
        heading(f"{len(points):,} {'selected' if area else 'on the map'}, {wrong:,} wrong")
        entries = [_entry(outcome, row) for row in paged(wrong_first, f"{key}-{len(points)}", _PAGE)]
        picked = pickable(scrolling(entries, 470), "mapped")
    if picked:
        go_to("Explore", **explore_link(picked))


def _points(outcome: Outcome, rows: np.ndarray, places: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "row": rows,
            "x": places[:, 0],
            "y": places[:, 1],
            "sentence": [outcome.examples[row].text[:160] for row in rows],
            "label": [relation_of(outcome.gold[row]) for row in rows],
            "predicted": [answer_of(outcome, row) for row in rows],
            "outcome": np.where(outcome.correct[rows], "right", "wrong"),
        }
    )


def _chart(points: pd.DataFrame) -> alt.Chart:
    few = points["label"].nunique() <= len(theme.LABEL_COLOURS)
    return (
        alt.Chart(points, height=520)
        .mark_point(filled=True, size=55, opacity=0.85)
        .encode(
            alt.X("x:Q", axis=None),
            alt.Y("y:Q", axis=None),
            alt.Color("label:N", scale=alt.Scale(range=theme.LABEL_COLOURS) if few else alt.Scale(scheme="tableau20")),
            alt.Shape(
                "outcome:N",
                scale=alt.Scale(domain=["right", "wrong"], range=["circle", "cross"]),
                legend=alt.Legend(symbolFillColor=theme.NEUTRAL),
            ),
            tooltip=["sentence:N", "label:N", "predicted:N"],
        )
    )


def _entry(outcome: Outcome, row: int) -> str:
    details = chip(outcome.gold[row], "right")
    if not outcome.correct[row]:
        details += wrong_answer(outcome, row)
    return example_row(outcome.examples[row], details, outcome.place(row))
