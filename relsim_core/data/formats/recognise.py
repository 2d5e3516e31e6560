"""Tell a file's format by its content, and read it."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from relsim_core.data.answers import parse_answers
from relsim_core.data.decoding import decode
from relsim_core.data.files import File, is_workbook
from relsim_core.data.formats.columns import ColumnChoice, known_names
from relsim_core.data.formats.documents import read_doccano, read_label_studio
from relsim_core.data.formats.json_files import Placed, is_json, json_records
from relsim_core.data.formats.offsets import read_offsets
from relsim_core.data.formats.semeval import is_semeval, read_semeval
from relsim_core.data.formats.table import read_table
from relsim_core.data.formats.table_files import Table, cell_text, read_delimited, read_parquet, read_workbook
from relsim_core.data.limits import MAX_COLUMNS
from relsim_core.data.records import NotData, Reading
from relsim_core.errors import RelSimError

Choices = Mapping[str, ColumnChoice]
"""By file name; the choice under "" holds for every other table."""

FORMAT_NAMES = (
    "SemEval-2007, SemEval-2010, KBP37, CSV, TSV, xlsx, Parquet, JSON Lines, TACRED, OpenNRE, FewRel, "
    "doccano, Label Studio and brat"
)
_ANSWER_LINE = re.compile(r"\S*\d\t[^\t<]+")
_BRAT_LINE = re.compile(r"T\d+\t\S+ \d+ \d+")


def read_file(file: File, choices: Choices) -> list[Reading]:
    """One reading, or one for each sheet of a workbook."""
    name, content = file
    found: list[Table] | list[Reading] | list[Table | Reading]
    if is_workbook(content):
        found = read_workbook(name, content)
    elif content.startswith(b"PAR1"):
        found = [read_parquet(name, content)]
    else:
        found = [_read_text(name, content)]
    default = choices.get("", ColumnChoice())
    return [read_table(x, choices.get(x.file, default)) if isinstance(x, Table) else x for x in found]


def _read_text(name: str, content: bytes) -> Table | Reading:
    unknown = f"{name} is in none of the formats that RelSim reads: {FORMAT_NAMES}."
    if content.startswith((b"%PDF", b"\xd0\xcf\x11\xe0")):
        raise NotData(f"{unknown} Save an .xls workbook as .xlsx.")
    try:
        text = decode(content, name)
    except RelSimError as error:
        raise NotData(f"{error} RelSim reads {FORMAT_NAMES}.") from error
    if not text.strip():
        raise NotData(f"{name} is empty.")
    if "\0" in text[:1000]:
        raise NotData(unknown)
    if is_json(bare := _blank_preamble(text)):
        return _read_json(name, bare)
    first_lines = _lines(text[:200_000].lstrip())[:200]
    if is_semeval(first_lines):
        return read_semeval(name, _lines(text))
    if _BRAT_LINE.match(first_lines[0]):
        raise RelSimError(f"{name} holds brat annotations. Give it as X.ann, together with its text as X.txt.")
    if all(_ANSWER_LINE.fullmatch(line.strip()) for line in first_lines[:20] if line.strip()):
        return Reading(name, "answer key", answers=parse_answers(text, name))
    return read_delimited(name, text)


def _blank_preamble(text: str) -> str:
    """Without the comments or code fence that JSON is sometimes pasted with. Lines keep their numbers."""
    if preamble := re.match(r"\s*(?:(?://|#|```).*\s+)+", text):
        return "\n" * preamble[0].count("\n") + text[preamble.end() :].rstrip().removesuffix("```")
    return text


def _lines(text: str) -> list[str]:
    """Unlike `splitlines`, this breaks only where an editor numbers a new line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _read_json(name: str, text: str) -> Table | Reading:
    records, problems = json_records(name, text)
    if len(records) == 1 and not problems and _json_format(records[0][1]) is None:
        wrapped = [v for v in records[0][1].values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if len(wrapped) == 1 and all(isinstance(record, dict) for record in wrapped[0]):
            records = [(f"record {i}", record) for i, record in enumerate(wrapped[0], 1)]
    formats = Counter(filter(None, (_json_format(record) for _, record in records[:200])))
    if not formats:
        table = Table(name, "JSON", problems=problems, named=True)
        _fill(table, records)
        return table
    reading = Reading(name, formats.most_common(1)[0][0], problems=problems)
    {"doccano": read_doccano, "Label Studio": read_label_studio}.get(reading.format, read_offsets)(reading, records)
    return reading


def _json_format(record: dict[str, Any]) -> str | None:
    if "subj_start" in record or "obj_start" in record:
        return "TACRED"
    if isinstance(first := record.get("h") or record.get("t"), dict | list):
        return "OpenNRE" if isinstance(first, dict) else "FewRel"
    if isinstance(record.get("data"), dict) and ("annotations" in record or "completions" in record):
        return "Label Studio"
    if "text" in record and isinstance(record.get("relations"), list):
        return "doccano"
    return None


def _fill(table: Table, records: list[Placed]) -> None:
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    if len(keys) > MAX_COLUMNS or (len(records) == 1 and not known_names(keys)):
        raise NotData(f"{table.file} is JSON, but holds no examples in a shape that RelSim reads.")
    table.add("the keys", [key or " " for key in keys])
    for place, record in records:
        table.add(place, [cell_text(record.get(key)) for key in keys])
