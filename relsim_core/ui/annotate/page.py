"""The Annotate page."""

import pandas as pd
import streamlit as st

from relsim_core.annotation.agreement import krippendorff_alpha, pairwise
from relsim_core.data.dataset import Dataset, Task
from relsim_core.ui import url_state
from relsim_core.ui.annotate.export import export_tab
from relsim_core.ui.annotate.label import label_tab, settle_desk
from relsim_core.ui.annotate.setup import label_set_tab
from relsim_core.ui.shared import Shared
from relsim_core.ui.text import caption, figure, title
from relsim_core.ui.view import View
from relsim_core.workspace.corrections import marked
from relsim_core.workspace.events import Log
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.loading import dataset_stamp, source_of
from relsim_core.workspace.store import Workspace

_TABS = ("Label", "Agreement", "Label set", "Export")
_marked = Shared(3)


def draw(view: View) -> None:
    title("Annotate", view.original_task.name if view.loads else "")
    step, tab = url_state.tabs(_TABS, "step")
    with tab:
        if step == "Export":
            export_tab(view)
        elif step == "Label":
            label_tab(view, *_without_our_labels(view))
        elif step == "Label set":
            label_set_tab(view.workspace, *_without_our_labels(view))
        else:
            _agreement(view.workspace, *_without_our_labels(view))


def _without_our_labels(view: View) -> tuple[Dataset, Task]:
    """The pairs with their source's labels alone, so that giving a label changes neither the task nor its learner."""
    workspace, loaded = view.workspace, view.original_dataset
    key = (dataset_stamp(view.data, workspace), view.data, Log(workspace, loaded.id).revision())
    dataset = _marked.get(key, lambda progress: marked(workspace, source_of(workspace, loaded)))
    return dataset, dataset.tasks[[task.name for task in loaded.tasks].index(view.original_task.name)]


def _agreement(workspace: Workspace, dataset: Dataset, task: Task) -> None:
    said = judgements(workspace, dataset, task)
    votes = said.votes
    pairs = pairwise(votes)
    if not pairs:
        caption(
            "Agreement needs two annotators on the same examples. On the Label tab, each enters their own name, "
            "chooses no suggestions and takes the Random queue, which has the same order for everyone."
        )
        if said.disputed:  # with an earlier decision
            settle_desk(workspace, dataset, task)
        return
    alpha = krippendorff_alpha(votes)
    left, right = st.columns([1, 2])
    with left:
        shared = sum(len(item) > 1 for item in votes.values())
        value = "undefined" if alpha is None else f"{alpha:.3f}"
        figure("Krippendorff's alpha", value, f"over {shared:,} examples with two labels or more")
        caption("1 is full agreement and 0 is chance. Skips count as missing, and settling changes neither figure.")
    table = pd.DataFrame(
        [(p.first, p.second, p.shared, 100 * p.agreed / p.shared, p.kappa) for p in pairs],
        columns=["Annotator", "With", "Both labelled", "Agreed, %", "Cohen's kappa"],
    )
    about = "Agreement beyond chance between two annotators, over the examples that both labelled."
    formats = {
        "Agreed, %": st.column_config.NumberColumn(format="%.1f"),
        "Cohen's kappa": st.column_config.NumberColumn(format="%.3f", help=about),
    }
    right.dataframe(table, hide_index=True, column_config=formats, placeholder="undefined")
    settle_desk(workspace, dataset, task)
