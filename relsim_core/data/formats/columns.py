"""Find a table's header, and which column holds what."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from relsim_core.data.markup import TAG
from relsim_core.data.records import PART_NAMES, Layout
from relsim_core.errors import RelSimError

ROLES = ("sentence", "modifier", "head", "label", "id", "task", "split")
_NAMES = {
    "sentence": ("sentence", "text", "sent", "context", "sentences", "taggedsentence", "sentencetext"),
    "label": ("label", "labels", "goldlabel", "gold", "class", "relationlabel"),
    "relation": ("relation", "rel", "relations", "relationtype", "relationname", "category"),
    "id": ("id", "exampleid", "uid", "guid"),
    "task": ("task",),
    "split": ("split", "part", "set", "subset", "partition"),
}
_NUMBERED = ("e", "entity", "ent", "arg", "argument", "noun", "nominal", "n", "word", "w", "term", "span")
# The first of a pair is the modifier, so `head` is the modifier where it stands against `tail`.
_PAIRS = (
    ("modifier", "head"),
    ("mod", "head"),
    ("head", "tail"),
    ("headentity", "tailentity"),
    ("h", "t"),
    ("subject", "object"),
    ("subj", "obj"),
    *((f"{name}1", f"{name}2") for name in _NUMBERED),
    ("source", "target"),
)
_RESERVED = {name for names in (*_NAMES.values(), *_PAIRS[:1]) for name in names}
_YES_OR_NO = {"true", "false", "yes", "no"}
_SEARCHED_ROWS = 30
_SAMPLE_ROWS = 500
_MAX_TASKS = 100


class ColumnChoice(NamedTuple):
    """The user's word on a table: a column name for each role, or "" for none. The rest is worked out."""

    roles: Mapping[str, str] = {}
    has_header: bool | None = None

    @classmethod
    def parse(cls, settings: Sequence[str], has_header: bool | None = None) -> "ColumnChoice":
        """From settings such as `label=Relation`."""
        roles = {}
        for setting in settings:
            role, equals, name = setting.partition("=")
            if not equals or role.lower() not in ROLES:
                raise RelSimError(f"Expected ROLE=NAME, not {setting!r}. The roles are: {', '.join(ROLES)}.")
            roles[role.lower()] = name
        return cls(roles, has_header)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name[:100].casefold())


@lru_cache(maxsize=1024)
def is_reserved(name: str) -> bool:
    return _plain(name) in _RESERVED


def known_names(row: Sequence[str]) -> int:
    """How many roles the row would name, were it the header."""
    names = {_plain(cell) for cell in row}
    roles = sum(not names.isdisjoint(_NAMES[role]) for role in ("sentence", "label", "relation", "id"))
    return roles + 2 * any(names.issuperset(pair) for pair in _PAIRS)


