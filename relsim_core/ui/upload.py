"""A file uploader that owns up to files it has lost."""

from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import DeletedFile

from relsim_core.ui.text import notice


def file_uploader(label: str, *arguments: Any, key: str, **options: Any) -> Any:
    """`st.file_uploader`. Uploads live in the server's memory, and the browser goes on listing them after a restart."""
    emptied = st.session_state.get(f"{key}-emptied", 0)
    widget_key = f"{key}-{emptied}" if emptied else key
    uploads = st.file_uploader(label, *arguments, key=widget_key, **options)
    listed = st.session_state.get(widget_key)
    if any(isinstance(file, DeletedFile) for file in (listed if isinstance(listed, list) else [listed])):
        st.session_state[f"{key}-emptied"], st.session_state[f"{key}-lost"] = emptied + 1, True
        st.rerun()
    if st.session_state.pop(f"{key}-lost", False):
        notice("The connection was lost, and the upload with it. Choose the file again.", "warning")
    return uploads
