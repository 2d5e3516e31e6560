"""The Export tab."""

import pandas as pd
import streamlit as st

from relsim_core.annotation.export import annotated
from relsim_core.data.dataset import Dataset
from relsim_core.ui.download import choose_format, download_dataset
from relsim_core.ui.shared import Shared
from relsim_core.ui.text import caption, notice, show_lines
from relsim_core.ui.view import View
from relsim_core.wording import counted
from relsim_core.workspace import log

_PREVIEW = 500
_exports = Shared(2)


def export_tab(view: View) -> None:
    source = view.original_dataset
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        format = choose_format()
        options = (
            st.checkbox("Annotators", help="Who gave which label, and the source's own."),
            st.checkbox("History", help="Every label, skip and undo, with its time."),
            st.checkbox(
                "Let the model label the rest",
                disabled=not any(task.unlabelled for task in view.dataset.tasks),
                help="Its labels are marked as such, with a confidence. They are not stored.",
            ),
            view.recipe.model,
        )
        button = st.empty()
    revision = log.revision()
    key = (tuple((task.name, task.fingerprint) for task in source.tasks), source.name, revision, options)
    dataset, notices = _exports.get(key, lambda progress: annotated(source, *options, progress))

    def latest() -> Dataset:
        # Another tab may have added labels since this one was drawn.
        return dataset if log.revision() == revision else annotated(source, *options).dataset

    with button:
        lost = download_dataset(dataset, format, f"{dataset.name}-annotated", latest=latest)
    for text in notices:
        notice(text)
    show_lines(lost, "warning")
    examples = dataset.examples
    unlabelled = sum(example.label is None for example in examples)
    shown = f" The first {_PREVIEW} are shown." * (len(examples) > _PREVIEW)
    caption(f"{counted(len(examples), 'example')}, {unlabelled:,} without a label.{shown}")
    rows = [
        {**dict(e.notes), "id": e.id, "label": e.label, "modifier": e.modifier, "head": e.head, "sentence": e.text}
        for e in examples[:_PREVIEW]
    ]
    first = ["id", "label", "modifier", "head", "sentence"]
    columns = list(dict.fromkeys([*first, *(column for row in rows for column in row)]))
    st.dataframe(pd.DataFrame(rows, columns=columns), hide_index=True, placeholder="")
