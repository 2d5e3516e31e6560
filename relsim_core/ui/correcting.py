"""Panels in which labels and terms are corrected. The refit follows at once, or on request where it is slow."""

from collections.abc import Callable

import streamlit as st

from relsim_core.annotation.decisions import last_decision, settle, undo
from relsim_core.data.dataset import Example
from relsim_core.models.base import Ability
from relsim_core.ui import url_state
from relsim_core.ui.guard import callback, fragment, guarded
from relsim_core.ui.tab_settings import annotator_name
from relsim_core.ui.text import caption
from relsim_core.ui.view import View

QUICK_TO_REFIT, _QUICK_TO_RELABEL = 300, 10_000
"""Training examples."""

_DUE = "refit-due"


def panel(view: View, draw: Callable[[], None], decides: bool = False) -> None:
    """A click inside redraws only this, from the same fit. A panel that `decides` labels offers to undo them."""
    st.session_state[_DUE] = False
    _panel(draw, not _is_refit_quick(view, decides), view if decides else None)


def _is_refit_quick(view: View, only_labels_change: bool) -> bool:
    task = view.task
    if view.config.can(Ability.TRAIN_SLOWLY):
        return False
    if len(task.train) <= QUICK_TO_REFIT:
        return True
    # With no part to score on, each fold is a fit. In documents, the labels decide which negatives are drawn.
    is_one_fit = bool(task.test or task.dev) and not task.negative
    relabels = only_labels_change and view.config.can(Ability.RELABEL)
    return relabels and is_one_fit and len(task.train) <= _QUICK_TO_RELABEL


@fragment
def _panel(draw: Callable[[], None], deferred: bool, deciding: View | None) -> None:
    if st.session_state[_DUE] and not deferred:
        st.rerun()
    with st.container(key="refit", horizontal=True, vertical_alignment="center"):
        if st.session_state[_DUE]:
            caption("Saved. The scores and predictions shown are from before.")
            if st.button("Refit now", type="primary"):
                st.rerun()
        if deciding:
            _undo_button(deciding)
    with guarded():
        draw()
    url_state.write_url()


def correction(write: Callable[[], object]) -> Callable[[], None]:
    """The callback for a button in a `panel`."""

    def correct() -> None:
        write()
        url_state.put(labels=None)
        st.session_state[_DUE] = True

    return callback(correct)


def decide(view: View, example: Example, label: str) -> None:
    """The callback that settles a label."""

    def write() -> None:
        settle(view.workspace, view.original_dataset, example, label, annotator_name())
        url_state.put(error=None)

    correction(write)()


def _undo_button(view: View) -> None:
    workspace, dataset, annotator = view.workspace, view.original_dataset, annotator_name()
    if step := last_decision(workspace, dataset, annotator):
        take_back = correction(lambda: undo(workspace, dataset, step.token, annotator))
        st.button("Undo the last decision", on_click=take_back)
        caption(step.description)
