"""The Export tab."""

from collections.abc import Mapping, Sequence

import pandas as pd
import streamlit as st

from relsim_core.annotation.export import Annotated, annotated, with_predictions
from relsim_core.data.dataset import Example
from relsim_core.progress import Progress
from relsim_core.ui.download import choose_format, download_dataset
from relsim_core.ui.shared import Shared
from relsim_core.ui.text import caption, notice, show_lines
from relsim_core.ui.view import View
from relsim_core.wording import counted
from relsim_core.workspace.events import Log
from relsim_core.workspace.loading import dataset_stamp
from relsim_core.workspace.updating import record_export

_PREVIEW = 500
_exports = Shared(3)


def export_tab(view: View) -> None:
    workspace, source, model = view.workspace, view.original_dataset, view.config.model
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        format = choose_format()
        annotators = st.checkbox("Annotators", help="Who gave which label, and the source's own.")
        history = st.checkbox("History", help="Every label, skip and undo, with its time.")
        predict = st.checkbox(
            "Let the model label the rest",
            disabled=not any(task.unlabelled for task in view.dataset.tasks),
            help="Its labels are marked as such, with a confidence. They are not stored.",
        )
        button = st.empty()

    def gather(progress: Progress) -> Annotated:
        result = annotated(workspace, source, annotators, history)
        return with_predictions(result, model, progress) if predict else result

    state = (view.data, dataset_stamp(view.data, workspace), Log(workspace, source.id).revision())
    key = (state, annotators, history, predict, model)
    gathered = _exports.get(key, gather)
    dataset, columns, notices = _exports.get((key, format), lambda progress: gathered.for_format(format))
    with button:
        name = f"{dataset.name}-annotated"
        lost = download_dataset(
            dataset, format, name, columns=columns, on_download=lambda: record_export(workspace, source)
        )
    for text in notices:
        notice(text)
    show_lines(lost, "warning")
    _preview(dataset.examples, columns)


def _preview(examples: Sequence[Example], added_columns: Mapping[str, Mapping[str, str]]) -> None:
    unlabelled = sum(example.label is None for example in examples)
    shown = f" The first {_PREVIEW} are shown." if len(examples) > _PREVIEW else ""
    caption(f"{counted(len(examples), 'example')}, {unlabelled:,} without a label.{shown}")
    rows = []
    for example in examples[:_PREVIEW]:
        own = {
            "id": example.id,
            "label": example.label,
            "label source": example.label and example.given_by,
            "modifier": example.modifier,
            "head": example.head,
            "sentence": example.text,
        }
        others = {**dict(example.notes), **added_columns.get(example.uid, {})}
        rows.append(own | {name: value for name, value in others.items() if name not in own})
    st.dataframe(pd.DataFrame(rows), hide_index=True, placeholder="")
