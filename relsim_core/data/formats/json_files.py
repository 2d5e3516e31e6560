"""The records of a JSON or JSON Lines file, each with its place in the file."""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import msgspec

from relsim_core.data import limits
from relsim_core.data.records import PART_NAMES, NotData, Reading
from relsim_core.errors import RelSimError

Record = dict[str, Any]
Placed = tuple[str, Record]

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]]*+")
# The escape of a high surrogate with no low one after it, or of a low one with no high one before it.
_LONE_SURROGATE = re.compile(r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|[c-fC-F](?<![^\\]\\u[dD][89abAB]..\\u[dD].))")
_LONGEST_LITERAL = 100_000
_DECODER = json.JSONDecoder(strict=False)
_ENCODER = json.JSONEncoder(ensure_ascii=False)
_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")


def is_json(text: str) -> bool:
    return bool(re.match(r"""\s*+(\{\s*+["'}]|\[\s*+[{\]])""", text))


def json_records(reading: Reading, text: str) -> list[Placed]:
    """Objects a line each, one after another, in an array, or in arrays under keys. Bad ones go to the reading."""
    name = reading.file
    limits.check_count(name, text.count("{") + text.count("["), limits.MAX_JSON_CONTAINERS, "objects and lists")
    records: list[Placed] = []
    may_hold_half_characters = bool(_LONE_SURROGATE.search(text))
    try:
        for place, value in _lines(text) if _is_json_lines(text) else _values(text):
            if isinstance(value, json.JSONDecodeError):
                reading.reject(place, f"not valid JSON: {value.msg}, column {value.colno}")
            elif not isinstance(value, dict):
                reading.reject(place, "expected a JSON object")
            elif may_hold_half_characters and re.search("[\ud800-\udfff]", _ENCODER.encode(value)):
                reading.reject(place, "a \\u escape gives half a character")
            else:
                records.append((place, value))
                limits.check_record_count(name, len(records))
    except json.JSONDecodeError as error:
        raise RelSimError(f"{name}, line {error.lineno}, column {error.colno}: not valid JSON: {error.msg}.") from error
    except (RecursionError, ValueError) as error:
        raise NotData(f"{name} is JSON that is nested too deeply or has an overlong number.") from error
    return records


def unwrapped(name: str, wrapper: Record) -> list[Placed] | None:
    """The records in an object's lists: its only list, or one for each part or, as in FewRel, for each label."""
    lists = {key: value for key, value in wrapper.items() if isinstance(value, list) and value}
    lists = {key: value for key, value in lists.items() if all(isinstance(record, dict) for record in value)}
    limits.check_record_count(name, sum(map(len, lists.values())))
    records = []
    for key, group in lists.items():
        if key.casefold() in PART_NAMES:
            given = {"split": key}
        elif isinstance(group[0].get("h"), list):
            given = {"relation": key}
        elif len(lists) == 1:
            given = {}
        else:
            return None
        records += [(f"record {number} of {key}", given | record) for number, record in enumerate(group, 1)]
    return records or None


def _is_json_lines(text: str) -> bool:
    """Whether one of the first lines is a whole object; the very first may be a bad record."""
    lines = [match[0] for match in islice(re.finditer(r"\S[^\r\n]*", text), 2)]
    is_literal = lines[0].startswith("{'")
    return is_literal or (len(lines) > 1 and lines[0][0] == "{" and any(isinstance(_parse(x), dict) for x in lines))


def _parse(line: str) -> object:
    try:
        return msgspec.json.decode(line)
    except msgspec.DecodeError:
        return _parse_leniently(line)


def _parse_leniently(line: str) -> object:
    """Python's own parser is slower, but takes NaN and a raw tab, and gives the column of a fault."""
    try:
        return _DECODER.decode(line)
    except json.JSONDecodeError as error:
        if not line.startswith("{'") or len(line) > _LONGEST_LITERAL:
            return error
        try:  # OpenNRE's loader reads Python literals, so its files may hold them
            return json.loads(json.dumps(ast.literal_eval(line)))
        except (SyntaxError, ValueError, TypeError, MemoryError):
            return error


def _lines(text: str) -> Iterator[tuple[str, object]]:
    for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), 1):
        if line := line.strip():
            yield f"line {number}", _parse(line.removesuffix(","))


def _values(text: str) -> Iterator[tuple[str, object]]:
    """Steps over the outer brackets, so as to know the line on which each record starts."""
    position = previous = count = 0
    line = 1
    while (gap := _BETWEEN_RECORDS.match(text, position)) and (position := gap.end()) < len(text):
        line += text.count("\n", previous, position)
        previous, count = position, count + 1
        value, position = _DECODER.raw_decode(text, position)
        yield f"line {line}, record {count}", value
    if re.match(r"\s*\[", text) and gap and "]" not in gap[0]:
        raise json.JSONDecodeError("The list is not closed, so the file may be cut short", text, len(text))


def cell_text(value: object) -> str:
    """Any value as the text of a table's cell."""
    if isinstance(value, str):
        return value.strip()
    if value is None or value != value or value == []:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def integer(value: object) -> int:
    if type(value) is int:
        return value
    if not cell_text(value).removeprefix("-").isdecimal():
        raise RelSimError(f"the offset {value!r} is not a whole number")
    return int(cell_text(value))


def json_lines(records: Iterable[Record]) -> bytes:
    return "".join(f"{_line(record)}\n" for record in records).encode()


def json_array(records: Iterable[Record]) -> bytes:
    return ("[\n" + ",\n".join(map(_line, records)) + "\n]\n").encode()


def _line(record: Record) -> str:
    # Some JSON Lines readers break lines at these three too.
    return _OTHER_LINE_ENDS.sub(lambda match: f"\\u{ord(match[0]):04x}", _ENCODER.encode(record))
