"""The weights that would fix an error: what they would do to the rest, before they are applied, and the way back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import streamlit as st

from relsim_core.models.neighbours.weights import Weights, grid
from relsim_core.ui import tab_settings, url_state
from relsim_core.ui.pickable import attributes, pickable
from relsim_core.ui.text import caption, notice
from relsim_core.ui.triangle import triangle
from relsim_core.ui.view import View

_UNSET = "unset"


def fixing_weights(view: View, fixing: np.ndarray) -> Weights | None:
    """`fixing` says for each point of the grid whether it gets the example right. Returns those clicked, if any."""
    here = view.neighbours().setting_.weights.on_grid()
    # In each cell, the w_hyp nearest the present one is written last.
    fixes = sorted((grid()[i] for i in np.flatnonzero(fixing)), key=lambda weights: -abs(weights.w_hyp - here.w_hyp))
    fix_at = {weights.tenths[:2]: weights for weights in fixes}
    previewed = next((weights for weights in fixes if str(weights) == url_state.get("fix")), None)

    def cell(mod: int, head: int) -> str:
        outline = ' class="current"' if (mod, head) == here.tenths[:2] else ""
        if (weights := fix_at.get((mod, head))) is None:
            return outline
        return outline + attributes(str(weights), weights == previewed)

    about = '<div class="relsim-caption">Coloured weights get it right. Click to see what else they do.</div>'
    html = f'<div class="relsim-fixes">{triangle(cell)}</div>{"" if previewed else about}'
    pickable(html, "fixing-weights", lambda picked: url_state.put(fix=picked))
    return previewed


@contextmanager
def undoable(view: View) -> Iterator[None]:
    """Around a change to the tab's weights, so that `offer_undo` can bring back the earlier ones."""
    task = view.task.name
    before = {kind: url_state.get(f"{kind}.{task}", _UNSET) for kind in ("w", "guided")}
    yield
    if (after := url_state.get(f"w.{task}", _UNSET)) != before["w"]:
        url_state.put(
            **{f"before.{kind}.{task}": value for kind, value in before.items()}, **{f"after.w.{task}": after}
        )


def offer_undo(view: View) -> None:
    """Only while the weights are those that this page set."""
    task = view.task.name
    if url_state.get(f"after.w.{task}") != url_state.get(f"w.{task}", _UNSET):
        return

    def undo() -> None:
        for kind in ("w", "guided"):
            before = url_state.get(f"before.{kind}.{task}", _UNSET)
            url_state.put(**{f"{kind}.{task}": None if before == _UNSET else before, f"before.{kind}.{task}": None})
        url_state.put(**{f"after.w.{task}": None}, error=None, fix=None)

    with st.container(key="new-weights", horizontal=True, vertical_alignment="center"):
        caption(f"This page changed the weights of neighbours to {view.neighbours().setting_.weights}.")
        st.button("Restore the earlier weights", type="tertiary", on_click=undo)


def preview_weights(view: View, weights: Weights, part: str) -> None:
    """Only the training part's score is shown: seeing the test's would guide the choice further."""
    setting = replace(view.neighbours().setting_, weights=weights)
    before, after = view.outcome("train"), view.outcome("train", view.run(setting=setting))
    fixed, broken = (after.correct & ~before.correct).sum(), (before.correct & ~after.correct).sum()
    named = ", ".join(f"{name} {value:g}" for name, value in vars(weights).items())
    caption(
        f"{named}. In training they fix {fixed:,} and break {broken:,}: "
        f"{after.method} {after.metric.title} goes from {before.score:.1f} to {after.score:.1f}."
    )
    # With no test part, the dev part gives the headline.
    guides = part == view.run().main_part
    if guides:
        notice(f"This is a {part} example. With these weights, the score is no longer the benchmark's.", "warning")
    if st.button("Apply these weights"):
        with undoable(view):
            tab_settings.put_setting(view.task, setting)
            if guides:
                tab_settings.put_guided_by_test(view.task, True)
        url_state.put(error=None, fix=None)
        st.rerun()
