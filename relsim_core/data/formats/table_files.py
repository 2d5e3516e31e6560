"""Rows of text from delimited files, workbooks and Parquet. No cell is read as a number or as missing."""

import csv
import io
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from relsim_core.data import limits
from relsim_core.data.formats.columns import known_names
from relsim_core.data.records import Problem
from relsim_core.data.spreadsheet import unguard
from relsim_core.errors import RelSimError

_SEPARATORS = "\t;|,"  # in a tie the first wins, and commas are the likeliest to be part of the text
_SAMPLE_LINES = 100


@dataclass
class Table:
    file: str
    format: str
    rows: list[list[str]] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    named: bool = False
    """The first row is certainly the header."""

    def add(self, place: str, cells: list[str]) -> None:
        """Keep a row unless it is blank, without its trailing blank cells."""
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > limits.MAX_COLUMNS:
            raise RelSimError(f"{self.file}, {place}: more than the limit of {limits.MAX_COLUMNS:,} columns.")
        if cells:
            self.rows.append(cells)
            self.places.append(place)
            limits.check_record_count(self.file, len(self.rows) - 1)


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def read_delimited(name: str, text: str) -> Table:
    lines = io.StringIO(text, newline="").readlines()
    sample = [line for line in lines[: 10 * _SAMPLE_LINES] if line.strip()][:_SAMPLE_LINES]
    separator = max(_SEPARATORS, key=lambda candidate: _fit(name, sample, candidate))
    table = Table(name, "TSV" if separator == "\t" else "CSV")
    _read_quoted(table, lines, separator)
    if separator == "\t" and (table.problems or _swallows_rows(table)):
        table = Table(name, "TSV")  # as in R-BERT's files, where a quote is just a quote
        for number, line in enumerate(lines, 1):
            table.add(f"line {number}", [cell.strip() for cell in line.split("\t")])
    return table


def _fit(name: str, sample: list[str], separator: str) -> tuple[int, float]:
    """How many header names the separator uncovers, then how regular the rows are."""
    try:
        rows = list(csv.reader(sample, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        rows = [line.split(separator) for line in sample]
    if not rows:
        return 0, 0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    names = max((known_names(row) for row in rows[:30] if len(row) > 1), default=0)
    whole = "".join(sample)
    in_prose = 2 * whole.count(f"{separator} ") > whole.count(separator) and not name.lower().endswith(".csv")
    regular = count / len(rows) if width > 1 else 0
    if separator == "\t":
        return names, 2 if regular > 0.5 else 0.5
    return names, 0 if in_prose else regular


def _read_quoted(table: Table, lines: list[str], separator: str) -> None:
    done = 0
    while done < len(lines):
        offset = done
        rest = (lines[i] for i in range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                table.add(f"line {done + 1}", [unguard(cell.strip()) for cell in row])
                done = offset + reader.line_num
        except csv.Error as error:
            unpadded = re.sub(rf'" +(?=[{separator}\r\n]|$)', '"', lines[done])
            if unpadded != lines[done] and separator != "\t":
                lines[done] = unpadded
                continue
            done += 1
            too_long = f"a cell is far over the limit of {limits.MAX_SENTENCE_CHARS:,} characters"
            cause = too_long if "limit" in str(error) else "a quote is not closed, or not doubled inside quotes"
            table.problems.append(Problem(table.file, f"line {done}", cause))


def _swallows_rows(table: Table) -> bool:
    """Whether a stray quote has run one cell on into the next row."""
    tabs = max(1, max(map(len, table.rows[:_SAMPLE_LINES]), default=0) - 1)
    return any("\n" in cell and cell.count("\t") >= tabs for row in table.rows for cell in row)


def read_workbook(name: str, content: bytes) -> list[Table]:
    """A table for each visible sheet that holds anything."""
    try:
        with warnings.catch_warnings(action="ignore"):
            sheets = list(_sheets(name, content, results=False))
            if any(cell.startswith("=") for sheet in sheets for row in sheet[1].values() for cell in row):
                for (_, rows), (_, results) in zip(sheets, _sheets(name, content, results=True), strict=True):
                    for number, row in rows.items():
                        for column, result in enumerate(results.get(number, ())):
                            row[column] = result or row[column]  # a formula never calculated stays as text
    except RelSimError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise RelSimError(f"{name} is a damaged workbook ({error}).") from error
    sheets = [sheet for sheet in sheets if sheet[1]]
    tables = []
    for title, rows in sheets:
        tables.append(Table(f"{name}/{title}" if len(sheets) > 1 else name, "xlsx"))
        for number, row in rows.items():
            tables[-1].add(f"row {number}", row)
    return tables


def _sheets(name: str, content: bytes, results: bool) -> Iterator[tuple[str, dict[int, list[str]]]]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    def text(cell: Any) -> str:
        value = cell.value
        if isinstance(value, str):
            return unescape(value).strip()
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int) and not cell.number_format.strip("0"):
            return str(value).zfill(len(cell.number_format))
        return cell_text(value)

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=results)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # some programs write wrong ones, which would cut the table short
            rows = {}
            for number, cells in enumerate(sheet.iter_rows(), 1):
                if any(row := [text(cell) for cell in cells]):
                    rows[number] = row
                    limits.check_record_count(name, len(rows) - 1)
            yield sheet.title, rows


def read_parquet(name: str, content: bytes) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = Table(name, "Parquet", named=True)
    try:
        source = pq.ParquetFile(pa.BufferReader(content))
        limits.check_record_count(name, source.metadata.num_rows)
        columns = [column for column in source.schema_arrow.names if not column.startswith("__index_level")]
        class_names = _class_names(source.schema_arrow.metadata or {})
        table.add("the header", list(columns))
        size = number = 0
        for batch in source.iter_batches(batch_size=1024, columns=columns):
            size += batch.nbytes
            limits.check_unpacked_size(name, size)
            cells = [[cell_text(value) for value in batch[column].to_pylist()] for column in columns]
            for i, column in enumerate(columns):
                if names := class_names.get(column):
                    cells[i] = [names.get(cell, cell) for cell in cells[i]]
            for row in zip(*cells, strict=True):
                number += 1
                table.add(f"row {number}", list(row))
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise RelSimError(f"{name} is a damaged Parquet file ({error}).") from error
    return table


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[str, str]]:
    """By column, the names that Hugging Face stores for its numbered labels, among which -1 is no label."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features", {})
    return {
        column: {"-1": "", **{str(i): label for i, label in enumerate(feature["names"])}}
        for column, feature in features.items()
        if isinstance(feature, dict) and isinstance(feature.get("names"), list)
    }
