"""The labels on offer for a task, with their definitions."""

from collections.abc import Sequence
from typing import NamedTuple

from relsim_core.annotation.definitions import SEMEVAL_2007, SEMEVAL_2010
from relsim_core.annotation.scopes import entries, scope_for
from relsim_core.data.dataset import Task
from relsim_core.data.metric import negative_label, relation_of
from relsim_core.errors import RelSimError
from relsim_core.workspace import log
from relsim_core.workspace.log import Event


class Relation(NamedTuple):
    name: str
    definition: str = ""
    directed: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        return (f"{self.name}(e1,e2)", f"{self.name}(e2,e1)") if self.directed else (self.name,)


def parse_relations(text: str, directed: bool) -> list[Relation]:
    """Read lines of `name` or `name: definition`. The label for "no relation" never has a direction."""
    found: dict[str, Relation] = {}
    for line in filter(str.strip, text.splitlines()):
        # The space tells a separator from the colon in a name such as per:title.
        written, _, definition = f"{line} ".replace("\t", ": ", 1).partition(": ")
        name = relation_of(written.strip()).strip()
        if not name:
            raise RelSimError(f"The line {line.strip()!r} has no label before its colon.")
        if name.casefold() in found:
            raise RelSimError(f"The label {name!r} is listed twice.")
        has_direction = name != written.strip() or (directed and negative_label([name]) is None)
        found[name.casefold()] = Relation(name, definition.strip(), has_direction)
    if sum(len(relation.labels) for relation in found.values()) < 2:
        raise RelSimError("Give at least two labels, one a line.")
    return list(found.values())


def relations_text(relations: Sequence[Relation]) -> str:
    """What `parse_relations` reads back, with `directed` off."""
    return "\n".join(r.labels[0] + (f": {r.definition}" if r.definition else "") for r in relations)


def define(task: Task, relations: Sequence[Relation]) -> None:
    log.append(Event(scope_for(task), "relations", "", list(relations)))


def label_set(task: Task) -> list[Relation]:
    """The user's own relations in their order, then any others in use, with "no relation" last."""
    said = log.in_force(entries(task))
    defined: list = next((event.value for event in reversed(said) if event.kind == "relations"), [])
    own = [Relation(*relation) for relation in defined]
    used = {example.label for example in task.examples if example.label is not None}
    used.update(event.value for event in said if event.kind in ("label", "settle"))
    used.difference_update(label for relation in own for label in relation.labels)
    others = {(relation_of(label), relation_of(label) != label) for label in used}
    names = {name for name, _ in others}
    known = _known_definitions(task.name, names)
    negative = negative_label(sorted(names))
    ordered = sorted(others, key=lambda other: (other[0] == negative, other))
    return own + [Relation(name, known.get(name, ""), directed) for name, directed in ordered]


def _known_definitions(task_name: str, names: set[str]) -> dict[str, str]:
    if task_name in SEMEVAL_2007 and names <= {"true", "false"}:
        return {
            "true": f"{task_name}: {SEMEVAL_2007[task_name]}",
            "false": "The sentence does not say so, or says it with X and Y the other way round.",
        }
    return SEMEVAL_2010 if names <= SEMEVAL_2010.keys() else {}
