"""Upload a user's own predictions, and choose among recorded runs."""

from collections.abc import Callable, Sequence

import streamlit as st

from relsim_core.evaluation.protocol import scored_part
from relsim_core.evaluation.run_log import RecordedRun, RunLog
from relsim_core.evaluation.scorers import answer_id
from relsim_core.ui import url_state
from relsim_core.ui.guard import guarded
from relsim_core.ui.intake import take_uploads
from relsim_core.ui.recording import scorer_of
from relsim_core.ui.text import caption, notice, show_lines
from relsim_core.ui.view import View

_ABOUT = (
    "Lines of an id, a tab and a label; or a table with the columns id and prediction, and optionally confidence or "
    "a column of probabilities for each label. Bare labels will do if they are in the data's order."
)


def own_runs(view: View) -> list[RecordedRun]:
    """The user's predictions for this data, the newest first. A log that cannot be read says so, and has none."""
    with guarded():
        return RunLog(view.workspace).runs(view.dataset.id, outside=True)
    return []


def upload_predictions(view: View, show: Callable[[int], None]) -> None:
    """`show` gets the number of each run that is recorded."""
    said = f"predictions-{view.dataset.id}"

    def record(name: str, content: bytes) -> None:
        result = scorer_of(view).of_upload(name, content)
        st.session_state[said] = result.recorded().title, result.remarks
        show(result.run.number)

    with st.popover("Add your predictions"), guarded():
        caption(_ABOUT)
        if view.task.examples:
            first_id = answer_id(view.dataset, view.task, (scored_part(view.task)[1] or view.task.examples)[0])
            caption(f"An id of this data is “{first_id}”. The Data page exports them all with their text.")
        take_uploads("Your model's predictions", f"{said}-file", record, **url_state.UNLABELLED)
        if said in st.session_state:
            title, remarks = st.session_state[said]
            notice(f"Recorded as {title}.", "success")
            show_lines(remarks, "warning")


def add_to_choice(name: str, number: int) -> None:
    """For `choose_runs`. Where the user has chosen none, the newest runs are its default anyway."""
    if chosen := url_state.get(name):
        url_state.put(**{name: f"{chosen},{number}"})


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
