"""A table of results, with its downloads. It is plain HTML, whose headers fold so that every column stays in view."""

from collections.abc import Callable
from dataclasses import replace
from html import escape

import streamlit as st

from relsim_core.evaluation.tables import Table
from relsim_core.ui.charts import Drawing, chart_downloads
from relsim_core.ui.download import download_button
from relsim_core.ui.pickable import attributes, pickable
from relsim_core.ui.text import caption, heading

_ROW_HEIGHT, _HEADER_HEIGHT = 28, 50


def show_table(
    table: Table,
    downloads: bool = True,
    max_rows: int = 14,
    sign: Callable[[Table], Table] = lambda table: table,
    chart: Drawing | None = None,
) -> None:
    """`sign` gives the table its signature, and is called only for a download."""
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(table.title)
        if downloads:
            download_button("CSV", lambda: sign(table).to_csv(), f"{table.name}.csv")
            download_button("LaTeX", lambda: sign(table).to_latex(), f"{table.name}.tex")
        if chart:
            chart_downloads(table.name, chart, preview=True)
    order = f"order-{table.name}"

    def sort_by(column: str) -> None:
        """A first click sorts upwards, a second downwards, and a third restores the order."""
        steps = {(column, True): (column, False), (column, False): None}
        st.session_state[order] = steps.get(st.session_state.get(order, ("", True)), (column, True))

    height = _HEADER_HEIGHT + _ROW_HEIGHT * max_rows
    html = _table_html(table, st.session_state.get(order))
    pickable(f'<div class="relsim-table" style="max-height:{height}px">{html}</div>', f"table-{table.name}", sort_by)
    if table.note:
        caption(table.note)


def _table_html(table: Table, order: tuple[str, bool] | None) -> str:
    arrows = {}
    if order and order[0] in table.frame:
        column, ascending = order
        table = replace(table, frame=table.frame.sort_values(column, ascending=ascending, kind="stable"))
        arrows[column] = " ↑" if ascending else " ↓"
    kinds = [' class="number"' if table.is_numeric(name) else "" for name in table.frame]
    header = "".join(
        f"<th{kind}><span{attributes(name, tooltip='Click to sort')}>{escape(name)}{arrows.get(name, '')}</span></th>"
        for name, kind in zip(table.frame, kinds, strict=True)
    )
    rows = (
        "".join(f"<td{kind}>{escape(cell)}</td>" for cell, kind in zip(cells, kinds, strict=True))
        for cells in table.formatted().itertuples(index=False)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
