"""The Explore page."""

from typing import cast

import streamlit as st

from relsim_core.data.dataset import Example
from relsim_core.models.base import Ability, Explanation
from relsim_core.models.neighbours.system import Neighbours
from relsim_core.ui.explore.finder import find_example
from relsim_core.ui.explore.reasons import deciding_features, nearest_neighbours, pushing_examples
from relsim_core.ui.guard import guarded
from relsim_core.ui.terms import mined_terms
from relsim_core.ui.text import chip, sentence_html
from relsim_core.ui.view import View
from relsim_core.ui.web import web_evidence


def draw(view: View) -> None:
    system = view.run().system
    target = find_example(view)
    if target is None:
        return
    example = target if isinstance(target, Example) else view.task.train[target]
    with st.spinner("Reading the example. The first new one loads the language model."):
        explanation = system.explain(target)
    _verdict(example, explanation, "" if isinstance(target, Example) else system.held_out_method)
    if system.can(Ability.TUNE_LIVE):
        mined_terms(view, example)
        nearest_neighbours(cast(Neighbours, system), target)
    else:
        if explanation.features is None:
            pushing_examples(view.task, explanation)
        else:
            deciding_features(explanation)
        with guarded():
            mined_terms(view, example)
    web_evidence(example)


def _verdict(example: Example, explanation: Explanation, held_out: str) -> None:
    kind = "" if example.label is None else "right" if example.label == explanation.label else "wrong"
    mark = {"right": "✓ ", "wrong": "✗ ", "": ""}[kind]
    chips = chip(f"{mark}Predicted: {explanation.label}, {explanation.confidence:.0%} sure", kind)
    if example.label is not None:
        chips += chip(f"Label: {example.label}")
    if any(example.types):
        chips += chip(" → ".join(example.types), tooltip="The types of the modifier and the head")
    if held_out:
        chips += chip(held_out, tooltip="A training example, predicted without its own label")
    chips += "".join(
        chip(f"{name}: {value}", "note", f"{value} (never used as a feature)") for name, value in example.notes
    )
    st.html(f'<div class="relsim-sentence">{sentence_html(example)}</div><div class="relsim-verdict">{chips}</div>')
