"""All that depends on the data: the sidebar's choices, the marks on scores that are not the plain ones, the page."""

from importlib import import_module

import streamlit as st

from relsim_core.ui import tab_settings, url_state
from relsim_core.ui.frame import Page, Uses
from relsim_core.ui.sidebar import Sidebar, Unavailable, select_data
from relsim_core.ui.text import notice
from relsim_core.ui.view import View
from relsim_core.wording import counted
from relsim_core.workspace.corrections import Changes


def draw_content(page: Page) -> None:
    sidebar = Sidebar(page.uses)
    with st.sidebar:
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
    import_module(f"relsim_core.ui.{page.module}").draw(view)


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
