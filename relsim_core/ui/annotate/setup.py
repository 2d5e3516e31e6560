"""Start a project, define its labels and add sentences."""

import streamlit as st

from relsim_core.annotation.label_set import define, label_set, parse_relations, relations_text
from relsim_core.annotation.projects import Project, add_sentences, start_project
from relsim_core.data.dataset import Task
from relsim_core.data.decoding import decode
from relsim_core.data.limits import check_file_size
from relsim_core.ui import url_state
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.text import notice
from relsim_core.wording import counted
from relsim_core.workspace.library import free_name

_LABELS = "Labels, one a line, each with a definition after a colon if you like"
_EXAMPLE = "Cause-Effect: X brings about Y\nPart-Whole: X is a part of Y\nOther: none of these"


def new_project_tab() -> None:
    with st.form("new-project", border=False, enter_to_submit=False):
        left, right = st.columns([2, 3], gap="large")
        with left:
            name = st.text_input("Project name", free_name("my-project"))
            labels = st.text_area(_LABELS, placeholder=_EXAMPLE, height=190)
            about = "Each label but Other can then hold from the first argument to the second, or the other way."
            directed = st.checkbox("Relations have a direction", True, help=about)
            submitted = st.form_submit_button("Start the project", type="primary")
        with right:
            pasted, files = _sentence_inputs()
    if submitted:
        project = start_project(name, parse_relations(labels, directed), _text(pasted, files))
        select_data(project.task.name)
        st.rerun()


def setup_tab(task: Task, project: Project | None) -> None:
    left, right = st.columns([3, 2], gap="large") if project else (st.container(), None)
    with left:
        labels_form(task)
    if project and right:
        with right, st.form("more-sentences", border=False):
            pasted, files = _sentence_inputs()
            if st.form_submit_button("Add sentences"):
                added = len(add_sentences(project, _text(pasted, files)).sentences) - len(project.sentences)
                notice(f"Added {counted(added, 'new sentence')}.", "success")


def labels_form(task: Task) -> None:
    about = (
        "The order sets the keys. End a name in (e1,e2) to give it a direction. "
        "A label that examples have stays on offer, and is not renamed."
    )
    with st.form("label-set", border=False):
        text = st.text_area(_LABELS, relations_text(label_set(task)), placeholder=_EXAMPLE, height=300, help=about)
        submitted = st.form_submit_button("Save the labels", type="primary")
    if submitted:
        define(task, parse_relations(text, directed=False))
        url_state.put(step=None)
        st.rerun()


def _sentence_inputs() -> tuple[str, list]:
    about = "A sentence with <e1> and <e2> tags counts as marked. Repeated sentences are kept once."
    pasted = st.text_area("Sentences, one a line", height=230, help=about)
    return pasted, st.file_uploader("Or text files of them", ["txt"], accept_multiple_files=True)


def _text(pasted: str, files: list) -> str:
    for file in files:
        check_file_size(file.name, file.size)
    return "\n".join(filter(None, [pasted, *(decode(file.getvalue(), file.name) for file in files)]))
