"""The training labels that are most likely wrong, each one click from a fix."""

import streamlit as st

from relsim_core.annotation.labels import judgements, settle, undo
from relsim_core.annotation.projects import republish
from relsim_core.data.dataset import Example, Task
from relsim_core.evaluation.audit import suspects
from relsim_core.ui.annotate_label import annotator_name
from relsim_core.ui.text import caption, chip, sentence_html
from relsim_core.ui.view import View

_SHOWN = 8


def audit_panel(view: View) -> None:
    task, outcome = view.original_task, view.outcome("train")
    settled = judgements(task).settled
    found = [s for s in suspects(outcome.examples, outcome.predictions) if s.example.key not in settled]
    decisions = st.session_state.setdefault(f"audit-{view.data}-{task.name}", [])
    with st.container(horizontal=True, vertical_alignment="center"):
        advice = " The kernel system finds wrong labels best." * (view.recipe.system != "kernel")
        caption(
            f"Training labels that {view.recipe.system} contradicts ({outcome.method}): {len(found):,}. "
            f"The worst come first.{advice}"
        )
        if decisions:
            st.button("Undo the last decision", on_click=_undo, args=(task, decisions))
    for suspect in found[:_SHOWN]:
        example = suspect.example
        text, buttons = st.columns([4, 1], vertical_alignment="center")
        text.html(
            f'<div class="relsim-suspect">{sentence_html(example)}<br>{chip(example.id)}'
            f"{chip(f'labelled {example.label}', 'wrong')}"
            f"{chip(f'suggested {suspect.suggested}, {suspect.confidence:.0%}', 'right')}</div>"
        )
        with buttons.container(horizontal=True):
            for action, label in (("Accept", suspect.suggested), ("Keep", example.label)):
                key = f"audit-{action}-{suspect.position}-{example.key}"
                st.button(action, key=key, on_click=_decide, args=(task, example, label, decisions))


def _decide(task: Task, example: Example, label: str, decisions: list[str]) -> None:
    decisions.append(settle(task, example, label, annotator_name()))
    republish(task)


def _undo(task: Task, decisions: list[str]) -> None:
    undo(task, decisions.pop(), annotator_name())
    republish(task)
