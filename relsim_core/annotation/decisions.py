"""Decide a label outright, or rename labels throughout. Each is one step that can be undone."""

from collections.abc import Collection
from typing import NamedTuple

from relsim_core.annotation.label_set import RelationLabel, label_set
from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.metric import negative_label, relation_of
from relsim_core.data.records import clean_label
from relsim_core.errors import RelSimError
from relsim_core.wording import some
from relsim_core.workspace.events import Event, Log, in_force
from relsim_core.workspace.judgements import DEFAULT_ANNOTATOR
from relsim_core.workspace.library import keep
from relsim_core.workspace.store import Workspace


class Step(NamedTuple):
    token: str
    description: str


def settle(
    workspace: Workspace, dataset: Dataset, example: Example, label: str, annotator: str = DEFAULT_ANNOTATOR
) -> str:
    """Decide an example's label, whatever was said before. Returns a token for `undo`."""
    return keep(workspace, dataset).append(Event("settle", example.uid, label, annotator))[0]


def undo(workspace: Workspace, dataset: Dataset, token: str, annotator: str = DEFAULT_ANNOTATOR) -> None:
    keep(workspace, dataset).append(Event("undo", token, annotator=annotator))


def last_decision(workspace: Workspace, dataset: Dataset, annotator: str = DEFAULT_ANNOTATOR) -> Step | None:
    """The annotator's latest settlement that still stands."""
    closed = set()
    for event in reversed(in_force(Log(workspace, dataset.id).events())):
        stands = event.kind == "settle" and event.annotator == annotator and event.key not in closed
        if stands and (example := next((e for e in dataset.examples if e.uid == event.key), None)):
            return Step(event.token, f"{example.id}: {event.value}")
        if event.kind == "settle" or (event.kind == "source" and event.value["overrides"]):
            closed.add(event.key)
    return None


def rename_labels(
    workspace: Workspace, dataset: Dataset, old: Collection[str], new: str, annotator: str = DEFAULT_ANNOTATOR
) -> str:
    """Give the relations `old` the name `new`, in the source's labels and in all annotations. Naming several, or
    a name in use, merges them. Directions stay, unless `new` has none. Returns a token for `undo`."""
    offered = {relation.name: relation for task in dataset.tasks for relation in label_set(workspace, dataset, task)}
    if unknown := [name for name in old if name not in offered]:
        raise RelSimError(f"{dataset.name} has no label {unknown[0]!r}. Choose from: {some(offered, 20)}.")
    name = relation_of(clean_label(new) or "")
    if not (name and set(old) - {name}):
        raise RelSimError("Choose the labels to rename, and give them a new name.")
    same_but_for_case = (other for other in offered if other.casefold() == name.casefold() and other not in old)
    name = next(same_but_for_case, name)
    has_direction = all(offered[each].directed for each in old) and negative_label([name]) is None
    target = offered.get(name, RelationLabel(name, directed=has_direction))
    names = {}
    for relation in (offered[each] for each in old if each != name):
        if target.directed and not relation.directed:
            raise RelSimError(f"{name} has a direction, and the examples of {relation.name} have none to give it.")
        for position, label in enumerate(relation.labels):
            names[label] = target.labels[position] if target.directed else name
    event = Event("rename", value={"labels": names, "in_source": False}, annotator=annotator)
    return keep(workspace, dataset).append(event)[0]


def last_rename(workspace: Workspace, dataset: Dataset) -> Step | None:
    """Unless an update from a file has come since."""
    for event in reversed(in_force(Log(workspace, dataset.id).events())):
        if event.kind == "update" or (event.kind == "rename" and event.value["in_source"]):
            return None
        if event.kind == "rename":
            old, new = (
                {relation_of(label) for label in side} for side in zip(*event.value["labels"].items(), strict=True)
            )
            return Step(event.token, f"{some(sorted(old))} to {some(new)}")
    return None
