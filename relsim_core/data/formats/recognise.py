"""Tell a file's format by its content, and read it."""

import re
from collections import Counter
from collections.abc import Mapping
from types import ModuleType

from relsim_core.data import limits
from relsim_core.data.answers import parse_answers
from relsim_core.data.decoding import decode
from relsim_core.data.files import File, is_workbook
from relsim_core.data.formats import (
    brat,
    doccano,
    docred,
    dygie,
    extracted,
    fewrel,
    label_studio,
    opennre,
    prodigy,
    pubtator,
    semeval,
    spert,
    tacred,
    webanno,
)
from relsim_core.data.formats.columns import ColumnChoice, known_names
from relsim_core.data.formats.json_files import Placed, Record, cell_text, is_json, json_records, unwrapped
from relsim_core.data.formats.parquet import read_parquet
from relsim_core.data.formats.table import read_table
from relsim_core.data.formats.table_files import CellTable, read_delimited
from relsim_core.data.formats.workbook import read_workbook
from relsim_core.data.markup import as_tagged
from relsim_core.data.records import NotData, Reading
from relsim_core.errors import RelSimError
from relsim_core.wording import some

Choices = Mapping[str, ColumnChoice]
"""By file name; the choice under "" holds for every other table."""

FORMAT_NAMES = (
    "SemEval-2007, SemEval-2010, KBP37, CSV, TSV, xlsx, Parquet, JSON Lines, TACRED, OpenNRE, FewRel, SpERT, "
    "DyGIE, DocRED, PubTator, brat, doccano, Label Studio, Prodigy and WebAnno TSV"
)
# A format's module has a NAME, `recognises(first lines or a record)` and `read(reading, lines or records)`.
_OF_LINES = (webanno, pubtator, semeval)
_OF_RECORDS = (tacred, opennre, fewrel, label_studio, docred, dygie, spert, extracted, prodigy, doccano)
_SAMPLE = 200
_ANSWER_LINE = re.compile(r"\S*\d\t[^\t<]+")
_CONLL_ROW = r"\S+(?:[ \t]\S+){0,8}[ \t]"
_NOT_READ = {
    r"(?s)\A<[?!\w].*<(?:collection|infon)\b": "BioC XML. Convert it to PubTator or brat",
    r"(?s)\A<[?!\w].*\bxmi:": "UIMA XMI. Export it as WebAnno TSV 3",
    r"\A<(?:\?xml|!DOCTYPE|corpus\b|document\b|html\b)": "XML. Convert it to brat",
    rf"(?m)^-DOCSTART-|^{_CONLL_ROW}B-\w+\n{_CONLL_ROW}(?:O|[BI]-\w+)$": (
        "CoNLL columns, which mark mentions but no relations. Convert it to brat or SpERT"
    ),
}


def read_file(file: File, choices: Choices) -> list[Reading]:
    """One reading, or one for each sheet of a workbook."""
    default = choices.get("", ColumnChoice())
    found = _read(*file)
    return [read_table(x, choices.get(x.file, default)) if isinstance(x, CellTable) else x for x in found]


def tables_in(name: str, content: bytes) -> list[CellTable]:
    """A file's rows as text, with no word on what the columns hold. None of a file in another format."""
    return [found for found in _read(name, content) if isinstance(found, CellTable)]


def _read(name: str, content: bytes) -> list[CellTable | Reading]:
    if is_workbook(content):
        return [*read_workbook(name, content)]
    if content.startswith(b"PAR1"):
        return [read_parquet(name, content)]
    text = _text(name, content)
    if is_json(bare := _uncommented(text)):
        return [_read_json(name, bare)]
    first_lines = _lines(text.lstrip()[:200_000])[:_SAMPLE]
    for module in _OF_LINES:
        if module.recognises(first_lines):
            reading = Reading(name, module.NAME)
            module.read(reading, _lines(text))
            limits.check_record_count(name, len(reading.documents))
            return [reading]
    _refuse_if_known(name, first_lines)
    if all(_ANSWER_LINE.fullmatch(x.strip()) and not as_tagged(x) for x in first_lines[:20] if x.strip()):
        return [Reading(name, "answer key", answers=parse_answers(text, name))]
    return [read_delimited(name, text)]


