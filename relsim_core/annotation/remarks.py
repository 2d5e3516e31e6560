"""The user's own tags and notes on examples."""

from collections.abc import Iterable
from typing import NamedTuple

from relsim_core.annotation.scopes import entries, scope_for
from relsim_core.data.dataset import Example, Task
from relsim_core.workspace import log
from relsim_core.workspace.log import Event


class Remark(NamedTuple):
    tags: tuple[str, ...] = ()
    note: str = ""


def set_tags(task: Task, example: Example, tags: Iterable[str]) -> None:
    cleaned = sorted({tag.strip() for tag in tags} - {""})
    log.append(Event(scope_for(task), "tags", example.key, cleaned))


def set_note(task: Task, example: Example, note: str) -> None:
    log.append(Event(scope_for(task), "note", example.key, note.strip()))


def remarks(task: Task) -> dict[str, Remark]:
    """By example key, for the examples that have a tag or a note."""
    found: dict[str, Remark] = {}
    for event in entries(task):
        if event.kind == "tags":
            found[event.key] = found.get(event.key, Remark())._replace(tags=tuple(event.value))
        elif event.kind == "note":
            found[event.key] = found.get(event.key, Remark())._replace(note=event.value)
    return {key: remark for key, remark in found.items() if any(remark)}
