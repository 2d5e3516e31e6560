"""The Annotate page."""

import pandas as pd
import streamlit as st

from relsim_core.annotation.agreement import krippendorff_alpha, pairwise
from relsim_core.annotation.labels import judgements
from relsim_core.annotation.projects import project_of
from relsim_core.data.dataset import Task
from relsim_core.ui import url_state
from relsim_core.ui.annotate.export import export_tab
from relsim_core.ui.annotate.label import label_tab, settle_desk
from relsim_core.ui.annotate.setup import new_project_tab, setup_tab
from relsim_core.ui.annotate.strikes import terms_tab
from relsim_core.ui.text import caption, figure, title
from relsim_core.ui.view import View

_TABS = ("Label", "Agreement", "Mined terms", "Label set", "Export", "New project")


def draw(view: View) -> None:
    title("Annotate", view.original_task.name if view.loads else "")
    step, tab = url_state.tabs(_TABS, "step")
    with tab:
        if step == "New project":
            new_project_tab()
        elif step == "Export":
            export_tab(view)
        elif step == "Mined terms":
            terms_tab(view)
        else:
            project = project_of(view.original_task)
            task = project.task if project else view.original_task
            if step == "Label":
                label_tab(view, task, project)
            elif step == "Label set":
                setup_tab(task, project)
            else:
                _agreement(task)


def _agreement(task: Task) -> None:
    said = judgements(task)
    votes = said.votes
    pairs = pairwise(votes)
    if not pairs:
        caption(
            "Agreement needs two annotators on the same examples. On the Label tab, each enters their own name, "
            "turns suggestions off and takes the Random queue, which has the same order for everyone."
        )
        if said.disputed:  # with an earlier decision
            settle_desk(task)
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
    settle_desk(task)
