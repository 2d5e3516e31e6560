"""The button that opens a benchmark, and downloads it first if need be."""

import streamlit as st

from relsim_core.data.releases import RELEASES
from relsim_core.errors import RelSimError
from relsim_core.ui.guard import guarded
from relsim_core.ui.text import notice
from relsim_core.ui.upload import file_uploader
from relsim_core.workspace import downloads
from relsim_core.workspace.store import Workspace


def fetch_button(name: str, workspace: Workspace) -> bool:
    """True on the run that should open the benchmark. After a failed download, it takes the archive as an upload."""
    release, key = RELEASES[name], f"fetch-{name}"
    if downloads.is_fetched(name, workspace):
        return st.button(f"Open {release.title}", key=key, help=release.credit)
    failure = f"{key}-failure"
    if st.button(f"Download {release.title}", key=key, help=release.credit):
        try:
            with st.spinner("Downloading"):
                downloads.fetch(name, None, workspace)
            return True
        except RelSimError as error:
            st.session_state[failure] = str(error)
    if failure in st.session_state:
        notice(st.session_state[failure], "error")
        if upload := file_uploader(f"Or upload {release.archive} here", key=f"supply-{name}"):
            with guarded():
                downloads.install(name, [(upload.name, upload.getvalue())], workspace)
    return downloads.is_fetched(name, workspace)
