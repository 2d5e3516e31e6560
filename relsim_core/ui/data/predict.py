"""Label an uploaded file, or the data's own unlabelled examples."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from relsim_core.data.dataset import Dataset
from relsim_core.data.markup import tagged
from relsim_core.data.parts import only_part
from relsim_core.evaluation.prediction import DETAILS, Labelled, label_dataset
from relsim_core.extraction.models import train
from relsim_core.models.saved_model import model_bytes
from relsim_core.progress import Progress
from relsim_core.ui.data.importing import review_uploads
from relsim_core.ui.download import choose_format, download_button, download_dataset
from relsim_core.ui.saved_models import choose_model
from relsim_core.ui.shared import progress_bar
from relsim_core.ui.text import caption, show_lines
from relsim_core.ui.upload import file_uploader
from relsim_core.ui.view import View
from relsim_core.wording import counted


def predict_panel(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        about = st.container()
        saved = choose_model(view)
        if not saved:
            _offer_model(view)
    training = saved.model.training if saved else view.dataset
    with about:
        system = next(iter(saved.model.systems.values())).name if saved else view.config.system
        caption(f"The examples are labelled by {system}, trained on {training.name}.")
    uploads = file_uploader("Examples to label, in any format", accept_multiple_files=True, key="to-predict")
    if uploads:
        review = review_uploads(uploads)
        if not (review and review.accepted):
            return
        show_lines(review.imported.remarks, "info")
        new, key = review.imported.dataset, review.key
    elif any(task.unlabelled for task in view.dataset.tasks):
        new, key = only_part(view.dataset, "unlabelled"), "its own"
    else:
        return
    named = {task.name.casefold() for task in new.tasks}
    used = [task for task in training.tasks if task.name.casefold() in named] or training.tasks
    systems = saved.model.systems if saved else {task.name: view.run(task).system for task in used}

    def label(progress: Progress) -> tuple[Labelled, pd.DataFrame]:
        labelled = label_dataset(replace(training, tasks=tuple(used)), new, lambda task: systems[task.name], progress)
        return labelled, _preview(labelled)

    key = repr((key, saved.key if saved else [system.config for system in systems.values()]))
    labelled, table = view.derived(("labelled", key), label)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        format = choose_format()
        dataset, columns = view.derived(("written", key, format), lambda progress: labelled.written_as(format))
        lost = download_dataset(
            dataset, format, "predictions", f"Download {counted(len(table), 'prediction')}", columns
        )
    show_lines([*labelled.notices, *lost], "warning")
    st.dataframe(table, hide_index=True)


def _offer_model(view: View) -> None:
    def trained() -> bytes:
        with progress_bar() as progress:
            return model_bytes(train(view.dataset, view.config_for, progress))

    about = "Trained on all labelled examples but the test part, as by `relsim train`. It holds their text."
    download_button("Download the model", trained, f"{view.dataset.name}.relsim", help=about)


def _preview(labelled: Labelled) -> pd.DataFrame:
    new: Dataset = labelled.new
    position = {document.id: number for number, document in enumerate(new.documents)}
    rows = [
        (example.id, task, tagged(example), answer.label, *answer.details.values())
        for example in sorted(new.examples, key=lambda example: position[example.document])
        for task, answers in labelled.by_task.items()
        if (answer := answers.get(example.uid))
    ]
    table = pd.DataFrame(rows, columns=["id", "task", "sentence", "predicted", *DETAILS]).astype({"confidence": float})
    return table if len(labelled.by_task) > 1 else table.drop(columns="task")
