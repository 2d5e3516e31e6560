"""The training labels that are most likely wrong, each one click from a fix."""

import streamlit as st

from relsim_core.annotation.doubts import unsettled
from relsim_core.data.dataset import Task
from relsim_core.evaluation.audit import Suspect, suspects
from relsim_core.ui import correcting
from relsim_core.ui.text import caption, chip, sentence_html
from relsim_core.ui.view import View

_SHOWN = 8


def audit_panel(view: View) -> None:
    outcome, system = view.outcome("train"), view.recipe.system
    advice = " The kernel system finds wrong labels best." * (system != "kernel")
    about = f"Training labels that {system} contradicts ({outcome.method}), the worst first.{advice}"
    found = view.derived(("suspects", outcome), lambda progress: suspects(outcome.examples, outcome.predictions))
    correcting.panel(view, lambda: _listing(view.original_task, found, about), decides=True)


def _listing(task: Task, found: list[Suspect], about: str) -> None:
    found = unsettled(task, found)
    caption(f"{about} Open: {len(found):,}.")
    for suspect in found[:_SHOWN]:
        _ask(task, suspect)


def _ask(task: Task, suspect: Suspect) -> None:
    example = suspect.example
    text, buttons = st.columns([4, 1], vertical_alignment="center")
    text.html(
        f'<div class="relsim-suspect">{sentence_html(example)}<br>{chip(example.id)}'
        f"{chip(f'labelled {example.label}', 'wrong')}"
        f"{chip(f'suggested {suspect.suggested}, {suspect.confidence:.0%}', 'right')}</div>"
    )
    with buttons.container(horizontal=True):
        for action, label in (("Accept", suspect.suggested), ("Keep", str(example.label))):
            key = f"{action}-{suspect.position}-{example.key}"
            st.button(action, key=key, on_click=correcting.decide, args=(task, example, label))
