"""One example: the weights that would fix it, its label, and the user's tags and note."""

import streamlit as st

from relsim_core.annotation.tags import Remark, set_note, set_tags
from relsim_core.data.dataset import Example
from relsim_core.evaluation.causes import Error
from relsim_core.evaluation.runs import Outcome
from relsim_core.ui import correcting, url_state
from relsim_core.ui.changes import answer_of
from relsim_core.ui.errors.weights import fixing_weights, preview_weights
from relsim_core.ui.guard import callback
from relsim_core.ui.text import chip, show_sentence
from relsim_core.ui.view import View


def error_detail(view: View, outcome: Outcome, row: int, error: Error | None, remark: Remark) -> None:
    """`error` is None for an example that is predicted rightly, as after a change of label."""
    with st.container(border=True):
        show_sentence(outcome.examples[row])
        predicted = chip(f"predicted {answer_of(outcome, row)}", "wrong" if error else "")
        st.html(chip(outcome.gold[row], "right") + predicted)
        fields = st.container()
        if error and error.fixing_weights is not None and error.fixing_weights.any():
            fields, picture = fields.columns(2)
            with picture:
                clicked = fixing_weights(view, error.fixing_weights)
            if clicked:
                preview_weights(view, clicked, outcome.part)
        with fields:
            _remark_fields(view, outcome.examples[row], remark)
            with st.container(horizontal=True):
                _relabelling(view, outcome.examples[row], outcome.predicted[row])
                st.button("Close", on_click=lambda: url_state.put(error=None, fix=None))


def _remark_fields(view: View, example: Example, remark: Remark) -> None:
    tags, note = (f"{field}-{view.dataset.id}-{example.uid}" for field in ("tags", "note"))
    where = view.workspace, view.original_dataset, example
    st.text_input(
        "Tags, separated by commas",
        ", ".join(remark.tags),
        key=tags,
        on_change=callback(lambda: set_tags(*where, st.session_state[tags].split(","))),
    )
    st.text_input("Note", remark.note, key=note, on_change=callback(lambda: set_note(*where, st.session_state[note])))


def _relabelling(view: View, example: Example, predicted: str | None) -> None:
    others, key = [label for label in view.task.labels if label != example.label], f"relabel-{example.uid}"
    if predicted in others:
        others.remove(predicted)
        about = "Your file stays as it is."
        st.button(
            "Take the prediction as its label", on_click=correcting.decide, args=(view, example, predicted), help=about
        )
    if others:
        st.selectbox(
            "Another label",
            others,
            index=None,
            key=key,
            on_change=lambda: correcting.decide(view, example, st.session_state[key]),
            placeholder="Another label",
            width=200,
            **url_state.UNLABELLED,
        )
