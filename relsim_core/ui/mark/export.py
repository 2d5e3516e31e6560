"""The Export tab."""

import streamlit as st

from relsim_core.annotation.marking.project import Project
from relsim_core.data.dataset import Dataset
from relsim_core.data.writing import FORMATS
from relsim_core.progress import Progress
from relsim_core.ui.download import download_dataset
from relsim_core.ui.frame import link_to
from relsim_core.ui.shared import Shared
from relsim_core.ui.text import caption, heading, show_lines
from relsim_core.wording import counted
from relsim_core.workspace.corrections import corrected
from relsim_core.workspace.excerpts import finished_only

_exports = Shared(2)


def export_tab(project: Project) -> None:
    names = ["brat", *(name for name in FORMATS if name != "brat")]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        format = st.selectbox("Format", names, format_func=lambda name: FORMATS[name].title, width=220)
        about = "Every document as it came, with its own offsets and with the marks of unfinished sentences."
        is_whole = st.checkbox("Whole documents, finished or not", help=about)

        def gather(progress: Progress) -> Dataset:
            dataset = corrected(project.workspace, project.dataset)
            return dataset if is_whole else finished_only(dataset)

        # The project is in the key, since adding documents leaves the log as it is.
        dataset = _exports.get((project, project.revision, is_whole), gather)
        if not dataset.documents:
            caption("No sentence is finished yet.")
            return
        lost = download_dataset(dataset, format, f"{dataset.name}-marked")
    mentions = sum(len(document.mentions) for document in dataset.documents)
    relations = sum(len(document.relations) for document in dataset.documents)
    about = f"{counted(len(dataset.documents), 'document')}, {counted(mentions, 'mention')}"
    caption(f"{about} and {counted(relations, 'relation')}.")
    if not is_whole and project.counts().finished < len(project.places):
        caption(
            "Unfinished and disputed sentences are left out, as other tools would take their unlinked pairs for "
            "negatives. A document that is partly finished gives one for each run of finished sentences."
        )
    show_lines(lost, "warning")
    heading("Or go on here")
    link_to("Extract", "Train a model on these marks, and extract relations from new text")
    link_to("Results", "Score a model on them")