def find_layout(rows: list[list[str]], named: bool, choice: ColumnChoice) -> tuple[Layout, int]:
    """The layout, and the index of the first row below any title."""
    top, has_header = (0, True) if named else _find_top(rows)
    if choice.has_header is not None and not named:
        has_header = choice.has_header
    body = rows[top + has_header :]
    sample = body[:: max(1, len(body) // _SAMPLE_ROWS)]
    header = rows[top] if has_header else []
    width = max(len(header), _usual([len(row) for row in sample]))
    if width == 1 and not has_header:
        width = min(max(map(len, body)), 2)  # sentences of which only a few have a label yet
    names = _unique([*header, *[""] * (width - len(header))])
    values = [[row[i] for row in sample if i < len(row) and row[i]] for i in range(width)]
    roles, sure = _guess_roles([_plain(name) for name in header], values)
    for role, name in choice.roles.items():
        roles.pop(role, None)
        if name:
            column = _column_named(name, names)
            roles = {other: taken for other, taken in roles.items() if taken != column} | {role: column}
    return Layout(names, roles, has_header, sure or bool(choice.roles), body[:5]), top


def _column_named(name: str, names: tuple[str, ...]) -> int:
    for spellings in (names, [n.casefold() for n in names], [str(i + 1) for i in range(len(names))]):
        for wanted in (name, name.casefold()):
            if wanted in spellings:
                return spellings.index(wanted)
    raise RelSimError(f"There is no column {name!r}. Choose from: {', '.join(names)}.")


def _unique(names: list[str]) -> tuple[str, ...]:
    counts = Counter(names)
    return tuple(
        name if name and counts[name] == 1 else f"{name} column {i}".strip() for i, name in enumerate(names, 1)
    )


def _usual(widths: list[int]) -> int:
    """The greatest width that is not an exception: blank last cells make rows shorter, faults longer."""
    return sorted(widths)[len(widths) * 3 // 4 - (len(widths) == 4)] if widths else 0


def _find_top(rows: list[list[str]]) -> tuple[int, bool]:
    searched = rows[:_SEARCHED_ROWS]
    first_tagged = next((i for i, row in enumerate(searched) if any(map(TAG.search, row))), None)
    above = searched[:first_tagged]
    hits = [known_names(row) for row in above]
    if max(hits, default=0) >= 2:
        return hits.index(max(hits)), True
    filled = [sum(map(bool, row)) for row in searched]
    top = next(i for i, count in enumerate(filled) if count >= min(_usual(filled), 2))
    if first_tagged is not None and _usual(filled) == 1:
        top = max(first_tagged - 1, 0)
    if first_tagged is not None and top >= first_tagged:
        return first_tagged, False
    below = rows[top + 1 : top + _SAMPLE_ROWS]
    recurs = any(cell and row[i : i + 1] == [cell] for i, cell in enumerate(rows[top]) for row in below)
    wordy = any(len(cell.split()) > 3 for cell in rows[top])
    return top, bool(hits[top]) or not (recurs or wordy)


def _guess_roles(names: list[str], values: list[list[str]]) -> tuple[dict[str, int], bool]:
    """Roles by column name, then by content, and whether that left no doubt."""
    roles = {
        role: column
        for role, known in _NAMES.items()
        if (column := next((names.index(name) for name in known if name in names), None)) is not None
    }
    if pair := next((pair for pair in _PAIRS if set(pair) <= set(names)), None):
        roles["modifier"], roles["head"] = map(names.index, pair)
    if "split" in roles and not all(value.casefold() in PART_NAMES for value in values[roles["split"]]):
        del roles["split"]
    if "task" in roles and len(set(values[roles["task"]])) > _MAX_TASKS:
        del roles["task"]
    sure = _settle_relation(roles, values)
    tags = [sum(bool(TAG.search(cell)) for cell in cells) for cells in values]
    if "sentence" not in roles or (any(values) and not tags[roles["sentence"]] and not pair):
        roles.pop("sentence", None)
        free = [i for i in range(len(values)) if i not in roles.values()]
        if any(tags[i] for i in free) and not pair:
            roles["sentence"] = max(free, key=tags.__getitem__)
        elif not pair:
            return _guess_untagged(roles, names, values), False
    spare = [i for i, cells in enumerate(values) if cells and i not in roles.values()]
    if pair and "sentence" not in roles:
        first, second = (values[roles[role]] for role in ("modifier", "head"))
        for i in spare:
            if sum(a in text and b in text for text, a, b in zip(values[i], first, second, strict=False)) > (
                len(first) / 2
            ):
                roles["sentence"] = i
                spare.remove(i)
                break
    if not names and spare and _counts_rows(values[spare[0]]):
        roles["id"] = spare.pop(0)
        sure = bool(spare)  # a lone column of distinct numbers could be labels too
    if "label" not in roles and spare:
        if not names and len(spare) > 1:
            repeating = [i for i in spare if 1 < len(set(values[i])) < len(values[i])]
            return roles | ({"label": repeating[0]} if len(repeating) == 1 else {}), False
        if len(spare) == 1 and (not names or len(set(values[spare[0]])) < len(values[spare[0]])):
            roles["label"] = spare[0]
        return roles, not names and "label" in roles
    return roles, sure


def _settle_relation(roles: dict[str, int], values: list[list[str]]) -> bool:
    """A `relation` column is the label, or the task where a `label` column answers yes or no."""
    relation = roles.pop("relation", None)
    if relation is None or "label" not in roles:
        roles.update({} if relation is None else {"label": relation})
        return True
    labels = {label.casefold() for label in values[roles["label"]]}
    if labels <= _YES_OR_NO or (labels == {"0", "1"} and len(set(values[relation])) != 2):
        roles.setdefault("task", relation)
    elif all(label.isdigit() for label in labels):
        roles["label"] = relation
    return False


def _guess_untagged(roles: dict[str, int], names: list[str], values: list[list[str]]) -> dict[str, int]:
    """With no tags and no argument names, only a bare `noun, noun, label` table is plain enough to read."""
    if not names and len(values) == 3 and all(len(cell.split()) <= 4 for cells in values for cell in cells):
        distinct = [len(set(cells)) for cells in values]
        if distinct[2] < min(distinct[:2]) and not _counts_rows(values[0]):
            return {"modifier": 0, "head": 1, "label": 2}
    return roles


def _counts_rows(cells: list[str]) -> bool:
    return all(cell[-1].isdigit() for cell in cells) and len(set(cells)) > 0.9 * len(cells) > 1
