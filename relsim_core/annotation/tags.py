"""The user's own tags and notes on examples."""

from collections.abc import Iterable
from typing import NamedTuple

from relsim_core.data.dataset import Dataset, Example
from relsim_core.workspace.events import Event, Log
from relsim_core.workspace.library import keep
from relsim_core.workspace.store import Workspace


class Remark(NamedTuple):
    tags: tuple[str, ...] = ()
    note: str = ""


def set_tags(workspace: Workspace, dataset: Dataset, example: Example, tags: Iterable[str]) -> None:
    cleaned = sorted({tag.strip() for tag in tags} - {""})
    keep(workspace, dataset).append(Event("tags", example.uid, cleaned))


def set_note(workspace: Workspace, dataset: Dataset, example: Example, note: str) -> None:
    keep(workspace, dataset).append(Event("note", example.uid, note.strip()))


def remarks(workspace: Workspace, dataset: Dataset) -> dict[str, Remark]:
    """By `Example.uid`, for the examples that have a tag or a note."""
    found: dict[str, Remark] = {}
    for event in Log(workspace, dataset.id).events():
        if event.kind == "tags":
            found[event.key] = found.get(event.key, Remark())._replace(tags=tuple(event.value))
        elif event.kind == "note":
            found[event.key] = found.get(event.key, Remark())._replace(note=event.value)
    return {uid: remark for uid, remark in found.items() if any(remark)}
