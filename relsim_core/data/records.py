"""What a reader makes of one file: good records, bad ones, and remarks on how it was read."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from relsim_core.data import limits
from relsim_core.data.dataset import Example, Span
from relsim_core.errors import RelSimError
from relsim_core.wording import counted

Notes = tuple[tuple[str, str], ...]

PART_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("unlabelled", "unlabeled"), "unlabelled"),
}
NOTE_PREFIX = "note: "
"""Marks a note whose own name would be taken for one of the format's fields."""

_DIRECTION = re.compile(r"\s*\(\s*(e[12])\s*,\s*(e[12])\s*\)$", re.IGNORECASE)


class NotData(RelSimError):
    """A file in none of the formats: an error on its own, and passed over in a folder."""


class Problem(NamedTuple):
    file: str
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.file}, {self.place}: {self.cause}"


class BadRecords(RelSimError):
    def __init__(self, problems: Sequence[Problem], remedy: str) -> None:
        self.problems = problems
        lines = [f"{counted(len(problems), 'bad record')}:", *(f"  {problem}" for problem in problems[:20])]
        more = [f"  and {len(problems) - 20:,} more"] if len(problems) > 20 else []
        super().__init__("\n".join([*lines, *more, remedy]))


class Record(NamedTuple):
    example: Example
    task: str = ""
    part: str = ""


class Layout(NamedTuple):
    """How a table's columns were understood."""

    names: tuple[str, ...]
    roles: dict[str, int]
    has_header: bool
    sure: bool
    first_rows: list[list[str]]

    @property
    def complete(self) -> bool:
        pair = ("modifier" in self.roles, "head" in self.roles)
        return all(pair) or ("sentence" in self.roles and not any(pair))


@dataclass
class Reading:
    file: str
    format: str
    records: list[Record] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    layout: Layout | None = None
    answers: dict[str, str] = field(default_factory=dict)
    """Set by a key file, which labels another file's records."""
    _places: dict[tuple[str, str, str], str] = field(default_factory=dict)

    def add(self, place: str, example: Example, task: str = "", part: str = "") -> None:
        identity = (task, part, example.id)
        if identity in self._places:
            self.reject(place, f"the id {example.id!r} is already used on {self._places[identity]}")
        else:
            self._places[identity] = place
            self.records.append(Record(example, task, part))
            limits.check_record_count(self.file, len(self.records))

    def reject(self, place: str, cause: object) -> None:
        self.problems.append(Problem(self.file, place, str(cause)))
        limits.check_record_count(self.file, len(self.problems))

    def remark(self, text: str) -> None:
        self.remarks.append(f"{self.file}: {text}")


def make_example(id: str, text: str, modifier: Span, head: Span, label: str, notes: Notes = ()) -> Example:
    """An example without outer white space. Raises the cause if the record is bad."""
    limits.check_sentence_length(len(text))
    stripped = text.strip()
    shift = len(text) - len(text.lstrip()) if len(stripped) != len(text) else 0
    modifier, head = _trimmed(text, modifier, shift), _trimmed(text, head, shift)
    if modifier[0] < head[1] and head[0] < modifier[1]:
        raise RelSimError("the two arguments overlap")
    return Example(id, stripped, modifier, head, clean_label(label), True, notes)


def check_range(span: Span, size: int, unit: str) -> None:
    if not 0 <= span[0] < span[1] <= size:
        raise RelSimError(f"offsets {span[0]} to {span[1]} are out of range for a text of {size} {unit}")


def _trimmed(text: str, span: Span, shift: int) -> Span:
    check_range(span, len(text), "characters")
    argument = text[span[0] : span[1]]
    bare = argument.strip()
    if not bare:
        raise RelSimError("an argument is blank")
    start = span[0] + argument.index(bare) - shift
    return start, start + len(bare)


@lru_cache(maxsize=4096)
def clean_label(label: str) -> str | None:
    """None for a blank. A direction is spelled one way, since metrics go by it."""
    label = unicodedata.normalize("NFC", " ".join(label.split()))
    return _DIRECTION.sub(lambda match: f"({match[1]},{match[2]})".lower(), label) or None
