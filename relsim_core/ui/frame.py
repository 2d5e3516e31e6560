"""What every page has: the menu, the sidebar, and the marks on scores that are not the plain ones."""

import threading
from importlib import import_module
from itertools import groupby
from typing import NamedTuple

import streamlit as st

from relsim_core.paths import APP_ROOT
from relsim_core.ui import tab_settings, theme, url_state
from relsim_core.ui.delivery import forget_request
from relsim_core.ui.guard import guarded, rerun_on_reconnection
from relsim_core.ui.shared import reserve_progress_place
from relsim_core.ui.sidebar import Sidebar, Unavailable, Uses, select_data
from relsim_core.ui.text import asset, notice
from relsim_core.ui.view import View
from relsim_core.wording import counted
from relsim_core.workspace.corrections import Changes


class Page(NamedTuple):
    script: str
    icon: str
    module: str
    """The one in this package whose `draw` takes the view."""
    group: str
    uses: Uses


_PREPARE, _IMPROVE, _APPLY = "Prepare", "Understand and improve", "Report and apply"
_ALL = ~Uses.ALWAYS
PAGES = {
    "Home": Page("app.py", "🏠", "home", "", _ALL & ~Uses.TASK),
    "Data": Page("pages/Data.py", "📂", "data.page", _PREPARE, _ALL & ~Uses.TASK),
    "Mark": Page("pages/Mark.py", "🖍️", "mark.page", _PREPARE, Uses.MODEL),
    "Annotate": Page("pages/Annotate.py", "✏️", "annotate.page", _PREPARE, _ALL & ~(Uses.SYSTEM | Uses.SCORING)),
    "Explore": Page("pages/Explore.py", "🔎", "explore.page", _IMPROVE, _ALL),
    "Tune": Page("pages/Tune.py", "🎚️", "tune.page", _IMPROVE, _ALL),
    "Errors": Page("pages/Errors.py", "🧩", "errors.page", _IMPROVE, _ALL),
    "Grammar": Page("pages/Grammar.py", "🌳", "grammar.page", _IMPROVE, Uses.LABELS | Uses.TASK | Uses.SCORING),
    "Results": Page("pages/Results.py", "📊", "results", _APPLY, _ALL),
    "Extract": Page("pages/Extract.py", "⛏️", "extract.page", _APPLY, Uses.LABELS | Uses.MODEL),
}
# Tabs restored together would each enter the same libraries at another point, and could see one half imported.
_importing = threading.Lock()
_COLOURS = {**theme.ROLE_COLOURS, "right": theme.RIGHT, "wrong": theme.WRONG}
_VARIABLES = "".join(f"--{name}: {colour};" for name, colour in _COLOURS.items())
_STYLE = f"<style>:root {{{_VARIABLES}}}{asset('page.css')}{asset('analysis.css')}</style>"
_SCRIPT = f'<span class="relsim-unseen"></span><script>{asset("history.js")}</script>'


def show_page(name: str) -> None:
    st.set_page_config(f"{name} · RelSim", "🔗", layout="wide")
    url_state.read_url()
    st.html(_STYLE)
    with st.container(key="progress"):
        reserve_progress_place()
        st.html(_SCRIPT, unsafe_allow_javascript=True)
        rerun_on_reconnection()
    with guarded():
        _draw(PAGES[name])
    forget_request()
    url_state.write_url()


def link_to(page: str, label: str | None = None) -> None:
    # With the query, so that a link opened in a new tab shows the same data.
    script, icon = APP_ROOT / PAGES[page].script, PAGES[page].icon
    st.page_link(script, label=label or page, icon=icon, query_params=url_state.everything())


def go_to(page: str, **changes: str | None) -> None:
    """Open another page on the same view, with these changes to the URL."""
    url_state.put(**changes)
    st.switch_page(APP_ROOT / PAGES[page].script, query_params=url_state.everything())


def _draw(page: Page) -> None:
    sidebar = Sidebar(page.uses)
    with st.sidebar:
        _menu()
        with _importing:
            module = import_module(f"relsim_core.ui.{page.module}")
        view = sidebar.draw()
    url_state.write_url()  # Already now, as the page may take long.
    if sidebar.unavailable:
        _refuse(sidebar.unavailable[0])
        return
    with st.container(key="corrections", horizontal=True, vertical_alignment="center"):
        if Uses.LABELS in page.uses:
            _mark_corrections(view)
        if Uses.SYSTEM in page.uses and view.loads and view.guided_by_test:
            _mark_guidance(view)
    module.draw(view)


def _menu() -> None:
    st.html('<div class="relsim-brand">RelSim</div>')
    with st.container(key="menu"):
        for group, names in groupby(PAGES, lambda name: PAGES[name].group):
            if group:
                st.html(f'<div class="relsim-menu-group">{group}</div>')
            for name in names:
                link_to(name)


def _refuse(lack: Unavailable) -> None:
    """In place of the page: the scores of anything else would pass for those that the link asks for."""
    notice(
        f"This link asks for “{lack.wanted}” as its {lack.label.lower()}, which this workspace does not have. "
        f"Choose another in the sidebar, or go on with “{lack.instead}”.",
        "error",
    )

    def go_on() -> None:
        if lack.name == "data":
            select_data(lack.instead)
        else:
            url_state.put(**{lack.name: None})

    st.button("Go on", type="primary", on_click=go_on)


def _mark_corrections(view: View) -> None:
    changes = (view.changes if view.loads else None) or Changes()
    counts = (
        (changes.total - changes.marked, "corrected or added label"),
        (changes.marked, "marked document"),
        (len(view.choices.strikes), "struck term"),
    )
    if used := [counted(count, what) for count, what in counts if count]:
        notice(f"Scores use your {' and '.join(used)}.", "warning")
        st.button("Use the original", type="tertiary", on_click=lambda: url_state.put(labels="original"))
    elif url_state.get("labels") == "original":
        notice("Scores leave out your corrections.")
        st.button("Use my corrections", type="tertiary", on_click=lambda: url_state.put(labels=None))


def _mark_guidance(view: View) -> None:
    def auto_tune() -> None:
        for task in filter(tab_settings.guided_by_test, view.original_dataset.tasks):
            tab_settings.put_options(view.config, task, {})
            tab_settings.put_guided_by_test(task, False)

    notice("Test examples guided these weights, so their test score overstates them.", "warning")
    st.button("Use the auto-tuned weights", type="tertiary", on_click=auto_tune)
