"""The list of errors, beside the matrix and the causes that filter it."""

import streamlit as st

from relsim_core.annotation.error_report import Review, error_report
from relsim_core.annotation.tags import Remark
from relsim_core.evaluation.causes import CAUSES, Diagnosis, Error
from relsim_core.evaluation.runs import Outcome
from relsim_core.ui import correcting, url_state
from relsim_core.ui.changes import explore_link, wrong_answer
from relsim_core.ui.download import download_button
from relsim_core.ui.errors.detail import error_detail
from relsim_core.ui.errors.filters import filtered_rows
from relsim_core.ui.errors.subject import Subject
from relsim_core.ui.frame import go_to
from relsim_core.ui.paging import paged
from relsim_core.ui.pickable import attributes, example_row, excerpt, pickable, scrolling
from relsim_core.ui.text import chip, heading

_PAGE = 25
_DETAIL = "detail:"


def list_errors(subject: Subject) -> None:
    outcome = subject.outcome
    diagnosis = subject.view.derived(("errors", *subject.key), subject.diagnose)
    correcting.panel(subject.view, lambda: _listing(subject, outcome, diagnosis), decides=True)


def _listing(subject: Subject, outcome: Outcome, diagnosis: Diagnosis) -> None:
    view, error_of = subject.view, {error.row: error for error in diagnosis.errors}
    left, right = st.columns([9, 11] if len(outcome.counts.labels) > 4 else [2, 3], gap="medium")
    with left:
        rows = filtered_rows(view, outcome, diagnosis)
    with right:
        review = Review.of(view.workspace, view.original_dataset)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            count = st.container()
            if (reviewed := review.rows(outcome)) and _shows_reviewed(len(reviewed)):
                rows = reviewed
            with count:
                heading(f"{len(rows):,} shown; {len(error_of):,} errors in {len(outcome.gold):,}")
            download_button(
                "Error report",
                lambda: subject.sign(error_report(view.task.train, outcome, diagnosis.errors, review)).to_csv(),
                "errors.csv",
                help="Every error with its causes and neighbour, and all that you tagged, noted or relabelled, as CSV.",
            )
        if (opened := url_state.get("error")) in outcome.predictions.ids:
            row = outcome.predictions.ids.index(opened)
            error_detail(view, outcome, row, error_of.get(row), review.remarks.get(opened, Remark()))
        listed = st.container(key="errors")
        selection = "-".join(url_state.get(name) for name in ("run", "part", "task", "cell", "cause", "list"))
        entries = [_entry(subject, outcome, row, error_of.get(row), review) for row in paged(rows, selection, _PAGE)]
        with listed:
            picked = pickable(scrolling(entries, 490, "No examples here."), "error-list", _open_detail)
    if picked and not picked.startswith(_DETAIL):
        example, _, neighbour = picked.partition(":")
        go_to("Explore", **explore_link(example) | {"neighbour": neighbour or None})


def _shows_reviewed(count: int) -> bool:
    titles = {"errors": "Errors", "reviewed": f"Tagged or relabelled: {count:,}"}
    return (
        url_state.switch("List", list(titles), "list", lambda: url_state.put(error=None), format_func=titles.get)
        == "reviewed"
    )


def _open_detail(picked: str) -> None:
    if picked.startswith(_DETAIL):
        url_state.put(error=picked.removeprefix(_DETAIL), fix=None)


def _entry(subject: Subject, outcome: Outcome, row: int, error: Error | None, review: Review) -> str:
    example, pick = outcome.examples[row], outcome.place(row)
    chips = [chip(outcome.gold[row], "right", "Its label")]
    if example.uid in review.relabelled:
        old, new = review.relabelled[example.uid]
        chips.append(
            chip(f"you relabelled it from {old}" if new == example.label else f"you labelled it {new}", "note")
        )
    misled = ""
    if error:
        chips.append(wrong_answer(outcome, row))
        chips += [chip(cause, "", CAUSES[cause]) for cause in error.causes]
        if error.misled_by is not None:
            near = subject.view.task.train[error.misled_by]
            pick += f":{near.uid}"
            # A borrowed neighbour had no part in the prediction.
            role = "Resembles" if subject.own else "Misled by"
            misled = f"<span>{role}</span>{excerpt(near)}"
    remark = review.remarks.get(example.uid, Remark())
    chips += [chip(text, "note", text) for text in (*(f"#{tag}" for tag in remark.tags), remark.note) if text]
    action = f'<span class="relsim-action"{attributes(f"{_DETAIL}{example.uid}")}>Fix, tag or note</span>'
    return example_row(example, f'{"".join(chips)}<div class="relsim-misled">{misled}{action}</div>', pick)
