"""A schema as users type it: mention types, and lines such as `Works-for (Person -> Company): X is paid by Y`."""

import re
from collections.abc import Collection, Sequence
from itertools import product

from relsim_core.annotation.label_set import name_and_definition
from relsim_core.data.documents import RelationType, Schema
from relsim_core.data.metric import negative_label
from relsim_core.errors import RelSimError
from relsim_core.wording import some

_ARROW = re.compile(r"(<-+>|↔|-+>|→)")
_WITH_JOINS = re.compile(rf"(?P<name>[^(]+)\((?P<joins>[^()]*{_ARROW.pattern}[^()]*)\)\s*:?(?P<definition>.*)")
_EXAMPLE = "Works-for (Person -> Company): X is paid by Y"


def parse_schema(types: str, relations: str, known: Collection[str] = ()) -> Schema:
    """Types are parted by commas or line ends. A `known` relation's name is kept whole, whatever colons it has."""
    names = [name for name in map(str.strip, re.split(r"[,;\t\r\n]", types)) if name]
    parsed = [_relation(line, names, known) for line in map(str.strip, relations.splitlines()) if line]
    for kind, listed in (("mention type", names), ("relation", [relation.name for relation in parsed])):
        folded = [name.casefold() for name in listed]
        if repeated := [name for name in listed if folded.count(name.casefold()) > 1]:
            raise RelSimError(f"The {kind} {repeated[0]!r} is listed twice.")
    if not (names or parsed):
        raise RelSimError(f"Give some mention types, such as Person, and relations, such as {_EXAMPLE}.")
    return Schema(tuple(names), tuple(parsed))


def checked_type_name(name: str) -> str:
    """A name that a written schema can hold."""
    name = " ".join(name.split())
    if not name.strip("*") or re.search(r"[,;|()]", name) or _ARROW.search(name):
        raise RelSimError("Give the type a name, without arrows or any of , ; | ( )")
    return name


def _relation(line: str, types: Sequence[str], known: Collection[str]) -> RelationType:
    name, definition = name_and_definition(line, known)
    written = _WITH_JOINS.fullmatch(line)
    if written and ": " not in written["name"]:
        relation = RelationType(written["name"].strip(), written["definition"].strip())
        relation = _with_joins(relation, written["joins"], types)
    elif not name.strip() or _ARROW.search(name) or (_ARROW.search(definition) and _names_types(definition, types)):
        raise RelSimError(f"Cannot read the relation {line!r}. Write it as in: {_EXAMPLE}")
    else:
        relation = RelationType(name.strip(), definition.strip())
    if relation.name not in known and negative_label([relation.name]):
        raise RelSimError(f"Leave out {relation.name!r}: the unlinked pairs of a finished sentence are the negatives.")
    return relation


def _names_types(text: str, types: Sequence[str]) -> bool:
    """As in `Works-for: Person -> Company`, which must not pass for a definition."""
    return _ARROW.split(text)[0].strip().casefold() in {name.casefold() for name in types}


def _with_joins(relation: RelationType, text: str, types: Sequence[str]) -> RelationType:
    joins: list[tuple[str, str]] = []
    is_symmetric, takes_any = False, False
    for written in re.split("[,;]", text):
        if len(parts := _ARROW.split(written)) != 3:
            raise RelSimError(f"{relation.name}: {written.strip()!r} needs one arrow, as in Person|Company -> Place.")
        first, arrow, second = map(str.strip, parts)
        is_symmetric |= arrow[0] in "<↔"
        takes_any |= not (first + second).strip("*")
        joins += product(_types(first, types, relation), _types(second, types, relation))
    return relation._replace(joins=() if takes_any else tuple(dict.fromkeys(joins)), symmetric=is_symmetric)


def _types(text: str, types: Sequence[str], relation: RelationType) -> Sequence[str]:
    if text in ("", "*"):
        return types
    spelled = {name.casefold(): name for name in types}
    wanted = [name.strip() for name in text.split("|")]
    if unknown := [name for name in wanted if name.casefold() not in spelled]:
        choices = some(types, 20) or "none yet"
        raise RelSimError(f"{relation.name} joins {unknown[0]!r}, which is no mention type. The types are: {choices}.")
    return [spelled[name.casefold()] for name in wanted]


def relations_text(relations: Sequence[RelationType]) -> str:
    """What `parse_schema` reads back."""
    lines = []
    for name, definition, joins, symmetric in relations:
        arrow = " <-> " if symmetric else " -> "
        pairs = joins or ([("*", "*")] if symmetric else [])
        line = f"{name} ({', '.join(map(arrow.join, pairs))})" if pairs else name
        lines.append(f"{line}: {definition}" if definition else line)
    return "\n".join(lines)
