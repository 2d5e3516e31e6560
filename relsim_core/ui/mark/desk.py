"""Python's side of the marking desk: commit what the browser sends, and deal it the next sentences."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from relsim_core.annotation.marking import queues
from relsim_core.annotation.marking.actions import Action, events_for
from relsim_core.annotation.marking.assistant import assistant_for
from relsim_core.annotation.marking.dealing import Screen, deal, wake
from relsim_core.annotation.marking.project import Project, open_project
from relsim_core.annotation.marking.queues import MARKING_QUEUES, SETTLING_QUEUES, Seat
from relsim_core.errors import RelSimError
from relsim_core.ui import url_state
from relsim_core.ui.guard import fragment, guarded
from relsim_core.ui.mark.drawing import type_colours
from relsim_core.ui.text import asset, notice
from relsim_core.workspace import library
from relsim_core.workspace.judgements import DEFAULT_ANNOTATOR
from relsim_core.workspace.store import Workspace

_KEY, _RECEIPT = "mark-desk", "mark-receipt"
_SCRIPTS = ("drawing", "marks", "outbox", "state", "commands", "input", "desk")
_ASSETS = {
    "html": asset("mark/desk.html"),
    "css": asset("mark/drawing.css") + asset("mark/desk.css"),
    # A component is one module, and cannot import its neighbours.
    "js": "\n".join(asset(f"mark/{name}.js") for name in _SCRIPTS),
}
_NO_MATCH = f"No other sentence of this queue matches the search. On the Mark tab, “{queues.EVERYTHING}” has them all."
_ALL_TAKEN = "Every sentence is finished, skipped or in another's hands. Try another queue, or add documents."
_EMPTY = {
    **dict.fromkeys((queues.USEFUL, queues.AT_RANDOM, queues.IN_ORDER), _ALL_TAKEN),
    queues.SECOND_OPINION: "Nobody else has finished a sentence that you have not. Each annotator types their name.",
    queues.LEFT: "You have left nothing else unfinished.",
    queues.MINE: "You have finished nothing else under this name.",
    queues.EVERYTHING: "There is no other sentence.",
    queues.DISPUTED: "Nothing else is in dispute.",
    queues.ANYONES: "Nothing else is finished.",
}


@fragment
def desk(workspace: Workspace, data: str, model: str, settles: bool = False) -> None:
    with guarded():
        project = open_project(workspace, data)
        message = _message()
        if (message.get("dataset"), message.get("settles")) != (project.dataset.id, settles):
            message = {}
        offered = SETTLING_QUEUES if settles else MARKING_QUEUES
        choices = _choices(project, message, offered)
        seat = Seat(**choices)._replace(annotator=choices["annotator"].strip() or DEFAULT_ANNOTATOR)
        assistant = assistant_for(project, model)
        dealt = deal(project, assistant, seat, Screen(**message.get("screen", {})))
        uses_model = wake(assistant, seat, dealt)
        receipt = st.session_state.get(_RECEIPT, {})
        sent = _about(project) | {
            "settles": settles,
            "choices": choices,
            "queues": offered,
            "answers": message.get("id"),
            "current": dealt.current,
            "cards": dealt.ahead,
            "empty": _NO_MATCH if seat.search else _EMPTY[seat.queue],
            "model": assistant.status() if uses_model else "",
            "busy": uses_model and assistant.is_busy,
            "saved": receipt.get("saved", []),
            "refused": receipt.get("refused", {}),
        }
        component = st.components.v2.component("relsim_mark", **_ASSETS)  # type: ignore[arg-type]
        component(key=_KEY, data=sent, on_message_change=partial(_commit, project))
        if "error" in receipt:
            notice(receipt["error"], "error")


def _message() -> Mapping[str, Any]:
    return st.session_state.get(_KEY, {}).get("message") or {}


def _choices(project: Project, message: Mapping[str, Any], offered: Mapping[str, str]) -> dict[str, Any]:
    """The desk's own, which the URL keeps for the next visit."""
    is_annotated = len(project.finished_in_source) == len(project.places)
    usual = queues.IN_ORDER if is_annotated and queues.IN_ORDER in offered else next(iter(offered))
    if choices := message.get("choices"):
        url_state.put(
            annotator=choices["annotator"].strip() or None,
            sentences=None if choices["queue"] == usual else choices["queue"],
            ahead=None if choices["suggest"] else "off",
        )
        url_state.write_url()
        return dict(choices)
    queue = url_state.get("sentences") if url_state.get("sentences") in offered else usual
    suggest = url_state.get("ahead") != "off"
    return {"annotator": url_state.get("annotator"), "queue": queue, "search": "", "suggest": suggest}


def _about(project: Project) -> dict[str, Any]:
    finished, disputed, _ = project.counts()
    return {
        "dataset": project.dataset.id,
        "anonymous": DEFAULT_ANNOTATOR,
        "types": [
            {"name": name, "colour": colour} for name, colour in type_colours(project.schema.mention_types).items()
        ],
        "relations": [relation._asdict() for relation in project.schema.relations],
        "total": f"{len(project.places):,}",
        "counts": f"{finished:,} finished, {disputed:,} disputed" if disputed else f"{finished:,} finished",
    }


def _commit(shown: Project) -> None:
    """Unless an action is saved or refused, the browser sends it again."""
    actions = _message().get("actions", [])
    refused: dict[str, str] = {}
    try:
        for id in dict.fromkeys(action["dataset"] for action in actions):
            refused |= _commit_to(_project_of(shown, id), [action for action in actions if action["dataset"] == id])
    except (RelSimError, OSError) as error:
        st.session_state[_RECEIPT] = {"error": str(error)}
    else:
        saved = [action["token"] for action in actions if action["token"] not in refused]
        st.session_state[_RECEIPT] = {"saved": saved, "refused": refused}


def _project_of(shown: Project, id: str) -> Project | None:
    """The tab may have gone on to other data, and another tab may have updated, renamed or removed this."""
    if entry := library.find(shown.workspace, id=id):
        return open_project(shown.workspace, entry.name)
    if id in library.SAMPLE_NAMES:
        return open_project(shown.workspace, id)
    is_unkept_file = id == shown.dataset.id and shown.dataset.path
    return shown if is_unkept_file else None


def _commit_to(project: Project | None, actions: Sequence[Action]) -> dict[str, str]:
    """Returns why those that can never be stored cannot, by token."""
    if project is None:
        return {action["token"]: "its dataset is no longer in this workspace." for action in actions}
    events, refused = [], {}
    for action in actions:
        try:
            events += events_for(project, action)
        except RelSimError as error:
            refused[action["token"]] = str(error)
    project.append(*events)
    return refused
