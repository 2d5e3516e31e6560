"""The confusion matrix and the causes, and the rows that a click on them selects."""

import math
from collections import Counter
from html import escape

import streamlit as st

from relsim_core.data.metric import relation_of
from relsim_core.evaluation.causes import CAUSES, Diagnosis
from relsim_core.evaluation.confusion import NO_ANSWER, WRONG_DIRECTION, WRONG_IN_REST, Confusion, confusion
from relsim_core.evaluation.runs import Outcome
from relsim_core.ui import theme, url_state
from relsim_core.ui.charts import chart_downloads, matrix_chart, paired_bar_chart
from relsim_core.ui.pickable import attributes, pickable
from relsim_core.ui.text import caption, heading
from relsim_core.ui.view import View

_SIGNS = {WRONG_IN_REST: "≠", WRONG_DIRECTION: "⇄", NO_ANSWER: "∅"}


def filtered_rows(view: View, outcome: Outcome, diagnosis: Diagnosis) -> list[int]:
    causes_of = {error.row: error.causes for error in diagnosis.errors}
    rows = _by_cell(view, outcome, list(causes_of))
    errors = [row for row in rows if row in causes_of]
    counts = Counter(cause for row in errors for cause in causes_of[row])
    if counts:
        _causes(counts, len(errors), diagnosis.among_right)
    cause = url_state.get("cause")
    return [row for row in errors if cause in causes_of[row]] if cause in counts else rows


def _toggle(name: str, picked: str) -> None:
    url_state.put(**{name: None if url_state.get(name) == picked else picked}, error=None, list=None)


def _by_cell(view: View, outcome: Outcome, errors: list[int]) -> list[int]:
    merged = False
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        heading(f"{outcome.metric.title} {outcome.score:.1f}", f"{outcome.metric.description} ({outcome.method})")
        if any(relation_of(label) != label for label in outcome.counts.labels):
            modes = ("Directions merged", "Apart")
            merged = modes[0] == url_state.switch("Directions", modes, "directions", lambda: url_state.put(cell=None))
        matrix = view.derived(("confusion", outcome, merged), lambda progress: confusion(outcome, merged))
        chart_downloads("confusion", lambda: matrix_chart(matrix.rows, matrix.columns, matrix.counts))
    pickable(_matrix_html(matrix), "confusion", lambda picked: _toggle("cell", picked))
    if outcome.part == "train":
        caption(f"How these were predicted: {outcome.method}.")
    for cell in matrix.counts:
        if url_state.get("cell") == _cell_name(*cell):
            right = [row for row, correct in enumerate(outcome.correct.tolist()) if correct]
            return [row for row in errors + right if matrix.cells[row] == cell]
    return errors


def _cell_name(row: int, column: int) -> str:
    return f"{row}-{column}"


def _matrix_html(matrix: Confusion) -> str:
    """Past a few labels, columns go by their row's number."""
    small = len(matrix.columns) <= 3
    html = "<tr><th>label ↓ predicted →</th>"
    for column, name in enumerate(matrix.columns):
        html += f'<th title="{escape(name)}">{_SIGNS.get(name) or (escape(name) if small else column + 1)}</th>'
    most_errors = max((count for (row, column), count in matrix.counts.items() if row != column), default=1)
    for row, name in enumerate(matrix.rows):
        html += f'</tr><tr><th title="{escape(name)}">{"" if small else row + 1} {escape(name)}</th>'
        # Right answers are shaded by their share of the row, or a large negative class would leave the others blank.
        in_row = sum(matrix.counts[row, column] for column in range(len(matrix.columns)))
        for column in range(len(matrix.columns)):
            html += _cell_html(matrix, row, column, in_row if row == column else most_errors)
    size = "small" if small else "dense" if len(matrix.columns) > 12 else ""
    return f'<div class="relsim-matrix-frame"><table class="relsim-matrix {size}">{html}</tr></table></div>'


def _cell_html(matrix: Confusion, row: int, column: int, darkest: int) -> str:
    if not (count := matrix.counts[row, column]):
        return "<td></td>"
    cell, tooltip = _cell_name(row, column), f"{matrix.rows[row]}, predicted {matrix.columns[column]}: {count}"
    shade = f"var(--{'right' if row == column else 'wrong'}) {60 * math.sqrt(count / darkest):.0f}%"
    marks = attributes(cell, cell == url_state.get("cell"), tooltip)
    return f'<td style="background:color-mix(in srgb,{shade},transparent)"{marks}>{count}</td>'


def _causes(counts: Counter[str], errors: int, among_right: dict[str, float]) -> None:
    """The cause that sets errors furthest apart from right answers comes first."""
    causes = sorted(counts, key=lambda cause: among_right[cause] - counts[cause] / errors)
    shares = {
        "of errors": {cause: 100 * counts[cause] / errors for cause in causes},
        "of right answers": {cause: 100 * among_right[cause] for cause in causes},
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        heading(
            "Causes", "Click one to filter. An error may have several. One as common among right answers says little."
        )
        chart_downloads("causes", lambda: paired_bar_chart(shares, "%", [theme.WRONG, theme.RIGHT]))
    html = '<div class="relsim-cause"><span></span><span>errors</span><span>of errors</span><span>of right</span></div>'
    for cause in causes:
        bars = "".join(
            f'<i style="--share:{of[cause]:.1f}%;--colour:var(--{colour})">{of[cause]:.0f}%</i>'
            for of, colour in zip(shares.values(), ("wrong", "right"), strict=True)
        )
        marks = attributes(cause, cause == url_state.get("cause"), CAUSES[cause])
        html += f'<div class="relsim-cause"{marks}><span>{cause}</span><span>{counts[cause]:,}</span>{bars}</div>'
    pickable(html, "causes", lambda picked: _toggle("cause", picked))
