"""What every page has: the menu, the sidebar, and the mark on scores that use corrections."""

import threading
from importlib import import_module
from typing import NamedTuple

import streamlit as st

from relsim_core.annotation.strikes import StruckSource
from relsim_core.paths import APP_ROOT
from relsim_core.ui import theme, url_state
from relsim_core.ui.guard import guarded, rerun_on_reconnection
from relsim_core.ui.shared import reserve_progress_place
from relsim_core.ui.sidebar import sidebar
from relsim_core.ui.text import asset, notice
from relsim_core.ui.view import View
from relsim_core.wording import counted


class Page(NamedTuple):
    script: str
    icon: str
    module: str
    """The one in this package whose `draw` takes the view."""


PAGES = {
    "Home": Page("app.py", "🏠", "home"),
    "Explore": Page("pages/Explore.py", "🔎", "explore.page"),
    "Tune": Page("pages/Tune.py", "🎚️", "tune.page"),
    "Errors": Page("pages/Errors.py", "🧩", "errors.page"),
    "Annotate": Page("pages/Annotate.py", "✏️", "annotate.page"),
    "Grammar": Page("pages/Grammar.py", "🌳", "grammar.page"),
    "Results": Page("pages/Results.py", "📊", "results"),
    "Data": Page("pages/Data.py", "📂", "data.page"),
}
# Tabs restored together would each enter the same libraries at another point, and could see one half imported.
_importing = threading.Lock()
_COLOURS = {**theme.ROLE_COLOURS, "right": theme.RIGHT, "wrong": theme.WRONG}
_STYLE = ":root {" + "".join(f"--{name}: {colour};" for name, colour in _COLOURS.items()) + "}" + asset("page.css")
_STYLE += asset("analysis.css")
_SCRIPT = f'<span class="relsim-unseen"></span><script>{asset("history.js")}</script>'


def show_page(name: str) -> None:
    st.set_page_config(f"{name} · RelSim", "🔗", layout="wide")
    url_state.read_url()
    st.html(f"<style>{_STYLE}</style>")
    with st.container(key="progress"):
        reserve_progress_place()
        st.html(_SCRIPT, unsafe_allow_javascript=True)
        rerun_on_reconnection()
    with guarded():
        with st.sidebar:
            _menu()
            view = sidebar()
        url_state.write_url()  # Already now, as the page may take long.
        with st.container(key="corrections", horizontal=True, vertical_alignment="center"):
            _mark_corrections(view)
        with _importing:
            page = import_module(f"relsim_core.ui.{PAGES[name].module}")
        page.draw(view)
    url_state.write_url()


def link_to(page: str, label: str | None = None) -> None:
    st.page_link(APP_ROOT / PAGES[page].script, label=label or page, icon=PAGES[page].icon)


def go_to(page: str, **changes: str | None) -> None:
    """Open another page on the same view, with these changes to the URL."""
    url_state.put(**changes)
    st.switch_page(APP_ROOT / PAGES[page].script)


def _menu() -> None:
    st.html('<div class="relsim-brand">RelSim</div>')
    with st.container(key="menu"):
        for page in PAGES:
            link_to(page)


def _mark_corrections(view: View) -> None:
    labels = view.corrections if view.loads and view.uses_corrections else 0
    terms = len(view.source.strikes) if isinstance(view.source, StruckSource) else 0
    used = [counted(n, what) for n, what in ((labels, "corrected or added label"), (terms, "struck term")) if n]
    if used:
        notice(f"Scores use your {' and '.join(used)}.", "warning")
        st.button("Use the original", type="tertiary", on_click=lambda: url_state.put(labels="original"))
    elif url_state.get("labels") == "original":
        notice("Scores leave out your corrections.")
        st.button("Use my corrections", type="tertiary", on_click=lambda: url_state.put(labels=None))
