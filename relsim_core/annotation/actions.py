"""Commit what was typed on the Annotate page.

An action names its own dataset, example and annotator, and has a token. So it means the same whenever it
arrives, whatever the page shows by then, and can safely be sent again.
"""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from relsim_core.workspace.events import Event, Log
from relsim_core.workspace.library import is_kept
from relsim_core.workspace.store import Workspace


class Action(TypedDict):
    token: str
    dataset: str
    """Its id."""
    annotator: str
    kind: str
    """`label`, `settle`, `skip` or `undo`."""
    key: str
    """The example's uid; for `undo`, the token of the action taken back."""
    label: NotRequired[str]


def commit(workspace: Workspace, actions: Sequence[Action]) -> list[str]:
    """Write the actions, each dataset's in one transaction. Returns the tokens of those that are now on disk.

    Those for a dataset that was removed, or that is in another workspace, are left out.
    """
    kept = [id for id in dict.fromkeys(action.get("dataset", "") for action in actions) if is_kept(workspace, id)]
    for id in kept:
        Log(workspace, id).append(*(_event(action) for action in actions if action.get("dataset") == id))
    return [action["token"] for action in actions if action.get("dataset") in kept]


def _event(action: Action) -> Event:
    return Event(action["kind"], action["key"], action.get("label"), action["annotator"], action["token"])
