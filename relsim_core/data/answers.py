"""The official `id<TAB>label` files of answers and keys."""

import re
from collections.abc import Mapping
from pathlib import Path

from relsim_core.data.decoding import best_reading, decode
from relsim_core.data.metric import relation_of
from relsim_core.errors import RelSimError
from relsim_core.storage import write_whole

_BREAK = re.compile(r"[\t\r\n]")
_SEPARATOR = re.compile(r" *[;,] *| +(?=\S+$)")
_QUOTED = re.compile(r'^"(.*)"$')
_NOT_ID_OR_LABEL = re.compile(r"^\s*[{\[#]|</\w+>|\[/\w+\]|\0")
_SAMPLE_LINES = 3
_HEADERS = (["id", "label"], ["id", "relation"], ["id", "prediction"], ["id", "predicted"])


def read_answers(path: Path | str) -> dict[str, str]:
    """Labels by id, in the file's order."""
    path = Path(path)
    return parse_answers(decode(path.read_bytes(), path.name), path.name)


def holds_answers(content: bytes) -> bool:
    """Whether a file opens with an id and a label a line, and not with sentences, records or further columns."""
    lines = [line for line in str(best_reading(content) or "").splitlines() if line.strip(" \t,;")]
    return bool(lines) and all(map(_is_answer, lines[:_SAMPLE_LINES]))


def _is_answer(line: str) -> bool:
    fields = _fields(line)
    if len(fields) != 2 or _NOT_ID_OR_LABEL.search(line):
        return False
    return "\t" in line or line.rstrip().endswith(f'"{fields[1]}"') or not re.search("[,;]", relation_of(fields[1]))


def _fields(line: str) -> list[str]:
    # Labels hold commas, so only the first one can part the two.
    parts = line.rstrip().split("\t") if "\t" in line else _SEPARATOR.split(line.strip(), maxsplit=1)
    return [_QUOTED.sub(r"\1", part.strip()) for part in parts]


def answer_lines(text: str, name: str, blanks: bool = False) -> list[tuple[int, str, str]]:
    """Each line's number, id and label. With `blanks`, an id may stand with a separator and no label."""
    found: list[tuple[int, str, str]] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not line.strip(" \t,;"):
            continue
        id, *rest = _fields(line)
        label = rest[0] if rest else ""
        if not found and [id.casefold(), label.casefold()] in _HEADERS:
            continue
        is_blank = blanks and line.rstrip(" ").endswith(("\t", ",", ";"))
        if len(rest) > 1 or not id or not (label or is_blank):
            raise RelSimError(f"{name}, line {number}: expected an id, a tab and a label, not {line[:80]!r}.")
        found.append((number, id, label))
    if not found:
        raise RelSimError(f"{name} is empty: expected lines of an id, a tab and a label.")
    return found


def parse_answers(text: str, name: str) -> dict[str, str]:
    answers: dict[str, str] = {}
    lines: dict[str, int] = {}
    for number, id, label in answer_lines(text, name):
        if id in answers:
            raise RelSimError(f"{name}, line {number}: the id {id!r} is already on line {lines[id]}.")
        answers[id], lines[id] = label, number
    return answers


def answers_bytes(answers: Mapping[str, str]) -> bytes:
    for id, label in answers.items():
        if _BREAK.search(id + label):
            raise RelSimError(f"An answer file cannot hold the tab or line break in {id!r} or {label!r}.")
    return "".join(f"{id}\t{label}\n" for id, label in answers.items()).encode()


def write_answers(path: Path | str, answers: Mapping[str, str]) -> None:
    write_whole(Path(path), answers_bytes(answers))
