"""Charts and lists as plain HTML that answers a click. They draw in a fraction of a Vega chart's time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape

import streamlit as st

from relsim_core.data.dataset import Example
from relsim_core.ui.text import asset, sentence_html

_JS = asset("pickable.js")
_MARGIN = 60


def pickable(html: str, key: str, on_pick: Callable[[str], None] | None = None) -> str | None:
    """The `data-pick` value just clicked. `on_pick` gets it before the page reruns."""

    def changed() -> None:
        if on_pick and (picked := st.session_state[key].get("pick")) is not None:
            on_pick(picked)

    component = st.components.v2.component("pickable", js=_JS, isolate_styles=False)
    return component(key=key, data={"html": html}, on_pick_change=changed).get("pick")


def attributes(pick: str | None, selected: bool = False, tooltip: str = "") -> str:
    marks = "" if pick is None else f' data-pick="{escape(pick)}"'
    if selected:
        marks += ' aria-pressed="true"'
    if tooltip:
        marks += f' title="{escape(tooltip)}"'
    return marks


def bars(
    values: Mapping[str, float],
    colour: str | Callable[[str], str],
    number: str = ".4g",
    pick: Callable[[str], str] | None = None,
    selected: str | None = None,
    tooltips: Mapping[str, str] | None = None,
    largest: float | None = None,
) -> str:
    """A horizontal bar chart, each name written on its bar."""
    largest = largest or max(map(abs, values.values()), default=0) or 1
    rows = []
    for name, value in values.items():
        value_of_pick = pick(name) if pick else None
        marks = attributes(
            value_of_pick, bool(selected) and value_of_pick == selected, (tooltips or {}).get(name, name)
        )
        style = f"--share:{100 * abs(value) / largest:.1f}%;--colour:{colour(name) if callable(colour) else colour}"
        rows.append(
            f'<div class="relsim-bar" style="{style}"{marks}><span>{escape(name)}</span><i>{value:{number}}</i></div>'
        )
    return "".join(rows)


def stack(parts: Iterable[float], colours: Sequence[str], titles: Sequence[str], largest: float) -> str:
    """One bar divided into parts."""
    pieces = (
        f'<span style="width:{part / largest:.1%};background:{colour}" title="{escape(title)}: {part:.3f}"></span>'
        for part, colour, title in zip(parts, colours, titles, strict=False)
    )
    return f'<div class="relsim-stack">{"".join(pieces)}</div>'


def legend(colours: Sequence[str], titles: Sequence[str]) -> str:
    keys = (
        f'<span><i style="background:{c}"></i>{escape(title)}</span>' for c, title in zip(colours, titles, strict=False)
    )
    return f'<div class="relsim-legend">{"".join(keys)}</div>'


def example_row(example: Example, details: str, pick: str | None, selected: bool = False) -> str:
    """`details` is HTML."""
    return (
        f'<div class="relsim-row"{attributes(pick, selected)}>{excerpt(example)}'
        f'<div class="relsim-details">{details}</div></div>'
    )


def excerpt(example: Example) -> str:
    return f'<div class="relsim-excerpt">{sentence_html(example, _MARGIN)}</div>'


def scrolling(rows: Iterable[str], height: int, empty: str = "None.") -> str:
    content = "".join(rows) or f'<div class="relsim-caption">{escape(empty)}</div>'
    return f'<div class="relsim-scroll" style="max-height:{height}px">{content}</div>'
