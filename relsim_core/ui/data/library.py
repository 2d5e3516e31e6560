"""The user's datasets: open, rename, remove and restore them."""

from collections.abc import Callable

import streamlit as st

from relsim_core.ui import url_state
from relsim_core.ui.guard import callback, guarded
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.text import caption, heading, notice
from relsim_core.ui.view import View
from relsim_core.workspace import library
from relsim_core.workspace.store import Workspace


def library_panel(view: View, open_dataset: Callable[[str], None]) -> None:
    heading("Your datasets")
    if names := library.imported_names(view.workspace):
        _kept(view, names, open_dataset)
    else:
        caption("None yet. What you import is kept on this computer until you remove it.")
    if removed := library.trash(view.workspace):
        _trash(view.workspace, removed)


def _kept(view: View, names: list[str], open_dataset: Callable[[str], None]) -> None:
    workspace = view.workspace
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = names.index(view.data) if view.data in names else 0
        name = st.selectbox("Your dataset", names, shown, label_visibility="collapsed")

        def remove() -> None:
            library.remove_dataset(workspace, name)
            if view.data == name:
                select_data("sample")

        st.button("Open it", on_click=open_dataset, args=(name,))
        with st.popover("Rename", key=f"rename-{name}"), guarded():
            with st.form(f"rename-form-{name}", border=False):
                new_name = st.text_input("New name", name).strip()
                submitted = st.form_submit_button("Save the name")
            if submitted:
                library.rename_dataset(workspace, name, new_name)
                if view.data == name:
                    url_state.put(data=new_name)
                st.rerun()
        about = "It goes to the trash with its annotations, and can be restored."
        st.button("Remove", key=f"remove-{name}", on_click=callback(remove), help=about)


def _trash(workspace: Workspace, removed: list[library.Entry]) -> None:
    heading("Trash")
    titles = {entry.id: f"{entry.name}, removed {entry.removed[:16].replace('T', ' ')} UTC" for entry in removed}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        id = st.selectbox(
            "Removed dataset", list(titles), format_func=lambda id: titles[id], label_visibility="collapsed"
        )
        st.button("Restore", on_click=callback(lambda: select_data(library.restore_dataset(workspace, id))))
        with st.popover("Delete", key=f"delete-{id}"):
            notice("This erases RelSim's copy of the data, and cannot be undone.")
            st.button(
                "Delete for good", type="primary", on_click=callback(lambda: library.delete_dataset(workspace, id))
            )
