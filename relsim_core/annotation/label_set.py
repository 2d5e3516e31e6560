"""The labels on offer for a task, with their definitions."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from relsim_core.annotation.definitions import SEMEVAL_2007, SEMEVAL_2010
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.metric import negative_label, relation_of
from relsim_core.data.records import clean_label
from relsim_core.errors import RelSimError
from relsim_core.workspace.events import Event, Log, in_force
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.library import keep
from relsim_core.workspace.store import Workspace

# A colon starts a definition if a space or several words follow it. The one in per:title does not.
_SEPARATOR = re.compile(r"\t|：|:(?=\s|$|[^:\s]+\s+[^:\s])")


class RelationLabel(NamedTuple):
    name: str
    definition: str = ""
    directed: bool = False

    @property
    def labels(self) -> tuple[str, ...]:
        return (f"{self.name}(e1,e2)", f"{self.name}(e2,e1)") if self.directed else (self.name,)


def parse_relations(text: str, directed: bool, known: Collection[str] = ()) -> list[RelationLabel]:
    """Read lines of `name` or `name: definition`. The label for "no relation" never has a direction.

    A `known` label is kept whole, whatever colons it has.
    """
    found: dict[str, RelationLabel] = {}
    for line in filter(None, map(str.strip, text.splitlines())):
        written, definition = name_and_definition(line, known)
        label = clean_label(written) or ""
        if not (name := relation_of(label)):
            raise RelSimError(f"The line {line!r} has no label before its colon.")
        if name.casefold() in found:
            raise RelSimError(f"The label {name!r} is listed twice.")
        has_direction = name != label or (directed and negative_label([name]) is None)
        found[name.casefold()] = RelationLabel(name, definition.strip(), has_direction)
    if sum(len(relation.labels) for relation in found.values()) < 2:
        raise RelSimError("Give at least two labels, one a line.")
    return list(found.values())


def name_and_definition(line: str, known: Collection[str]) -> tuple[str, str]:
    if whole := [label for label in known if f"{line}: ".startswith(f"{label}: ")]:
        name = max(whole, key=len)
        return name, line[len(name) + 1 :]
    name, _, definition = line.partition(":")
    if negative_label([name.strip()]):
        return name, definition
    name, *rest = _SEPARATOR.split(line, maxsplit=1)
    return name, "".join(rest)


def relations_text(relations: Sequence[RelationLabel]) -> str:
    """What `parse_relations` reads back, with `directed` off."""
    return "\n".join(r.labels[0] + (f": {r.definition}" if r.definition else "") for r in relations)


def define(workspace: Workspace, dataset: Dataset, task: Task, relations: Sequence[RelationLabel]) -> None:
    """A lone task has no name in the log, since it may go by the dataset's, which can change."""
    keep(workspace, dataset).append(Event("relations", task.name if len(dataset.tasks) > 1 else "", list(relations)))


def label_set(workspace: Workspace, dataset: Dataset, task: Task) -> list[RelationLabel]:
    """The user's own relations in their order, then any others in use, with "no relation" last."""
    own = _defined(Log(workspace, dataset.id).events(), task)
    said = judgements(workspace, dataset, task)
    in_schema = {said.renamed.get(r.name, r.name): r.definition for r in dataset.schema.relations}
    in_source = {example.label for example in task.examples} | {task.negative}
    used = {said.renamed.get(label, label) for label in in_source if label is not None}
    used.update(said.settled.values(), *(votes.values() for votes in said.votes.values()))
    if len(dataset.tasks) == 1:
        used.update(in_schema.keys() - set(map(relation_of, used)) - {relation.name for relation in own})
    has_open_pairs = task.unlabelled and not all(document.single_pair for document in dataset.documents)
    if has_open_pairs and not own and negative_label(sorted(used)) is None:
        used.add(said.renamed.get(dataset.schema.negative, dataset.schema.negative))
    used.difference_update(label for relation in own for label in relation.labels)
    others = {(relation_of(label), relation_of(label) != label) for label in used}
    names = {name for name, _ in others}
    known = _known_definitions(task.name, names) | {name: text for name, text in in_schema.items() if text}
    negative = task.negative or negative_label(sorted(names))
    ordered = sorted(others, key=lambda other: (other[0] == negative, other))
    return own + [RelationLabel(name, known.get(name, ""), directed) for name, directed in ordered]


def _defined(events: Sequence[Event], task: Task) -> list[RelationLabel]:
    own: list[RelationLabel] = []
    for event in in_force(events):
        if event.kind == "relations" and event.key in ("", task.name):
            own = [RelationLabel(*relation) for relation in event.value]
        elif event.kind == "rename":
            own = _renamed(own, event.value["labels"])
    return own


def _renamed(relations: Sequence[RelationLabel], names: Mapping[str, str]) -> list[RelationLabel]:
    """A relation keeps its place and definition, unless it is merged into one that has its own."""
    staying = {relation.name for relation in relations if not names.keys() & set(relation.labels)}
    result: dict[str, RelationLabel] = {}
    for relation in relations:
        label = next((names[label] for label in relation.labels if label in names), None)
        if label is None:
            result[relation.name] = relation
        elif (name := relation_of(label)) not in staying:
            result.setdefault(name, RelationLabel(name, relation.definition, name != label))
    return list(result.values())


def _known_definitions(task_name: str, names: set[str]) -> dict[str, str]:
    if task_name in SEMEVAL_2007 and names <= {"true", "false"}:
        return {
            "true": f"{task_name}: {SEMEVAL_2007[task_name]}",
            "false": "The sentence does not say so, or says it with X and Y the other way round.",
        }
    return SEMEVAL_2010 if names <= SEMEVAL_2010.keys() else {}