def _text(name: str, content: bytes) -> str:
    unknown = f"{name} is in none of the formats that RelSim reads: {FORMAT_NAMES}."
    if content.startswith((b"%PDF", b"\xd0\xcf\x11\xe0")):
        raise NotData(f"{unknown} Save an .xls workbook as .xlsx.")
    limits.check_count(name, max(content.count(b"\n"), content.count(b"\r")), limits.MAX_LINES, "lines")
    limits.check_count(name, max(map(content.count, b",;|\t")), limits.MAX_SEPARATORS, "separators")
    try:
        text = _unfenced(decode(content, name))
    except RelSimError as error:
        raise NotData(f"{error} RelSim reads {FORMAT_NAMES}.") from error
    if not text or text.isspace():
        raise NotData(f"{name} is empty.")
    if "\0" in text[:1000]:
        raise NotData(unknown)
    return text


def _refuse_if_known(name: str, first_lines: list[str]) -> None:
    if brat.recognises(first_lines):
        raise RelSimError(f"{name} holds brat annotations. Give it as X.ann, together with its text as X.txt.")
    opening = "\n".join(first_lines)[:5000]
    for pattern, what in _NOT_READ.items():
        if re.search(pattern, opening) and not as_tagged(opening):
            raise NotData(f"{name} is in a format that RelSim does not read. It looks like {what}.")


def _unfenced(text: str) -> str:
    """Without the code fence that pasted text may have round it. Lines keep their numbers."""
    if fence := re.match(r"(\s*+)```\w*+(?=[\r\n])", text):
        return fence[1] + text[fence.end() :].rstrip().removesuffix("```")
    return text


def _uncommented(text: str) -> str:
    """Without the comments that may stand above JSON. Lines keep their numbers."""
    comments = re.match(r"\s*+(?:(?://|#).*+\s++){1,100}(?=[{\[])", text)
    return "\n" * comments[0].count("\n") + text[comments.end() :] if comments else text


def _lines(text: str) -> list[str]:
    """Unlike `splitlines`, this breaks only where an editor numbers a new line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _read_json(name: str, text: str) -> CellTable | Reading:
    reading = Reading(name, "JSON")
    records = json_records(reading, text)
    if len(records) == 1 and not reading.problems and _format_of(records[0][1]) is None:
        records = unwrapped(name, records[0][1]) or records
    formats = Counter(filter(None, (_format_of(record) for _, record in records[:_SAMPLE])))
    if not formats:
        return _as_table(reading, records)
    module = formats.most_common(1)[0][0]
    reading.format = module.NAME
    module.read(reading, records)
    return reading


def _format_of(record: Record) -> ModuleType | None:
    return next((module for module in _OF_RECORDS if module.recognises(record)), None)


def _as_table(reading: Reading, records: list[Placed]) -> CellTable:
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    unknown = f"{reading.file} is JSON, but holds no examples in a shape that RelSim reads"
    if len(keys) > limits.MAX_COLUMNS or (len(records) == 1 and not known_names(keys)) or (records and not keys):
        raise NotData(f"{unknown}.")
    sample = [value for _, record in records[:_SAMPLE] for value in record.values()]
    is_nested = any(isinstance(value, list | dict) and value for value in sample)
    is_marked = any(isinstance(value, str) and as_tagged(value) for value in sample)
    if is_nested and not is_marked and known_names(keys) < 3 and not _has_short_texts(sample):
        raise NotData(f"{unknown}. Its keys are {some(keys, 10)}. {_likely_format(keys)}")
    limits.check_count(reading.file, len(keys) * len(records), limits.MAX_CELLS, "cells")
    table = CellTable(reading.file, "JSON", problems=reading.problems, named=True)
    table.add("the keys", [key or " " for key in keys])
    for place, record in records:
        table.add(place, [cell_text(record.get(key)) for key in keys])
    return table


def _has_short_texts(values: list[object]) -> bool:
    """Whether the records could hold two arguments as plain text, under names that only the user can tell."""
    short = sum(isinstance(value, str) and len(value.split()) <= 5 for value in values)
    return short >= 3 * sum(isinstance(value, list | dict) for value in values)


def _likely_format(keys: list[str]) -> str:
    hints = {
        "sentences": "It looks like DyGIE, which needs `sentences`, `ner` and `relations`.",
        "sents": "It looks like DocRED, which needs `sents` and `vertexSet`.",
        "tokens": "It looks like SpERT, which needs `tokens`, `entities` and `relations`.",
        "token": "It looks like TACRED, which needs `subj_start`, `subj_end`, `obj_start` and `obj_end`.",
        "data": "It looks like Label Studio, which needs `data` and `annotations`.",
        "text": "The nearest is doccano, which needs `text`, `entities` and `relations`.",
    }
    return next((hint for key, hint in hints.items() if key in keys), f"RelSim reads {FORMAT_NAMES}.")
