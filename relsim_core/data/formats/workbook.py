"""An xlsx workbook's sheets as rows of text."""

import datetime
import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from relsim_core.data import limits
from relsim_core.data.formats.json_files import cell_text
from relsim_core.data.formats.table_files import CellTable
from relsim_core.errors import RelSimError
from relsim_core.wording import counted

_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]+)(\d+)["'][^>]*+(?<!/)>""")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^>]*+>\s*<(?:\w+:)?v>(\d+)""")
_SHARED_STRING_START = re.compile(rb"<(?:\w+:)?si\b")
_FORMULA_WITHOUT_RESULT = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def read_workbook(name: str, content: bytes) -> list[CellTable]:
    """A table for each visible sheet that holds anything."""
    try:
        remarks = _check_size(name, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tables = []
        for sheet in book.sheets_metadata:
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
                tables.append(CellTable(f"{name}/{sheet.name}", "xlsx"))
                rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(skip_empty_area=False)
                for number, row in enumerate(rows, 1):
                    tables[-1].add(f"row {number}", [cell if type(cell) is str else _shown(cell) for cell in row])
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
        raise RelSimError(f"{name} is a damaged workbook ({error}).") from error
    tables = [table for table in tables if table.rows]
    if len(tables) == 1:
        tables[0].file = name
    if tables:
        tables[0].remarks += remarks
    return tables


def _shown(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    return cell.isoformat(" ") if isinstance(cell, datetime.datetime) else cell_text(cell)


def _check_size(name: str, content: bytes) -> list[str]:
    """Refuse what would exhaust memory, and return remarks.

    The library fills in the rectangle from A1 to the furthest cell, and copies a shared string for each use.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {part: archive.read(part) for part in archive.namelist() if not part.startswith("xl/media/")}
    shared = b"".join(parts.pop(part) for part in list(parts) if part.lower().endswith("sharedstrings.xml"))
    limits.check_count(name, shared.count(b"<"), limits.MAX_CELLS, "cells")
    lengths = [len(string) for string in _SHARED_STRING_START.split(shared)[1:]]
    cells = text = formulas = 0
    for xml in parts.values():
        if b"sheetData" not in xml:
            continue
        limits.check_count(name, xml.count(b"<"), limits.MAX_CELLS, "cells")
        columns, rows = set(), {0}
        for match in _FILLED_CELL.finditer(xml):
            columns.add(match[1])
            rows.add(int(match[2][:12]))
        width = max(map(_column_number, columns), default=0)
        limits.check_count(name, width, limits.MAX_COLUMNS, "columns")
        cells += width * max(rows)
        limits.check_count(name, cells, limits.MAX_WORKBOOK_CELLS, "cells, blank ones included,")
        if max(lengths, default=0) * cells > limits.MAX_UNPACKED_BYTES:
            text += sum(lengths[i] for use in _SHARED_CELL.finditer(xml) if (i := int(use[1])) < len(lengths))
            limits.check_unpacked_size(name, text)
        formulas += len(_FORMULA_WITHOUT_RESULT.findall(xml))
    if not formulas:
        return []
    return [f"read as blank: {counted(formulas, 'formula')} with no saved result. Open the workbook and save it."]


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:4].upper())))
