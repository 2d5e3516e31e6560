"""The run log of one dataset: notes, signatures, and any runs side by side."""

from dataclasses import replace
from functools import partial

import streamlit as st

from relsim_core.evaluation.run_log import RecordedRun, RunLog, runs_table
from relsim_core.ui import url_state
from relsim_core.ui.charts import interval_chart
from relsim_core.ui.comparison import side_by_side
from relsim_core.ui.guard import callback, guarded
from relsim_core.ui.outside import add_to_choice, choose_runs, upload_predictions
from relsim_core.ui.recording import recorded_result
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import caption, heading, show_lines
from relsim_core.ui.view import View


def show_run_log(view: View) -> None:
    log = RunLog(view.workspace)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice_place = st.container(width="content")
        upload_predictions(view, partial(add_to_choice, "runs"))
    if not (runs := log.runs(view.dataset.id)):
        caption("No run is recorded for this data yet. Each score on the tab Systems is one.")
        return
    with choice_place:
        numbers = choose_runs("Runs to compare or note", runs, "runs", [run.number for run in reversed(runs[:2])])
    table = runs_table(runs)
    if table.frame["data"].nunique() == 1:
        table = replace(table, frame=table.frame.drop(columns="data"))
    else:
        table = replace(table, note="The data changed between these runs: after @ stands a digest of its content.")
    show_table(table, max_rows=7)
    chosen = [log.run(number) for number in numbers]
    _compare(view, [run for run in chosen if run.is_comparable])
    for run in chosen:
        _edit(log, run)


def show_provenance(run: RecordedRun) -> None:
    """In a code block, which has a button to copy it."""
    lines = [f"# {run.signature.warning}" if run.signature.warning else "", f"# {run.signature.text}", run.command]
    st.code("\n".join(filter(None, lines)), language=None, wrap_lines=True)


def _compare(view: View, runs: list[RecordedRun]) -> None:
    results = {}
    for run in runs:
        with guarded():
            results[run.title] = recorded_result(view, run.number)
    if len(results) < 2:
        return
    compared = side_by_side(view, results)
    show_lines(compared.remarks, "warning")
    scores, metric = compared.scores_table(), compared.results[0].run.signature.metric
    show_table(scores, chart=lambda: interval_chart(scores.frame, "system", "score", metric))
    show_table(compared.differences_table())


def _edit(log: RunLog, run: RecordedRun) -> None:
    key = f"run-note-{run.number}"
    st.session_state[key] = run.note
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            heading(run.title)
            st.text_input(
                f"Note on run {run.number}",
                key=key,
                placeholder="A note",
                on_change=callback(lambda: log.set_note(run.number, st.session_state[key])),
                **url_state.UNLABELLED,
            )
            with st.popover("Remove"):
                caption("Its predictions and note are deleted from the log.")
                st.button(f"Remove run {run.number}", on_click=callback(lambda: log.remove(run.number)))
        show_provenance(run)
