"""Text that stays text. Streamlit reads Markdown in most places, and fetches the images in it."""

from html import escape
from importlib.resources import files
from typing import Literal

import streamlit as st

from relsim_core.data.dataset import Example


def asset(name: str) -> str:
    return files("relsim_core.ui").joinpath(name).read_text("utf-8")


def sentence_html(example: Example, margin: int | None = None) -> str:
    """The text with its arguments marked. `margin` keeps about that many characters before the first."""
    marks = sorted([(example.modifier_span, "modifier"), (example.head_span, "head")])
    position = 0 if margin is None else example.text.rfind(" ", 0, max(0, marks[0][0][0] - margin)) + 1
    html = "…" * (position > 0)
    for (start, end), role in marks:
        start = max(start, position)
        html += escape(example.text[position:start])
        html += f'<mark class="relsim-{role}" title="{role}">{escape(example.text[start:end])}</mark>'
        position = max(position, end)
    return html + escape(example.text[position:])


def chip(text: str, kind: str = "", tooltip: str = "") -> str:
    """HTML for a small label. `kind` is `right`, `wrong`, `note` or nothing."""
    return f'<span class="relsim-chip {kind}" title="{escape(tooltip)}">{escape(text)}</span>'


def show_sentence(example: Example) -> None:
    st.html(f'<div class="relsim-sentence">{sentence_html(example)}</div>')


def title(page: str, subject: str) -> None:
    st.html(f'<h1 class="relsim-title">{escape(page)} <span>{escape(subject)}</span></h1>')


def caption(text: str) -> None:
    st.html(f'<div class="relsim-caption">{escape(text)}</div>')


def heading_html(text: str, aside: str = "", tooltip: str = "") -> str:
    aside = f' <span class="relsim-caption">{escape(aside)}</span>' if aside else ""
    return f'<div class="relsim-heading" title="{escape(tooltip)}">{escape(text)}{aside}</div>'


def heading(text: str, tooltip: str = "") -> None:
    st.html(heading_html(text, tooltip=tooltip))


def notice(text: str, kind: Literal["info", "success", "warning", "error", "fault"] = "info") -> None:
    role = "alert" if kind in ("error", "fault") else "status"
    st.html(f'<div class="relsim-notice relsim-{kind}" role="{role}">{escape(text)}</div>')


def figure(label: str, value: str, detail: str = "") -> None:
    st.html(
        f'<div class="relsim-figure"><span class="relsim-caption">{escape(label)}</span><b>{escape(value)}</b>'
        f'<span class="relsim-caption">{escape(detail)}</span></div>'
    )
