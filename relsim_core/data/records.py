"""What a reader makes of one file: documents, bad records, and remarks on how it was read."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from relsim_core.data import limits
from relsim_core.data.documents import (
    ANNOTATOR,
    MODEL,
    SETTLEMENT,
    SOURCE,
    Document,
    Mention,
    Notes,
    Relation,
    SourceTable,
    pair_id,
)
from relsim_core.data.markup import trimmed
from relsim_core.errors import RelSimError
from relsim_core.text.tokens import Span
from relsim_core.wording import counted

PART_NAMES = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
    **dict.fromkeys(("unlabelled", "unlabeled"), "unlabelled"),
}
NOTE_PREFIX = "note: "
"""Marks a note whose own name would be taken for one of the format's fields."""
LABEL_SOURCE, MODEL_LABEL = "label source", "model label"
"""The columns of an export that say who gave a label and, if a model did, what it said."""
MALFORMED = (RelSimError, KeyError, TypeError, IndexError, AttributeError, ValueError)
"""What taking a bad record apart may raise."""

_PART_WORDS = PART_NAMES | dict.fromkeys(("key", "keys", "score", "heldout"), "test")
_HELD_OUT = re.compile(r"h[eo]ld[ _-]?out", re.IGNORECASE)
_NUMBERED_IN_PART = re.compile(r"(train|dev|test)[\W\d_]*\.\w+", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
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
    """Its documents' ids may repeat until `assemble` settles them."""

    file: str
    format: str
    documents: list[Document] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    layout: Layout | None = None
    table: SourceTable | None = None
    answers: dict[str, str] = field(default_factory=dict)
    """Set by a key file, which labels another file's records."""
    symmetric: set[str] = field(default_factory=set)
    annotators: dict[int, str] = field(default_factory=dict)
    """Who annotated the document at a position, where the file says."""
    one_document: bool = False
    """The format has a file for each document, so that the folder is what was annotated."""
    named_part: str = field(init=False)
    """The part that the file's name gives."""
    states_parts: bool = False
    """Whether some record says which part it is in."""
    _places: dict[tuple[str, str, str], str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        steps = self.file.split("/")[::-1]
        if self.one_document:  # its file may be named after a title, such as "Key West" or "A test of time"
            steps = steps[1:] + ([steps[0]] if _NUMBERED_IN_PART.fullmatch(steps[0]) else [])
        self.named_part = _part_by_name(steps)

    def part(self, split: str = "") -> str:
        """Where a record goes that says this of itself. A pool of unlabelled records is for training."""
        stated = PART_NAMES.get(split.casefold()) if split else None
        self.states_parts |= bool(stated)
        part = stated or self.named_part
        return "train" if part == "unlabelled" else part

    def add_pair(self, place: str, document: Document, split: str = "") -> None:
        identity = (document.relations[0].task, split and PART_NAMES.get(split.casefold(), ""), document.name)
        if identity in self._places:
            self.reject(place, f"the id {document.name!r} is already used on {self._places[identity]}")
        else:
            self._places[identity] = place
            self.documents.append(document)

    def add(self, document: Document, split: str = "", annotator: str = "") -> None:
        if annotator:
            self.annotators[len(self.documents)] = annotator
        self.documents.append(document._replace(part=self.part(split)))

    def reject(self, place: str, cause: Exception | str) -> None:
        self.problems.append(Problem(self.file, place, describe(cause)))
        if len(self.problems) > limits.MAX_BAD_RECORDS:
            limit = f"the limit of {limits.MAX_BAD_RECORDS:,} bad records"
            raise RelSimError(f"{self.file} is over {limit}. The first: {self.problems[0]}.")

    def remark(self, text: str) -> None:
        self.remarks.append(f"{self.file}: {text}")


def _part_by_name(steps: list[str]) -> str:
    """The first part that one of these names of a file and its folders gives."""
    for step in steps:
        words = _WORD.findall(_HELD_OUT.sub(" heldout ", step))
        if len(parts := {_PART_WORDS[w.lower()] for w in words if w.lower() in _PART_WORDS}) == 1:
            return parts.pop()
    return "train"


def describe(cause: Exception | str) -> str:
    """The cause of a bad record, from what went wrong in taking it apart."""
    if isinstance(cause, RelSimError | str):
        return str(cause)
    return f"the field {cause} is missing" if isinstance(cause, KeyError) else f"a field is malformed ({cause})"


def checked_pair(text: str, modifier: Span, head: Span) -> tuple[str, Span, Span]:
    """The text and the arguments without outer white space. Raises the cause if the record is bad."""
    (a, b), (c, d) = modifier, head
    if 0 <= a < b <= len(text) <= limits.MAX_SENTENCE_CHARS and 0 <= c < d <= len(text) and modifier != head:
        edges = f"{text[0]}{text[a]}{text[b - 1]}{text[c]}{text[d - 1]}{text[-1]}"
        if edges.isprintable() and " " not in edges:  # nearly every record, so it is worth a short cut
            return text, modifier, head
    limits.check_sentence_length(len(text))
    check_range(modifier, len(text), "characters")
    check_range(head, len(text), "characters")
    modifier, head = trimmed(text, modifier), trimmed(text, head)
    if modifier == head:
        raise RelSimError("the two arguments are the same words")
    if shift := len(text) - len(text.lstrip()):
        modifier, head = (modifier[0] - shift, modifier[1] - shift), (head[0] - shift, head[1] - shift)
    return text.strip(), modifier, head


def pair_document(
    name: str,
    source_id: str | None,
    text: str,
    modifier: Span,
    head: Span,
    label: str | None,
    notes: Notes = (),
    task: str = "",
    part: str = "train",
    types: tuple[str, str] = ("", ""),
    has_sentence: bool = True,
    row: tuple[int, int] | None = None,
) -> Document:
    """The document of a record that holds one pair."""
    mentions = (_argument("e1", modifier, types[0]), _argument("e2", head, types[1]))
    relations = _only_relation(label, task, _giver(notes, label) if notes else SOURCE)
    id = source_id or content_id(f"{task} {modifier[0]} {modifier[1]} {head[0]} {head[1]} {text}")
    return Document(id, text, mentions, relations, part, source_id, has_sentence, False, (), notes, row, name, True)


def content_id(content: str) -> str:
    """For a document that its file gives no id. Its number would pass to another when a row is put in."""
    return hashlib.blake2b(content.encode(), digest_size=8).hexdigest()


# Records repeat the same few offsets and labels, so sharing these saves most of the time and memory.
@lru_cache(maxsize=1 << 15)
def _argument(id: str, span: Span, type: str) -> Mention:
    return Mention(id, (span,), type)


@lru_cache(maxsize=4096)
def _only_relation(label: str | None, task: str, given_by: str) -> tuple[Relation]:
    return (Relation(pair_id("e1", "e2"), "e1", "e2", label, task, given_by=given_by),)


def _giver(notes: Notes, label: str | None) -> str:
    """Who an earlier export says gave the label. A model's label that was edited since is no longer the model's."""
    said = dict(notes)
    giver = said.get(LABEL_SOURCE)
    if label is None or giver not in (ANNOTATOR, SETTLEMENT, MODEL):
        return SOURCE
    edited = giver == MODEL and said.get(MODEL_LABEL, label).casefold() != label.casefold()
    return SOURCE if edited else giver


def check_range(span: Span, size: int, unit: str) -> None:
    if not 0 <= span[0] < span[1] <= size:
        raise RelSimError(f"offsets {span[0]} to {span[1]} are out of range for a text of {size} {unit}")


@lru_cache(maxsize=4096)
def clean_label(label: str) -> str | None:
    """None for a blank. A direction is spelled one way, since metrics go by it."""
    label = unicodedata.normalize("NFC", " ".join(label.split()))
    return _DIRECTION.sub(lambda match: f"({match[1]},{match[2]})".lower(), label) or None
