"""Rows of text, and how a delimited file gives them. No cell is read as a number or as missing."""

import csv
import re
from collections import Counter
from dataclasses import dataclass, field

from relsim_core.data import limits
from relsim_core.data.formats.columns import known_names
from relsim_core.data.records import NotData, Problem
from relsim_core.data.spreadsheet import GUARDED, unguard
from relsim_core.errors import RelSimError

_SEPARATORS = "\t;|,"  # in a tie the first wins, and commas are the likeliest to be part of the text
_SAMPLE_LINES = 100


@dataclass
class CellTable:
    file: str
    format: str
    rows: list[list[str]] = field(default_factory=list)
    """With any spaces round a cell, so that it can be given back as it was."""
    places: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    named: bool = False
    """The first row is certainly the header."""

    def add(self, place: str, cells: list[str]) -> None:
        """Keep a row unless it is blank, without its trailing blank cells."""
        if not any(cells):
            return
        while cells and (not cells[-1] or cells[-1].isspace()):
            cells.pop()
        if len(cells) > limits.MAX_COLUMNS:
            raise RelSimError(f"{self.file}, {place}: more than the limit of {limits.MAX_COLUMNS:,} columns.")
        if cells:
            self.rows.append(cells)
            self.places.append(place)
            if len(self.rows) > limits.MAX_RECORDS:
                limits.check_record_count(self.file, len(self.rows) - 1)


Table = CellTable


def read_delimited(name: str, text: str) -> CellTable:
    limits.check_count(name, max(text.count("\n"), text.count("\r")), limits.MAX_TABLE_LINES, "lines")
    limits.check_count(name, max(map(text.count, _SEPARATORS)), limits.MAX_CELLS, "cells")
    lines = [line.decode() for line in text.encode().splitlines(keepends=True)]  # text would break at \x85 too
    if max(map(len, lines)) > limits.MAX_LINE_CHARS:
        raise NotData(f"{name} is no table: a line is over the limit of {limits.MAX_LINE_CHARS:,} characters.")
    sample = [line for line in lines[: 10 * _SAMPLE_LINES] if line.strip()][:_SAMPLE_LINES]
    separator = max(_SEPARATORS, key=lambda candidate: _fit(name, sample, candidate))
    table = CellTable(name, "TSV" if separator == "\t" else "CSV")
    _read_quoted(table, lines, separator)
    if separator == "\t" and (table.problems or _swallows_rows(table)):
        table = CellTable(name, "TSV")  # as in R-BERT's files, where a quote is just a quote
        for number, line in enumerate(lines, 1):
            table.add(f"line {number}", line.rstrip("\r\n").split("\t"))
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


def _read_quoted(table: CellTable, lines: list[str], separator: str) -> None:
    is_guarded = any(GUARDED.search(line) for line in lines if "'" in line)
    done = 0
    while done < len(lines):
        offset = done
        rest = (lines[i] for i in range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                table.add(f"line {done + 1}", list(map(unguard, row)) if is_guarded else row)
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
            limits.check_count(table.file, len(table.problems), limits.MAX_BAD_RECORDS, "bad records")


def _swallows_rows(table: CellTable) -> bool:
    """Whether a stray quote has run one cell on into the next row."""
    tabs = max(1, max(map(len, table.rows[:_SAMPLE_LINES]), default=0) - 1)
    return any("\n" in cell and cell.count("\t") >= tabs for row in table.rows for cell in row)
