"""What every page has: its styles and the menu. These show at once, while the scientific libraries still load."""

import threading
from enum import Flag, auto
from importlib import import_module
from itertools import groupby
from typing import NamedTuple

import streamlit as st

from relsim_core.paths import APP_ROOT
from relsim_core.ui import theme, url_state
from relsim_core.ui.delivery import forget_request
from relsim_core.ui.guard import guarded, rerun_on_reconnection
from relsim_core.ui.shared import reserve_progress_place
from relsim_core.ui.text import asset


class Uses(Flag):
    """The choices that a page depends on, besides the data. The sidebar shows only these."""

    ALWAYS = 0
    LABELS = auto()
    """With or without the user's corrections. For a page that lacks this, the sidebar does not read the data."""
    TASK = auto()
    SYSTEM = auto()
    EVIDENCE = auto()
    MODEL = auto()
    SPLIT = auto()
    """The dev part's role, and the folds."""
    METRIC = auto()


class Page(NamedTuple):
    script: str
    icon: str
    module: str
    """The one in this package whose `draw` takes the view."""
    group: str
    uses: Uses


_PREPARE, _IMPROVE, _APPLY = "Prepare data", "Understand and improve", "Report and apply"
_ALL, _ONE_TASK = ~Uses.ALWAYS, Uses.LABELS | Uses.TASK | Uses.METRIC
PAGES = {
    "Home": Page("app.py", "🏠", "home", "", _ALL),
    "Data": Page("pages/Data.py", "📂", "data.page", _PREPARE, _ALL & ~Uses.TASK),
    "Mark": Page("pages/Mark.py", "🖍️", "mark.page", _PREPARE, Uses.MODEL),
    "Annotate": Page("pages/Annotate.py", "✏️", "annotate.page", _PREPARE, _ONE_TASK | Uses.MODEL),
    "Explore": Page("pages/Explore.py", "🔎", "explore.page", _IMPROVE, _ALL),
    "Tune": Page("pages/Tune.py", "🎚️", "tune.page", _IMPROVE, _ALL),
    "Errors": Page("pages/Errors.py", "🧩", "errors.page", _IMPROVE, _ALL),
    "Grammar": Page("pages/Grammar.py", "🌳", "grammar.page", _IMPROVE, _ONE_TASK | Uses.SPLIT),
    "Results": Page("pages/Results.py", "📊", "results", _APPLY, _ALL),
    "Extract": Page("pages/Extract.py", "⛏️", "extract.page", _APPLY, Uses.LABELS | Uses.MODEL),
}
_importing = threading.Lock()
_COLOURS = {**theme.ROLE_COLOURS, "right": theme.RIGHT, "wrong": theme.WRONG}
_VARIABLES = "".join(f"--{name}: {colour};" for name, colour in _COLOURS.items())
_STYLE = f"<style>:root {{{_VARIABLES}}}{asset('page.css')}{asset('analysis.css')}</style>"
_SCRIPT = f'<span class="relsim-unseen"></span><script>{asset("page.js")}</script>'


def show_page(name: str) -> None:
    st.set_page_config(f"{name} · RelSim", "🔗", layout="wide")
    url_state.read_url()
    st.html(_STYLE)
    with st.container(key="progress"):
        reserve_progress_place()
        st.html(_SCRIPT, unsafe_allow_javascript=True)
        rerun_on_reconnection()
    with st.sidebar:
        _menu()
    with guarded():
        with st.spinner("Starting RelSim"):
            import_pages()
        from relsim_core.ui.content import draw_content  # It needs scikit-learn, which the menu does not wait for.

        draw_content(PAGES[name])
    forget_request()
    url_state.write_url()


def import_pages() -> None:
    """The server starts on this while the browser opens.

    One thread at a time: two that enter a library at different points could each see it half imported.
    """
    with _importing:
        for module in ("content", *(page.module for page in PAGES.values())):
            import_module(f"relsim_core.ui.{module}")


def link_to(page: str, label: str | None = None) -> None:
    # With the query, so that a link opened in a new tab shows the same data.
    script, icon = APP_ROOT / PAGES[page].script, PAGES[page].icon
    st.page_link(script, label=label or page, icon=icon, query_params=url_state.everything())


def go_to(page: str, **changes: str | None) -> None:
    """Open another page on the same view, with these changes to the URL."""
    url_state.put(**changes)
    st.switch_page(APP_ROOT / PAGES[page].script, query_params=url_state.everything())


def _menu() -> None:
    st.html('<div class="relsim-brand">RelSim</div>')
    with st.container(key="menu"):
        for group, names in groupby(PAGES, lambda name: PAGES[name].group):
            if group:
                st.html(f'<div class="relsim-menu-group">{group}</div>')
            for name in names:
                link_to(name)
