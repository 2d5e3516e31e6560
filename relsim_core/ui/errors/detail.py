"""One error: the weights that would fix it, its label, and the user's tags and note."""

from dataclasses import replace

import numpy as np
import streamlit as st

from relsim_core.annotation.remarks import Remark, set_note, set_tags
from relsim_core.evaluation.causes import Error
from relsim_core.evaluation.runs import Outcome
from relsim_core.models.neighbours.weights import Weights, grid
from relsim_core.ui import correcting, tab_settings, url_state
from relsim_core.ui.guard import callback
from relsim_core.ui.pickable import attributes, pickable
from relsim_core.ui.text import chip, show_sentence
from relsim_core.ui.triangle import triangle
from relsim_core.ui.view import View


def error_detail(view: View, outcome: Outcome, error: Error, noted: dict[str, Remark]) -> None:
    task, example = view.task, outcome.examples[error.row]
    remark = noted.get(example.key, Remark())
    tags, note = f"tags-{example.key}", f"note-{example.key}"

    predicted, other = str(outcome.predicted[error.row]), f"relabel-{example.key}"

    def relabel(label: str) -> None:
        correcting.decide(view.original_task, example, label)

    with st.container(border=True):
        show_sentence(example)
        st.html(chip(outcome.gold[error.row], "right") + chip(f"predicted {outcome.predicted[error.row]}", "wrong"))
        fields = st.container()
        if error.fixing_weights is not None and error.fixing_weights.any():
            fields, picture = fields.columns(2)
            with picture:
                _fixing_weights(view, error.fixing_weights, outcome.part)
        with fields:
            st.text_input(
                "Tags, separated by commas",
                ", ".join(remark.tags),
                key=tags,
                on_change=callback(lambda: set_tags(task, example, st.session_state[tags].split(","))),
            )
            st.text_input(
                "Note",
                remark.note,
                key=note,
                on_change=callback(lambda: set_note(task, example, st.session_state[note])),
            )
            with st.container(horizontal=True):
                about = "Your file stays as it is."
                st.button("Take the prediction as its label", on_click=relabel, args=(predicted,), help=about)
                if others := [label for label in task.labels if label not in (example.label, predicted)]:
                    st.selectbox(
                        "Another label",
                        others,
                        index=None,
                        key=other,
                        on_change=lambda: relabel(st.session_state[other]),
                        placeholder="Or another label",
                        width=200,
                        **url_state.UNLABELLED,
                    )
                st.button("Close", on_click=lambda: url_state.put(error=None))


def _fixing_weights(view: View, fixing: np.ndarray, part: str) -> None:
    setting = view.neighbours().setting_
    here = setting.weights.on_grid()
    # In each cell, the w_hyp nearest the present one is written last.
    fixes = sorted((grid()[i] for i in np.flatnonzero(fixing)), key=lambda weights: -abs(weights.w_hyp - here.w_hyp))
    fix_at = {weights.tenths[:2]: weights for weights in fixes}

    def cell(mod: int, head: int) -> str:
        outline = ' class="current"' * ((mod, head) == here.tenths[:2])
        return outline + (attributes(str(fix_at[mod, head])) if (mod, head) in fix_at else "")

    warning = " That is tuning on a test example." * (part == "test")
    about = f'<div class="relsim-caption">Coloured weights get it right: click to apply.{warning}</div>'
    if picked := pickable(f'<div class="relsim-fixes">{triangle(cell)}</div>{about}', "fixing-weights"):
        tab_settings.put_setting(view.task, replace(setting, weights=Weights.parse(picked)))
        url_state.put(error=None)
        st.rerun()
