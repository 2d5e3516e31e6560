"""Python's side of the labelling desk: deal cards to the browser, and commit what it sends back."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from relsim_core.annotation.actions import commit
from relsim_core.annotation.label_set import RelationLabel
from relsim_core.data.dataset import Example
from relsim_core.data.markup import argument_marks, pieces
from relsim_core.errors import RelSimError
from relsim_core.ui.text import asset, notice
from relsim_core.workspace.judgements import DEFAULT_ANNOTATOR
from relsim_core.workspace.store import Workspace

Card = dict[str, Any]
CARDS_AHEAD = 25
# F, S and U are the desk's commands.
_LABEL_KEYS = "1234567890qwertyiopadghjklzxcvbnm"
_ROLES = {"modifier": 0, "head": 1}
_KEY, _RECEIPT = "desk", "desk-receipt"
_ASSETS = {kind: asset(f"annotate/desk.{kind}") for kind in ("html", "css", "js")}


def example_card(example: Example, kind: str) -> Card:
    shown = [(text, _ROLES.get(role)) for text, role in pieces(example.text, argument_marks(example))]
    return {"kind": kind, "key": example.uid, "id": example.id, "pieces": shown}


def desk(
    workspace: Workspace,
    cards: Sequence[Card],
    relations: Sequence[RelationLabel],
    *,
    dataset: str,
    task: str,
    annotator: str,
    deal: Sequence[object],
    left: int,
    empty: str,
    suggest: bool = False,
) -> None:
    """The card on screen stays until the user answers it, or until the task, annotator or `deal` changes."""
    receipt = st.session_state.get(_RECEIPT, {})
    keys = dict(enumerate(_LABEL_KEYS))
    data = {
        "desk": repr((dataset, task, annotator, suggest, *deal)),
        "dataset": dataset,
        "task": task,
        "nameless": DEFAULT_ANNOTATOR,
        "annotator": annotator,
        "suggest": suggest,
        "relations": [relation._asdict() | {"key": keys.get(i, "")} for i, relation in enumerate(relations)],
        "cards": cards,
        "left": f"{left:,} in this queue",
        "empty": empty,
        "saved": receipt.get("saved", []),
        "refused": receipt.get("refused", []),
    }
    component = st.components.v2.component("relsim_desk", html=_ASSETS["html"], css=_ASSETS["css"], js=_ASSETS["js"])
    component(key=_KEY, data=data, on_outbox_change=lambda: _commit_outbox(workspace))
    if "error" in receipt:
        notice(receipt["error"], "error")


def _commit_outbox(workspace: Workspace) -> None:
    actions = (st.session_state[_KEY].get("outbox") or {}).get("actions", [])
    try:
        saved = commit(workspace, actions)
    except (RelSimError, OSError) as error:
        st.session_state[_RECEIPT] = {"error": str(error)}
    else:
        refused = [action["token"] for action in actions if action["token"] not in saved]
        st.session_state[_RECEIPT] = {"saved": saved, "refused": refused}
