"""Charts as files for a paper. The page draws its own, which answer clicks; these are drawn only when asked for."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import altair as alt
import pandas as pd
import streamlit as st
import vl_convert

from relsim_core.ui import theme
from relsim_core.ui.download import download_button

Drawing = Callable[[], alt.TopLevelMixin | str]
"""Gives an Altair chart or the text of an SVG."""
_HEXAGON = "M0,-1L.866,-.5V.5L0,1L-.866,.5V-.5Z"
# Labels are measured in the first font, and the next two have its widths. The left margin is for a wider one.
_LOOK = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "padding": {"left": 30, "top": 5, "right": 5, "bottom": 5},
}
_NAMES = alt.Y("name:N", sort=None, title=None, axis=alt.Axis(labelLimit=320))


def chart_downloads(name: str, make: Drawing, label: str = "Save chart", preview: bool = False) -> None:
    """A menu with SVG and PDF. `preview` shows the chart in it, for one that the page does not draw."""
    menu = st.popover(label, type="tertiary", key=f"chart-{name}", on_change="rerun" if preview else "ignore")
    with menu:
        with st.container(horizontal=True):
            download_button("SVG", lambda: to_svg(make()), f"{name}.svg", key=f"download-{name}.svg")
            download_button("PDF", lambda: to_pdf(make()), f"{name}.pdf", key=f"download-{name}.pdf")
        if preview:
            # Reserved before the menu opens, so that it opens on the side that has room.
            place = st.container(height=300, width=560, border=False)
            if menu.open:
                place.image(to_svg(make()))


def to_svg(chart: alt.TopLevelMixin | str) -> str:
    if isinstance(chart, str):
        return chart
    return vl_convert.vegalite_to_svg(chart.to_dict(), config=_LOOK, allowed_base_urls=[])


def to_pdf(chart: alt.TopLevelMixin | str) -> bytes:
    return vl_convert.svg_to_pdf(to_svg(chart))


def bar_chart(
    values: Mapping[str, float], title: str, colour: str | Callable[[str], str] = theme.RIGHT
) -> alt.TopLevelMixin:
    """Horizontal bars in the given order. `title` names the axis."""
    colours = [colour(name) if callable(colour) else colour for name in values]
    frame = pd.DataFrame({"name": list(values), "value": list(values.values()), "colour": colours})
    return (
        alt.Chart(frame, width=300)
        .mark_bar()
        .encode(
            alt.X("value:Q", title=title),
            _NAMES,
            alt.Color("colour:N", scale=None),
        )
    )


def paired_bar_chart(
    series: Mapping[str, Mapping[str, float]], title: str, colours: Sequence[str]
) -> alt.TopLevelMixin:
    """For each name, a bar from each series."""
    rows = [(name, of, value) for of, values in series.items() for name, value in values.items()]
    return (
        alt.Chart(pd.DataFrame(rows, columns=["name", "series", "value"]), width=300, height=alt.Step(10))
        .mark_bar()
        .encode(
            alt.X("value:Q", title=title),
            _NAMES,
            alt.YOffset("series:N", sort=None),
            alt.Color("series:N", title=None, scale=alt.Scale(domain=list(series), range=list(colours))),
        )
    )


def interval_chart(frame: pd.DataFrame, name: str, value: str, title: str) -> alt.TopLevelMixin:
    """A dot for each row's `value`, on a line from its `low` to its `high`."""
    points = pd.DataFrame({"name": frame[name], "value": frame[value], "low": frame["low"], "high": frame["high"]})
    base = alt.Chart(points, width=300).encode(_NAMES)
    dots = base.mark_circle(color=theme.RIGHT, size=60, opacity=1).encode(
        alt.X("value:Q", title=title, scale=alt.Scale(zero=False))
    )
    return base.mark_rule().encode(alt.X("low:Q", title=title), alt.X2("high:Q")) + dots


def line_chart(xs: Sequence[float], ys: Sequence[float], x_title: str, y_title: str) -> alt.TopLevelMixin:
    return (
        alt.Chart(pd.DataFrame({"x": xs, "y": ys}), width=300, height=220)
        .mark_line(color=theme.RIGHT, point=alt.OverlayMarkDef(color=theme.RIGHT))
        .encode(alt.X("x:Q", title=x_title), alt.Y("y:Q", title=y_title, scale=alt.Scale(zero=False)))
    )


def weight_triangle(scores: Mapping[tuple[int, int], float], title: str) -> alt.TopLevelMixin:
    """`scores` go by `w_mod` and `w_head` in tenths. `title` names the colour scale."""
    rows = [(head + (10 - mod - head) / 2, 10 - mod - head, score) for (mod, head), score in scores.items()]
    corners = pd.DataFrame({"x": [5, 0, 10], "y": [11.1, -1.1, -1.1], "name": ["relation", "modifier", "head"]})
    place = (
        alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-1, 11], nice=False)),
        alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-1.5, 11.5], nice=False)),
    )
    cells = alt.Chart(pd.DataFrame(rows, columns=["x", "y", "score"]), width=12 * 28, height=13 * 14 * math.sqrt(3))
    cells = cells.mark_point(shape=_HEXAGON, size=950, filled=True, opacity=1)
    coloured = cells.encode(*place, alt.Color("score:Q", title=title, scale=alt.Scale(scheme="viridis")))
    names = alt.Chart(corners).mark_text(fontSize=13).encode(*place, alt.Text("name:N"))
    return (coloured + names).configure_view(stroke=None)


def matrix_chart(
    rows: Sequence[str], columns: Sequence[str], counts: Mapping[tuple[int, int], int]
) -> alt.TopLevelMixin:
    """A confusion matrix. Shades go by the share of a row, so that a large class does not wash out the rest."""
    frame = pd.DataFrame(
        [(rows[r], columns[c], n) for (r, c), n in counts.items()], columns=["label", "predicted", "n"]
    )
    frame["share"] = 100 * frame["n"] / frame.groupby("label")["n"].transform("sum")
    # Past its greatest extent, an axis writes its title over the labels.
    room: dict[str, Any] = {"labelLimit": 240, "maxExtent": 260}
    base = alt.Chart(frame, width=alt.Step(36), height=alt.Step(24)).encode(
        alt.X("predicted:N", scale=alt.Scale(domain=list(columns)), axis=alt.Axis(labelAngle=-45, **room)),
        alt.Y("label:N", scale=alt.Scale(domain=list(rows)), axis=alt.Axis(**room)),
    )
    shade = alt.Color("share:Q", title="% of the row", scale=alt.Scale(scheme="blues", domain=[0, 100]))
    ink = alt.condition("datum.share > 55", alt.value("white"), alt.value("black"))
    return base.mark_rect().encode(shade) + base.mark_text(fontSize=10).encode(alt.Text("n:Q"), color=ink)
