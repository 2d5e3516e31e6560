"""Label an uploaded file, or the data's own unlabelled examples."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.markup import tagged
from relsim_core.data.writing import FORMATS, export, losses
from relsim_core.evaluation.prediction import NOTES, label_examples
from relsim_core.ui.data.importing import review_uploads
from relsim_core.ui.data.summary import show_lines
from relsim_core.ui.text import caption, notice
from relsim_core.ui.view import View


def predict_panel(view: View) -> None:
    task = view.task
    caption(f"{view.recipe.system}, trained on {task.name} with this tab's settings, labels each example.")
    uploads = st.file_uploader("Examples to label, in any format", accept_multiple_files=True, key="to-predict")
    examples = task.unlabelled
    if uploads:
        review = review_uploads(uploads)
        if not (review and review.accepted):
            return
        show_lines(review.imported.remarks, "info")
        examples = review.imported.dataset.examples
    if not examples:
        return
    run, new = view.run(), Task(task.name, (), unlabelled=examples)
    labelled = view.derived(
        ("labelled", view.outcome("train"), new.fingerprint),
        lambda progress: label_examples(run.system, examples, progress),
    )
    dataset = Dataset(task.name, (replace(new, train=labelled, unlabelled=()),))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Format", list(FORMATS), format_func=lambda name: FORMATS[name].title, key="predicted-as", width=240
        )
        file_name = f"predictions{FORMATS[name].suffix}"
        st.download_button(
            f"Download {len(labelled):,} predictions",
            lambda: export(dataset, name).content,
            file_name,
            on_click="ignore",
        )
    for loss in losses(dataset, name):
        notice(loss, "warning")
    rows = [(x.id, tagged(x), x.label, *(value for _, value in x.notes[: len(NOTES)])) for x in labelled]
    table = pd.DataFrame(rows, columns=["id", "sentence", "predicted", *NOTES]).astype({"confidence": float})
    st.dataframe(table, hide_index=True)
