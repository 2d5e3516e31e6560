"""Upload a user's own predictions, and choose among recorded runs."""

from collections.abc import Sequence

import streamlit as st

from relsim_core.evaluation.run_log import RecordedRun, RunLog
from relsim_core.ui import url_state
from relsim_core.ui.guard import guarded
from relsim_core.ui.recording import scorer_of
from relsim_core.ui.text import caption, notice, show_lines
from relsim_core.ui.upload import file_uploader
from relsim_core.ui.view import View

_ABOUT = (
    "Lines of an id, a tab and a label; or a table with the columns id and prediction, and optionally confidence or "
    "a column of probabilities for each label. With several tasks, an id is TASK:ID."
)


def own_runs(view: View) -> list[RecordedRun]:
    """The user's predictions for this data, the newest first. A log that cannot be read says so, and has none."""
    with guarded():
        return RunLog(view.workspace).runs(view.dataset.id, outside=True)
    return []


def upload_predictions(view: View) -> int | None:
    """The number of the run, in the one rerun that records it."""
    key = f"predictions-{view.dataset.id}"
    with st.popover("Add your predictions"), guarded():
        caption(_ABOUT)
        upload = file_uploader("Your model's predictions", key=key, **url_state.UNLABELLED)
        if not upload:
            return None
        is_new = st.session_state.get(f"{key}-added", ("",))[0] != upload.file_id
        if is_new:
            result = scorer_of(view).of_upload(upload.name, upload.getvalue())
            st.session_state[f"{key}-added"] = upload.file_id, result.recorded().number, result.remarks
        _, number, remarks = st.session_state[f"{key}-added"]
        notice(f"Recorded as run {number}.", "success")
        show_lines(remarks, "warning")
        return number if is_new else None
    return None


def choose_runs(label: str, runs: Sequence[RecordedRun], name: str, default: Sequence[int] = ()) -> list[int]:
    """Any of the runs' numbers, kept in the URL under `name`."""
    titles, key = {run.number: run.summary for run in runs}, f"runs-{name}"
    asked = url_state.get(name).split(",") if url_state.get(name) else map(str, default)
    chosen = [int(text) for text in dict.fromkeys(asked) if text.isdecimal() and int(text) in titles]
    st.session_state[key] = chosen
    st.multiselect(
        label,
        list(titles),
        format_func=titles.__getitem__,
        key=key,
        on_change=lambda: url_state.put(**{name: ",".join(map(str, st.session_state[key])) or "none"}),
        width=460,
    )
    return chosen
