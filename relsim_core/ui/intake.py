"""An uploader for files that are taken in once, and then kept elsewhere."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from relsim_core.ui.upload import file_uploader


def take_uploads(label: str, key: str, take: Callable[[str, bytes], None], **options: Any) -> None:
    """`take` gets each file's name and content. The uploader is then emptied, ready for an edited version."""
    taken = st.session_state.get(f"{key}-taken", 0)
    uploads = file_uploader(label, accept_multiple_files=True, key=f"{key}-uploader-{taken}", **options)
    for upload in uploads:
        take(upload.name, upload.getvalue())
    if uploads:
        st.session_state[f"{key}-taken"] = taken + 1
        st.rerun()
