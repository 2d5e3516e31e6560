"""Label an uploaded file, or the data's own unlabelled examples."""

import pandas as pd
import streamlit as st

from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.markup import tagged
from relsim_core.evaluation.prediction import NOTES, label_examples
from relsim_core.ui.data.importing import review_uploads
from relsim_core.ui.download import choose_format, download_dataset
from relsim_core.ui.text import caption, show_lines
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
    dataset = view.derived(
        ("labelled", view.outcome("train"), new.fingerprint),
        lambda progress: Dataset(task.name, (Task(task.name, label_examples(run.system, examples, progress)),)),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        lost = download_dataset(dataset, choose_format(), "predictions", f"Download {len(examples):,} predictions")
    show_lines(lost, "warning")
    rows = [(x.id, tagged(x), x.label, *(value for _, value in x.notes[: len(NOTES)])) for x in dataset.examples]
    table = pd.DataFrame(rows, columns=["id", "sentence", "predicted", *NOTES]).astype({"confidence": float})
    st.dataframe(table, hide_index=True)
