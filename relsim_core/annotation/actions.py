"""Commit what was typed on the Annotate page.

An action names its own scope, example and annotator, and has a token. So it means the same whenever it
arrives, whatever the page shows by then, and can safely be sent again.
"""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from relsim_core.annotation.projects import mark_event, publish
from relsim_core.data.dataset import Example
from relsim_core.data.markup import words
from relsim_core.workspace import log
from relsim_core.workspace.log import Event


class Action(TypedDict):
    token: str
    scope: str
    annotator: str
    kind: str
    """`label`, `settle`, `skip` or `undo`; for a plain sentence `mark` or `pass`."""
    key: str
    """The example's key; for `undo`, the token of the action taken back."""
    label: NotRequired[str]
    text: NotRequired[str]
    words: NotRequired[list[list[int]]]
    """For `mark`, the first and last word of each argument. Word numbers, unlike character offsets, are the
    same in JavaScript and Python."""


def commit(actions: Sequence[Action]) -> list[str]:
    """Write the actions in one transaction. Returns the tokens of those that are now on disk.

    One made in another workspace, which the same browser tab showed before, is left out.
    """
    scopes = {event.scope: event.kind for event in log.events() if event.kind in ("scope", "project")}
    ours = [action for action in actions if action["scope"] in scopes]
    if ours:
        log.append(*(event for action in ours for event in _events(action)))
    for scope in {action["scope"] for action in ours}:
        if scopes[scope] == "project":
            publish(scope)
    return [action["token"] for action in ours]


def _events(action: Action) -> list[Event]:
    scope, kind, annotator, token = action["scope"], action["kind"], action["annotator"], action["token"]
    if kind == "pass":
        return [Event(scope, kind, "", action["text"], annotator, token)]
    if kind != "mark":
        return [Event(scope, kind, action["key"], action.get("label"), annotator, token)]
    spans = words(action["text"])
    modifier, head = ((spans[first][0], spans[last][1]) for first, last in action["words"])
    example = Example("", action["text"], modifier, head)
    events = [mark_event(scope, example, annotator, token)]
    if "label" in action:
        events.append(Event(scope, "label", example.key, action["label"], annotator, f"{token}{log.PART}label"))
    return events
