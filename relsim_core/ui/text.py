"""Text that stays text. Streamlit reads Markdown in most places, and fetches the images in it."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from typing import Literal

import streamlit as st

from relsim_core.data.dataset import Example, Span
from relsim_core.data.markup import argument_marks, pieces

_NOTICES = 5


def asset(name: str) -> str:
    return files("relsim_core.ui").joinpath(name).read_text("utf-8")


def sentence_html(example: Example, margin: int | None = None) -> str:
    """The text with its arguments marked. `margin` keeps about that many characters before the first."""
    first = min(example.modifier_span, example.head_span)[0]
    start = 0 if margin is None else example.text.rfind(" ", 0, max(0, first - margin)) + 1
    marked = marked_html(example.text, argument_marks(example), start)
    return f"…{marked}" if start else marked


def marked_html(text: str, marks: Iterable[tuple[Span, str]], start: int = 0) -> str:
    """A mark is named `modifier`, `head` or `term`."""
    return "".join(
        f'<mark class="relsim-{name}" title="{name}">{escape(piece)}</mark>' if name else escape(piece)
        for piece, name in pieces(text, marks, start)
    )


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


def figure(label: str, value: str, detail: str = "", tooltip: str = "") -> None:
    st.html(
        f'<div class="relsim-figure" title="{escape(tooltip)}"><span class="relsim-caption">{escape(label)}</span>'
        f'<b>{escape(value)}</b><span class="relsim-caption">{escape(detail)}</span></div>'
    )


def show_lines(lines: Sequence[str], kind: Literal["info", "warning"]) -> None:
    """A notice of these lines, which scrolls if they are many."""
    if lines:
        with st.container(height=150 if len(lines) > _NOTICES else "content", border=False):
            notice("\n".join(lines), kind)
