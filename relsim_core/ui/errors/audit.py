"""The training labels that are most likely wrong, each one click from a fix."""

import streamlit as st

from relsim_core.annotation.doubts import unsettled
from relsim_core.annotation.labels import settle, undo
from relsim_core.annotation.projects import republish
from relsim_core.data.dataset import Task
from relsim_core.evaluation.audit import Suspect, suspects
from relsim_core.ui.frame import guarded
from relsim_core.ui.tab_settings import annotator_name
from relsim_core.ui.text import caption, chip, sentence_html
from relsim_core.ui.view import View

_SHOWN = 8
_QUICK_TO_REFIT = 1000


def audit_panel(view: View) -> None:
    outcome, system = view.outcome("train"), view.recipe.system
    advice = " The kernel system finds wrong labels best." * (system != "kernel")
    about = f"Training labels that {system} contradicts ({outcome.method}), the worst first.{advice}"
    found = view.derived(("suspects", outcome), lambda progress: suspects(outcome.examples, outcome.predictions))
    _listing(view.original_task, found, about)


@st.fragment
def _listing(task: Task, found: list[Suspect], about: str) -> None:
    """A fragment, so that on a large task a decision does not wait for a refit."""
    decisions = st.session_state.setdefault(f"audit-{task.name}-{task.fingerprint}", [])
    quick = len(task.train) <= _QUICK_TO_REFIT

    def decided() -> None:
        republish(task)
        st.rerun(scope="app" if quick else "fragment")

    with guarded():
        found = unsettled(task, found)
        with st.container(horizontal=True, vertical_alignment="center"):
            caption(f"{about} Open: {len(found):,}.")
            if decisions and st.button("Undo the last decision"):
                undo(task, decisions.pop(), annotator_name())
                decided()
            if decisions and not quick and st.button("Refit with my decisions"):
                st.rerun()
        for suspect in found[:_SHOWN]:
            if label := _ask(suspect):
                decisions.append(settle(task, suspect.example, label, annotator_name()))
                decided()


def _ask(suspect: Suspect) -> str | None:
    """The label that the user just chose, if any."""
    example = suspect.example
    text, buttons = st.columns([4, 1], vertical_alignment="center")
    text.html(
        f'<div class="relsim-suspect">{sentence_html(example)}<br>{chip(example.id)}'
        f"{chip(f'labelled {example.label}', 'wrong')}"
        f"{chip(f'suggested {suspect.suggested}, {suspect.confidence:.0%}', 'right')}</div>"
    )
    with buttons.container(horizontal=True):
        accept, keep = (
            st.button(action, key=f"{action}-{suspect.position}-{example.key}") for action in ("Accept", "Keep")
        )
    return suspect.suggested if accept else example.label if keep else None
