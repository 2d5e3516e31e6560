"""Tables as downloads, with users' text kept from running as a formula."""

import csv
import io
import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# Text that already starts with apostrophes gets one more, so that `unguard` is an exact inverse.
_FORMULA = re.compile(r"'*(?![+-]\d+(?:\.\d+)?\Z)[=+\-@\t\r]")


def guard(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def table_to_csv(table: "pd.DataFrame", separator: str = ",") -> bytes:
    """UTF-8 with the byte-order mark that Excel needs. The index is left out."""
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator)
    writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in _rows(table))
    return out.getvalue().encode("utf-8-sig")


def table_to_xlsx(table: "pd.DataFrame") -> bytes:
    """A workbook of one sheet, in which text is always a text cell. The index is left out."""
    import xlsxwriter

    out = io.BytesIO()
    with xlsxwriter.Workbook(out, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for row_number, row in enumerate(_rows(table)):
            for column, cell in enumerate(row):
                if isinstance(cell, int | float):
                    sheet.write(row_number, column, cell)
                elif cell not in (None, ""):
                    sheet.write_string(row_number, column, str(cell))
    return out.getvalue()


def _rows(table: "pd.DataFrame") -> list[list[object]]:
    cells = table.astype(object).where(table.notna(), None)
    return [[str(name) for name in table.columns], *cells.to_numpy().tolist()]
