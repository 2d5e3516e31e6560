"""The records of a JSON or JSON Lines file, each with its place in the file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from relsim_core.data import limits
from relsim_core.data.records import PART_NAMES, NotData, Problem
from relsim_core.errors import RelSimError

Placed = tuple[str, dict[str, Any]]

_GAP = re.compile(r"[\s,]*")
_GROUP_START = re.compile(r'\{\s*"([^"]*)"\s*:\s*\[\s*(?=\{)')
_ARRAY_FOLLOWS = re.compile(r"\s*:\s*(?=\[)")
# Captures only a surrogate escape that has no partner.
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]|(\\u[dD][89a-fA-F])|\\\\")
_DECODER = json.JSONDecoder(strict=False)


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', text))


def json_records(name: str, text: str) -> tuple[list[Placed], list[Problem]]:
    """Objects a line each, one after another, in an array, or in arrays keyed by split or, in FewRel, by label."""
    records: list[Placed] = []
    problems: list[Problem] = []
    may_hold_half_characters = any(_ESCAPE.findall(text))
    try:
        for place, value in _lines(text) if _is_json_lines(text) else _Scanner(text).records():
            if isinstance(value, json.JSONDecodeError):
                problems.append(Problem(name, place, f"not valid JSON: {value.msg}, column {value.colno}"))
            elif not isinstance(value, dict):
                problems.append(Problem(name, place, "expected a JSON object"))
            elif may_hold_half_characters and re.search("[\ud800-\udfff]", json.dumps(value, ensure_ascii=False)):
                problems.append(Problem(name, place, "a \\u escape gives half a character"))
            else:
                records.append((place, value))
            limits.check_record_count(name, len(records) + len(problems))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise RelSimError(f"{name}, {where}: not valid JSON: {error.msg}.") from error
    except (RecursionError, ValueError) as error:
        raise NotData(f"{name} is JSON that is nested too deeply or has an overlong number.") from error
    return records, problems


def _is_json_lines(text: str) -> bool:
    """Whether one of the first lines is a whole object; the very first may be a bad record."""
    lines = [match[0] for match, _ in zip(re.finditer(r"\S[^\n]*", text), range(3), strict=False)]
    return len(lines) > 1 and lines[0][0] == "{" and any(isinstance(_parse(line), dict) for line in lines[:2])


def _parse(line: str) -> object:
    try:
        return _DECODER.decode(line)
    except json.JSONDecodeError as error:
        return error


def _lines(text: str) -> Iterator[tuple[str, object]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip():
            yield f"line {number}", _parse(line.removesuffix(","))


class _Scanner:
    """Steps over the outer brackets, so as to know the line on which each record starts."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = self.counted_to = self.count = 0
        self.line = 1

    def records(self) -> Iterator[tuple[str, object]]:
        while opener := self._peek():
            if opener == "[":
                yield from self._array()
            elif self._at_groups():
                yield from self._groups()
            else:
                yield self._value()

    def _at_groups(self) -> bool:
        match = _GROUP_START.match(self.text, self.position)
        if not match:
            return False
        return match[1].casefold() in PART_NAMES or isinstance(
            _DECODER.raw_decode(self.text, match.end())[0].get("h"), list
        )

    def _groups(self) -> Iterator[tuple[str, object]]:
        self.position += 1
        while self._peek() != "}":
            key = str(self._take())
            if not (match := _ARRAY_FOLLOWS.match(self.text, self.position)):
                raise json.JSONDecodeError("Expecting a list of records", self.text, self.position)
            self.position = match.end()
            given = {"split" if key.casefold() in PART_NAMES else "relation": key}
            for place, record in self._array():
                yield place, given | record if isinstance(record, dict) else record
        self.position += 1

    def _array(self) -> Iterator[tuple[str, object]]:
        self.position += 1
        while self._peek() != "]":
            yield self._value()
        self.position += 1

    def _peek(self) -> str:
        if gap := _GAP.match(self.text, self.position):
            self.position = gap.end()
        return self.text[self.position : self.position + 1]

    def _take(self) -> object:
        value, self.position = _DECODER.raw_decode(self.text, self.position)
        return value

    def _value(self) -> tuple[str, object]:
        self.line += self.text.count("\n", self.counted_to, self.position)
        self.counted_to = self.position
        self.count += 1
        return f"line {self.line}, record {self.count}", self._take()
