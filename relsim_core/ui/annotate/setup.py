"""The Label set tab: define labels, and rename or merge them."""

import streamlit as st

from relsim_core.annotation.decisions import last_rename, rename_labels, undo
from relsim_core.annotation.label_set import define, label_set, parse_relations, relations_text
from relsim_core.data.dataset import Dataset, Task
from relsim_core.ui import url_state
from relsim_core.ui.guard import callback, guarded
from relsim_core.ui.tab_settings import annotator_name
from relsim_core.ui.text import caption, heading
from relsim_core.workspace.store import Workspace

_LABELS = "Labels, one a line, each with a definition after a colon if you like"
_EXAMPLE = "Cause-Effect: X brings about Y\nPart-Whole: X is a part of Y\nOther: none of these"


def label_set_tab(workspace: Workspace, dataset: Dataset, task: Task) -> None:
    left, right = st.columns([3, 2], gap="large")
    with left, guarded():
        labels_form(workspace, dataset, task)
    with right, guarded():
        _rename_form(workspace, dataset, task)


def labels_form(workspace: Workspace, dataset: Dataset, task: Task) -> None:
    about = "The order sets the keys. End a name in (e1,e2) to give it a direction. A label in use stays on offer."
    relations = label_set(workspace, dataset, task)
    with st.form("label-set", border=False):
        text = st.text_area(_LABELS, relations_text(relations), placeholder=_EXAMPLE, height=300, help=about)
        submitted = st.form_submit_button("Save the labels", type="primary")
    if submitted:
        known = [relation.labels[0] for relation in relations]
        define(workspace, dataset, task, parse_relations(text, directed=False, known=known))
        url_state.put(step=None)
        st.rerun()


def _rename_form(workspace: Workspace, dataset: Dataset, task: Task) -> None:
    heading("Rename or merge")
    everywhere = ", in every task" if len(dataset.tasks) > 1 else ""
    caption(f"It changes the source's labels and everyone's annotations{everywhere}. Your file stays as it is.")
    names = list(dict.fromkeys(relation.name for relation in label_set(workspace, dataset, task)))
    with st.form("rename-labels", border=False):
        old = st.multiselect("Labels", names, placeholder="Choose one, or several to merge")
        new = st.text_input("New name", help="The name of another label merges them into it.")
        submitted = st.form_submit_button("Rename")
    if submitted:
        rename_labels(workspace, dataset, old, new, annotator_name())
        st.rerun()
    if step := last_rename(workspace, dataset):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Undo", on_click=callback(lambda: undo(workspace, dataset, step.token, annotator_name())))
            caption(f"Renamed {step.description}.")
