"""Tables as downloads, with users' text kept from running as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import xlsxwriter

if TYPE_CHECKING:
    import pandas as pd

# Text that already starts with apostrophes gets one more, so that `unguard` is an exact inverse.
_FORMULA = re.compile(r"'*(?![+-]\d+(?:\.\d+)?\Z)[=+\-@\t\r]")
GUARDED = re.compile(r"'[=+\-@\t\r]")
"""Found in any line that has a guarded cell."""


def guard(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def table_to_csv(table: "pd.DataFrame", separator: str = ",") -> bytes:
    """The index is left out."""
    return rows_to_csv(_rows(table), separator)


def table_to_xlsx(table: "pd.DataFrame") -> bytes:
    """The index is left out."""
    return rows_to_xlsx(_rows(table))


def rows_to_csv(rows: Iterable[Sequence[object]], separator: str = ",") -> bytes:
    """UTF-8 with the byte-order mark that Excel needs."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator)
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return out.getvalue().encode("utf-8-sig")


def rows_to_xlsx(rows: Iterable[Sequence[object]]) -> bytes:
    """A workbook of one sheet, in which text is always a text cell."""
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row_number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if isinstance(cell, int | float):
                    sheet.write(row_number, column, cell)
                elif cell not in (None, ""):
                    sheet.write_string(row_number, column, str(cell))
    return out.getvalue()


def _rows(table: "pd.DataFrame") -> list[list[object]]:
    cells = table.astype(object).where(table.notna(), None)
    return [[str(name) for name in table.columns], *cells.to_numpy().tolist()]
