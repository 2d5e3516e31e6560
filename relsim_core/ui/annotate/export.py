"""The Export tab."""

import pandas as pd
import streamlit as st

from relsim_core.annotation.export import Annotated, annotated, with_predictions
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
    examples = dataset.examples
    unlabelled = sum(example.label is None for example in examples)
    shown = f" The first {_PREVIEW} are shown." if len(examples) > _PREVIEW else ""
    caption(f"{counted(len(examples), 'example')}, {unlabelled:,} without a label.{shown}")
    first = ["id", "label", "label source", "modifier", "head", "sentence"]
    rows = [
        dict(e.notes)
        | columns.get(e.uid, {})
        | dict(zip(first, (e.id, e.label, e.label and e.given_by, e.modifier, e.head, e.text), strict=True))
        for e in examples[:_PREVIEW]
    ]
    names = list(dict.fromkeys([*first, *(name for row in rows for name in row)]))
    st.dataframe(pd.DataFrame(rows, columns=names), hide_index=True, placeholder="")
