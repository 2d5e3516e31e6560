"""A map of the examples, linked to a list of those selected on it."""

import pandas as pd
import streamlit as st

from relsim_core.data.metric import relation_of
from relsim_core.evaluation.projection import project
from relsim_core.ui import theme
from relsim_core.ui.changes import explore_link
from relsim_core.ui.frame import go_to
from relsim_core.ui.pickable import example_row, pickable, scrolling
from relsim_core.ui.text import caption, chip, heading
from relsim_core.ui.view import View

_LISTED = 50


def map_examples(view: View, part: str) -> None:
    import altair as alt  # a third of a second that only this tab should pay

    run, outcome = view.run(), view.outcome(part)
    rows, places = view.derived(("map", outcome), lambda progress: project(run.system, outcome.examples, progress))
    points = pd.DataFrame(
        {
            "row": rows,
            "x": places[:, 0],
            "y": places[:, 1],
            "sentence": [outcome.examples[row].text[:160] for row in rows],
            "label": [relation_of(outcome.gold[row]) for row in rows],
            "predicted": [outcome.predicted[row] for row in rows],
            "outcome": ["right" if outcome.correct[row] else "wrong" for row in rows],
        }
    )
    palette = theme.LABEL_COLOURS if points["label"].nunique() <= len(theme.LABEL_COLOURS) else None
    chart = (
        alt.Chart(points, height=520)
        .mark_point(filled=True, size=55, opacity=0.85)
        .encode(
            alt.X("x:Q", axis=None),
            alt.Y("y:Q", axis=None),
            alt.Color("label:N", scale=alt.Scale(range=palette) if palette else alt.Scale(scheme="tableau20")),
            alt.Shape("outcome:N", scale=alt.Scale(domain=["right", "wrong"], range=["circle", "cross"])),
            tooltip=["sentence:N", "label:N", "predicted:N"],
        )
        .add_params(alt.selection_interval(name="area"))
    )
    left, right = st.columns([3, 2])
    with left:
        area = st.altair_chart(chart, on_select="rerun", key=f"map-{id(outcome)}")["selection"].get("area")
        caption(
            f"t-SNE of {len(rows):,} of {len(outcome.gold):,} examples, as {run.system.name} sees them. Drag to select."
        )
    if area:
        points = points[points["x"].between(*sorted(area["x"])) & points["y"].between(*sorted(area["y"]))]
    entries = (
        example_row(
            outcome.examples[row],
            chip(outcome.gold[row], "right")
            + chip(f"predicted {outcome.predicted[row]}", "wrong") * (not outcome.correct[row]),
            f"{part}-{row}",
        )
        for row in points.sort_values("outcome", ascending=False, kind="stable")["row"][:_LISTED]
    )
    with right:
        heading(
            f"{len(points):,} {'selected' if area else 'on the map'}, {(points['outcome'] == 'wrong').sum():,} wrong"
        )
        picked = pickable(scrolling(entries, 520), "mapped")
    if picked:
        go_to("Explore", **explore_link(picked))
