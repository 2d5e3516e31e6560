"""Update a dataset from a file, after seeing what that changes."""

import pandas as pd
import streamlit as st

from relsim_core.errors import RelSimError
from relsim_core.ui.data.importing import empty_uploaders, review_uploads, uploaders
from relsim_core.ui.data.summary import show_rows
from relsim_core.ui.guard import guarded
from relsim_core.ui.shared import Shared
from relsim_core.ui.text import caption, heading, notice, show_lines
from relsim_core.ui.view import View
from relsim_core.workspace.events import Log
from relsim_core.workspace.importing import own_entry
from relsim_core.workspace.updating import Update, apply_update, plan_update

_DONE = "update-done"
_TITLES = {"disagreements": "The file and your annotations disagree"}
_plans = Shared(2)


def update_panel(view: View) -> None:
    workspace = view.workspace
    try:
        entry = own_entry(workspace, view.data)
    except RelSimError as error:
        caption(str(error))
        return
    if done := st.session_state.pop(_DONE, None):
        notice(done, "success")
    caption(
        f"Upload the new version of {entry.name}. Rows are matched by the file's ids, or else by their content, and "
        "keep their labels, tags and notes. Nothing changes until you have seen what would."
    )
    data, test = uploaders("update", "The new version")
    if not (data and (review := review_uploads(data, test))):
        return
    show_lines(review.imported.remarks, "info")

    def plan(progress: object) -> tuple[Update, dict[str, pd.DataFrame]]:
        update = plan_update(workspace, entry, review.imported.dataset)
        return update, {kind: pd.DataFrame(rows).fillna("") for kind, rows in update.details().items() if rows}

    with st.spinner("Comparing"):
        update, tables = _plans.get((entry, Log(workspace, entry.id).revision(), review.key), plan)
    show_lines(update.summary(), "warning" if update.disagreements or update.removed else "info")
    if st.button("Apply the update", type="primary", disabled=not review.accepted):
        with guarded():
            apply_update(workspace, update)
            st.session_state[_DONE] = f"Updated {entry.name}: {update.summary()[0]}"
            empty_uploaders("update")
            st.rerun()
    for kind, table in tables.items():
        heading(f"{_TITLES.get(kind, kind.capitalize())}: {len(table):,}")
        show_rows(table, 6)
