"""The button that downloads a benchmark."""

import streamlit as st

from relsim_core.data.releases import RELEASES
from relsim_core.errors import RelSimError
from relsim_core.ui.text import notice
from relsim_core.ui.upload import file_uploader
from relsim_core.workspace import downloads
from relsim_core.workspace.store import Workspace


def fetch_button(name: str, workspace: Workspace) -> bool:
    """True on the run that fetched the benchmark. After a failure, it takes the archive as an upload."""
    if downloads.is_fetched(name, workspace):
        return False
    release, failure = RELEASES[name], f"fetch-failure-{name}"
    try:
        if st.button(f"Download {release.title}", key=f"fetch-{name}", help=release.credit):
            with st.spinner("Downloading"):
                downloads.fetch(name, None, workspace)
    except RelSimError as error:
        st.session_state[failure] = str(error)
    if failure in st.session_state and not downloads.is_fetched(name, workspace):
        notice(st.session_state[failure], "error")
        try:
            if upload := file_uploader(f"Or upload {release.archive} here", key=f"supply-{name}"):
                downloads.install(name, [(upload.name, upload.getvalue())], workspace)
        except RelSimError as error:
            notice(str(error), "error")
    return downloads.is_fetched(name, workspace)
