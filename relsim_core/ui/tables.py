"""A table of results, with its downloads."""

import streamlit as st

from relsim_core.evaluation.tables import Table
from relsim_core.ui.download import download_button
from relsim_core.ui.text import caption, heading

_ROW_HEIGHT = 30


def show_table(table: Table, downloads: bool = True, max_rows: int = 14) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(table.title)
        if downloads:
            for label, suffix, make in (("CSV", "csv", table.to_csv), ("LaTeX", "tex", table.to_latex)):
                name = f"{table.name}.{suffix}"
                download_button(label, make, name, key=f"download-{name}")
    formats = {
        name: st.column_config.NumberColumn(format=f"%.{table.decimals_of(name)}f")
        for name in table.frame.select_dtypes("float")
    }
    height = 38 + _ROW_HEIGHT * min(len(table.frame), max_rows)
    st.dataframe(
        table.frame,
        height=height,
        row_height=_ROW_HEIGHT,
        hide_index=True,
        column_config=formats,
        placeholder="",
    )
    if table.note:
        caption(table.note)
