"""Find a table's header, and which column holds what."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from relsim_core.data.markup import as_tagged
from relsim_core.data.records import PART_NAMES, Layout
from relsim_core.errors import RelSimError

ROLES = ("sentence", "modifier", "head", "label", "id", "task", "split")
TYPE_ROLES = ("modifier type", "head type")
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
_TYPE_PAIRS = (("subjtype", "objtype"), *((f"{first}type", f"{second}type") for first, second in _PAIRS))
_RESERVED = {name for names in (*_NAMES.values(), _PAIRS[0], _TYPE_PAIRS[1]) for name in names}
_OWN = "relsim"
"""Goes before the name of a column that RelSim adds, where the user has one of that name."""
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


def free_name(wanted: str, taken: Collection[str]) -> str:
    """A header for an added column that no spreadsheet user would confuse with those taken."""
    plain = set(map(_plain, taken))
    candidates = [wanted, f"{_OWN} {wanted}", *(f"{_OWN} {wanted} {n}" for n in range(2, len(plain) + 3))]
    return next(name for name in candidates if _plain(name) not in plain)


def known_names(row: Sequence[str]) -> int:
    """How many roles the row would name, were it the header."""
    names = {_plain(cell) for cell in row}
    roles = sum(not names.isdisjoint(_NAMES[role]) for role in ("sentence", "label", "relation", "id"))
    return roles + 2 if any(names.issuperset(pair) for pair in _PAIRS) else roles


def find_layout(rows: list[list[str]], named: bool, choice: ColumnChoice) -> tuple[Layout, int]:
    """The layout, and the index of the first row below any title."""
    top, has_header = (0, True) if named else _find_top(rows)
    if choice.has_header is not None and not named:
        has_header = choice.has_header
    body = rows[top + 1 :] if has_header else rows[top:]
    sample = body[:: max(1, len(body) // _SAMPLE_ROWS)]
    header = rows[top] if has_header else []
    width = max(len(header), _usual([len(row) for row in sample]))
    if width == 1 and not has_header:
        width = min(max(map(len, body)), 2)  # sentences of which only a few have a label yet
    names = _unique([*header, *[""] * (width - len(header))])
    values = [[row[i] for row in sample if i < len(row) and row[i]] for i in range(width)]
    chosen = {role: _column_named(name, names) for role, name in choice.roles.items() if name}
    roles, sure = _find_roles([_plain(name) for name in header], values, chosen)
    roles = {role: column for role, column in roles.items() if choice.roles.get(role) != ""}
    return Layout(names, roles, has_header, sure or choice.roles.keys() >= {"label", "sentence"}, body[:5]), top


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
    if not widths:
        return 0
    exceptions = 1 if len(widths) == 4 else (len(widths) - 1) // 4  # under a quarter of the rows, or one of four
    return sorted(widths, reverse=True)[exceptions]


def _find_top(rows: list[list[str]]) -> tuple[int, bool]:
    searched = rows[:_SEARCHED_ROWS]
    first_tagged = next((i for i, row in enumerate(searched) if any(map(as_tagged, row))), None)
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


def _find_roles(names: list[str], values: list[list[str]], chosen: dict[str, int]) -> tuple[dict[str, int], bool]:
    """The roles that the user chose, then those that the header names, and whether that left no doubt.

    The sentence is also known by its markers, or by holding both arguments. Nothing else is guessed under a header.
    """
    named = _named_roles(names, values)
    sure = _settle_relation(named, values)
    roles = {role: column for role, column in named.items() if column not in chosen.values()} | chosen
    has_arguments = "modifier" in roles and "head" in roles
    marked = [sum(bool(as_tagged(cell)) for cell in cells) for cells in values]
    is_only_named = "sentence" in roles and "sentence" not in chosen and not marked[roles["sentence"]]
    if is_only_named and not has_arguments and any(values):
        del roles["sentence"]
    spare = [i for i, cells in enumerate(values) if cells and i not in roles.values()]
    if "sentence" not in roles:
        if has_arguments:
            holders = [
                i for i in spare if _holds_arguments(values[i], values[roles["modifier"]], values[roles["head"]])
            ]
        else:
            holders = sorted((i for i in spare if marked[i]), key=lambda i: -marked[i])
        if holders:
            roles["sentence"] = holders[0]
            spare.remove(holders[0])
        elif not has_arguments:
            return (roles if names else _guess_bare_pairs(values) | roles), False
    if not names:
        return _guess_id_and_label(roles, spare, values)
    return roles, sure and ("label" in roles or not spare)


def _named_roles(names: list[str], values: list[list[str]]) -> dict[str, int]:
    roles = {}
    for role, known in _NAMES.items():
        if name := next((name for name in (_OWN + role, *known) if name in names), None):
            roles[role] = names.index(name)
    for pair_roles, pairs in ((("modifier", "head"), _PAIRS), (TYPE_ROLES, _TYPE_PAIRS)):
        if pair := next((pair for pair in pairs if set(pair) <= set(names)), None):
            roles.update(zip(pair_roles, map(names.index, pair), strict=True))
    if "split" in roles and not all(value.casefold() in PART_NAMES for value in values[roles["split"]]):
        del roles["split"]
    if "task" in roles and len(set(values[roles["task"]])) > _MAX_TASKS:
        del roles["task"]
    return roles


def _holds_arguments(texts: list[str], modifiers: list[str], heads: list[str]) -> bool:
    holding = sum(a in text and b in text for text, a, b in zip(texts, modifiers, heads, strict=False))
    return holding > len(modifiers) / 2


def _guess_id_and_label(
    roles: dict[str, int], spare: list[int], values: list[list[str]]
) -> tuple[dict[str, int], bool]:
    """For a table with no header."""
    sure = True
    if "id" not in roles and spare and _counts_rows(values[spare[0]]):
        roles["id"], *spare = spare
        sure = bool(spare)  # a lone column of distinct numbers could be labels too
    if "label" in roles or not spare:
        return roles, sure
    repeating = [i for i in spare if 1 < len(set(values[i])) < len(values[i])]
    candidates = spare if len(spare) == 1 else repeating
    return roles | ({"label": candidates[0]} if len(candidates) == 1 else {}), len(spare) == 1


def _settle_relation(roles: dict[str, int], values: list[list[str]]) -> bool:
    """A `relation` column is the label, or the task where a `label` column answers yes or no."""
    relation = roles.pop("relation", None)
    if relation is None or roles.setdefault("label", relation) == relation:
        return True
    labels = {label.casefold() for label in values[roles["label"]]}
    if labels <= _YES_OR_NO or (labels == {"0", "1"} and len(set(values[relation])) != 2):
        roles.setdefault("task", relation)
    elif all(label.isdigit() for label in labels):
        roles["label"] = relation
    return False


def _guess_bare_pairs(values: list[list[str]]) -> dict[str, int]:
    """With no header and no markers, only a `noun, noun, label` table is plain enough to read."""
    if len(values) == 3 and all(len(cell.split()) <= 4 for cells in values for cell in cells):
        first, second, last = (len(set(cells)) for cells in values)
        if last < min(first, second) and not _counts_rows(values[0]):
            return {"modifier": 0, "head": 1, "label": 2}
    return {}


def _counts_rows(cells: list[str]) -> bool:
    if set(cells) <= {"0", "1"}:
        return False
    return all(cell[-1].isdigit() for cell in cells) and len(set(cells)) > 0.9 * len(cells) > 1
