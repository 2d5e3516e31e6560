"""Sentences with their mentions and relations drawn on them, for any page."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import Any

import streamlit as st

from relsim_core.ui.text import asset
from relsim_core.ui.theme import LABEL_COLOURS

_ASSETS = {
    "html": '<div class="sentences"></div>',
    "css": asset("mark/drawing.css") + ".sentences .drawing { margin-bottom: 0.4rem; font-size: 17px; }",
    "js": asset("mark/drawing.js") + asset("mark/sentences.js"),
}


def type_colours(types: Iterable[str]) -> dict[str, str]:
    return dict(zip(types, cycle(LABEL_COLOURS), strict=False))


def show_marks(sentences: Sequence[Mapping[str, Any]], types: Iterable[str], key: str) -> str | None:
    """Returns the id of the link that was clicked last, which is shown as selected.

    A sentence has a `text`, `mentions` of `id`, `start`, `end` and `type`, and `links` of `id`, `modifier`, `head`,
    `label` and, if wanted, a `title` for its tooltip. A link's id must be unique among all the sentences.
    """
    clicked = st.session_state.get(key, {}).get("clicked")
    data = {"sentences": list(sentences), "colours": type_colours(types), "clicked": clicked}
    component = st.components.v2.component("relsim_marks", **_ASSETS)  # type: ignore[arg-type]
    component(key=key, data=data, on_clicked_change=lambda: None)
    return clicked
