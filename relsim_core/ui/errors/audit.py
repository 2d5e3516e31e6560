"""The training labels that are most likely wrong, each one click from a fix."""

import streamlit as st

from relsim_core.annotation.doubts import open_suspects
from relsim_core.evaluation.audit import Suspect, suspects
from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.ui import correcting
from relsim_core.ui.paging import paged
from relsim_core.ui.text import caption, chip, sentence_html
from relsim_core.ui.view import View

_PAGE = 8


def audit_panel(view: View) -> None:
    outcome, system = view.outcome("train"), view.config.system
    about = f"Training labels that {system} contradicts ({outcome.method}), the worst first."
    if system != MOST_ACCURATE:
        about += f" The {MOST_ACCURATE} system finds wrong labels best."
    found = view.derived(("suspects", outcome), lambda progress: suspects(outcome.examples, outcome.predictions))
    correcting.panel(view, lambda: _listing(view, found, about), decides=True)


def _listing(view: View, found: list[Suspect], about: str) -> None:
    found = open_suspects(view.workspace, view.original_dataset, found)
    caption(f"{about} Open: {len(found):,}.")
    for suspect in paged(found, f"suspects-{view.task.name}", _PAGE):
        _ask(view, suspect)


def _ask(view: View, suspect: Suspect) -> None:
    example = suspect.example
    text, buttons = st.columns([4, 1], vertical_alignment="center")
    text.html(
        f'<div class="relsim-suspect">{sentence_html(example)}<br>{chip(example.id)}'
        f"{chip(f'labelled {example.label}', 'wrong')}"
        f"{chip(f'suggested {suspect.suggested}, {suspect.confidence:.0%}', 'right')}</div>"
    )
    with buttons.container(horizontal=True):
        for action, label in (("Accept", suspect.suggested), ("Keep", str(example.label))):
            st.button(action, key=f"{action}-{example.uid}", on_click=correcting.decide, args=(view, example, label))
