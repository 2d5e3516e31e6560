"""The confusion matrix and the causes, and the errors that they select."""

import math
from collections import Counter
from html import escape

import streamlit as st

from relsim_core.annotation.error_report import error_report
from relsim_core.annotation.labels import judgements
from relsim_core.annotation.remarks import Remark, remarks
from relsim_core.data.metric import relation_of
from relsim_core.data.spreadsheet import table_to_csv
from relsim_core.evaluation.causes import CAUSES, Error, explain_errors
from relsim_core.evaluation.confusion import Confusion, confusion
from relsim_core.evaluation.runs import Outcome, Run
from relsim_core.ui import correcting, theme, url_state
from relsim_core.ui.changes import explore_link
from relsim_core.ui.download import download_button
from relsim_core.ui.errors.detail import error_detail
from relsim_core.ui.frame import go_to
from relsim_core.ui.pickable import attributes, bars, example_row, excerpt, pickable, scrolling
from relsim_core.ui.text import chip, heading, heading_html
from relsim_core.ui.view import View

_PAGE = 25


def list_errors(view: View, part: str) -> None:
    run, outcome = view.run(), view.outcome(part)
    errors = view.derived(("errors", outcome), lambda progress: explain_errors(run.system, outcome, progress))
    correcting.panel(view, lambda: _listing(view, run, outcome, errors), decides=True)


def _listing(view: View, run: Run, outcome: Outcome, errors: list[Error]) -> None:
    error_of = {error.row: error for error in errors}
    left, right = st.columns([9, 11] if len(outcome.counts.labels) > 4 else [1, 2], gap="medium")
    with left:
        rows = _filters(view, outcome, error_of)
    with right:
        noted, final = remarks(view.task), judgements(view.original_task).final
        pages = max(1, math.ceil(len(rows) / _PAGE))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            heading(f"{len(rows):,} shown; {len(errors):,} errors in {len(outcome.gold):,}")
            page = 1
            if pages > 1:
                numbers = [str(number) for number in range(1, pages + 1)]
                page = int(
                    url_state.choice(
                        "Page", numbers, "page", format_func="page {}".format, label_visibility="collapsed", width=115
                    )
                )
            download_button(
                "Error report",
                lambda: table_to_csv(error_report(run, outcome, errors)),
                "errors.csv",
                help="Every error with its causes, neighbour, tags and note, as CSV.",
            )
        opened = url_state.get("error")
        if opened.isdecimal() and int(opened) in error_of:
            error_detail(view, outcome, error_of[int(opened)], noted)
        entries = (
            _entry(view, outcome, row, error_of.get(row), noted, final)
            for row in rows[(page - 1) * _PAGE : page * _PAGE]
        )
        with st.container(key="errors"):
            picked = pickable(scrolling(entries, 560, "No examples here."), "error-list", _open_detail)
    if picked and not picked.startswith("detail:"):
        example, _, neighbour = picked.partition(":")
        go_to("Explore", **explore_link(example) | {"neighbour": neighbour or None})


def _open_detail(picked: str) -> None:
    if picked.startswith("detail:"):
        url_state.put(error=picked.removeprefix("detail:"))


def _toggle(name: str, picked: str) -> None:
    url_state.put(**{name: None if url_state.get(name) == picked else picked}, page=None, error=None)


def _filters(view: View, outcome: Outcome, error_of: dict[int, Error]) -> list[int]:
    """Draw the matrix and the causes, and return the rows that they select."""
    merged = False
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(f"{outcome.metric.title} {outcome.score:.1f}", outcome.metric.description)
        if any(relation_of(label) != label for label in outcome.counts.labels):
            modes = ("Directions merged", "Apart")
            merged = modes[0] == url_state.switch("Directions", modes, "directions", lambda: url_state.put(cell=None))
    matrix = view.derived(("confusion", outcome, merged), lambda progress: confusion(outcome, merged))
    pickable(_matrix(matrix), "confusion", lambda picked: _toggle("cell", picked))
    rows = list(error_of)
    for cell in matrix.counts:
        if url_state.get("cell") == "{}-{}".format(*cell):
            right = [row for row in range(len(matrix.cells)) if row not in error_of]
            rows = [row for row in rows + right if matrix.cells[row] == cell]
    counts = Counter(cause for row in rows if row in error_of for cause in error_of[row].causes)
    cause = url_state.get("cause")
    chart = bars(dict(counts.most_common()), theme.WRONG, ",", pick=str, selected=cause, tooltips=CAUSES)
    title = heading_html("Causes", "click to filter; an error may have several")
    pickable(title + chart if chart else "", "causes", lambda picked: _toggle("cause", picked))
    return [row for row in rows if row in error_of and cause in error_of[row].causes] if cause in counts else rows


def _matrix(matrix: Confusion) -> str:
    """Past a few labels, columns go by their row's number."""
    small = len(matrix.columns) <= 3
    most = {
        side: max([n for (r, c), n in matrix.counts.items() if (r == c) == side], default=1) for side in (True, False)
    }
    html = "<tr><th>label ↓ predicted →</th>"
    for column, name in enumerate(matrix.columns):
        short = "⇄" if column == len(matrix.rows) else escape(name) if small else column + 1
        html += f'<th title="{escape(name)}">{short}</th>'
    for row, name in enumerate(matrix.rows):
        html += f'</tr><tr><th title="{escape(name)}">{"" if small else f"{row + 1} "}{escape(name)}</th>'
        for column, answer in enumerate(matrix.columns):
            count, cell = matrix.counts[row, column], f"{row}-{column}"
            shade = f"var(--{'right' if row == column else 'wrong'}) {60 * math.sqrt(count / most[row == column]):.0f}%"
            marks = attributes(cell, cell == url_state.get("cell"), f"{name}, predicted {answer}: {count}")
            html += (
                f'<td style="background:color-mix(in srgb,{shade},transparent)"{marks}>{count}</td>'
                if count
                else "<td></td>"
            )
    size = "small" if small else "dense" if len(matrix.columns) > 12 else ""
    return f'<table class="relsim-matrix {size}">{html}</tr></table>'


def _entry(
    view: View, outcome: Outcome, row: int, error: Error | None, noted: dict[str, Remark], final: dict[str, str]
) -> str:
    example, pick = outcome.examples[row], f"{outcome.part}-{row}"
    details = chip(outcome.gold[row], "right", "Its label")
    if final.get(example.key, example.label) != example.label:
        details += chip(f"you labelled it {final[example.key]}", "note")
    if error:
        details += chip(f"predicted {outcome.predicted[row]}", "wrong")
        details += "".join(chip(cause, "", CAUSES[cause]) for cause in error.causes)
        remark = noted.get(example.key, Remark())
        details += "".join(chip(f"#{tag}", "note") for tag in remark.tags) + chip(remark.note, "note") * bool(
            remark.note
        )
        misled = ""
        if error.misled_by is not None:
            pick += f":{error.misled_by}"
            misled = f"<span>Misled by</span>{excerpt(view.task.train[error.misled_by])}"
        action = f'<span class="relsim-action"{attributes(f"detail:{row}")}>Fix, tag or note</span>'
        details += f'<div class="relsim-misled">{misled}{action}</div>'
    return example_row(example, details, pick)
