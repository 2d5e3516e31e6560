"""The Explore page."""

import streamlit as st

from relsim_core.data.dataset import Example
from relsim_core.models.base import Ability
from relsim_core.ui import url_state
from relsim_core.ui.explore.finder import find_example
from relsim_core.ui.explore.reasons import show_reasons
from relsim_core.ui.explore.strikes import struck_terms
from relsim_core.ui.explore.terms import mined_terms
from relsim_core.ui.explore.verdict import explained
from relsim_core.ui.explore.web import web_evidence
from relsim_core.ui.guard import guarded
from relsim_core.ui.text import show_sentence
from relsim_core.ui.view import View

_ABOUT_TERMS = "Hypernyms, co-hyponyms and paraphrases. Mining a new example takes the language model."


def draw(view: View) -> None:
    target = find_example(view)
    if target is None:
        return
    example = target if isinstance(target, Example) else view.task.train[target]
    with st.container(gap="xxsmall"):
        show_sentence(example)
        verdict = st.container(key="verdict")
    rests_on_terms = view.config.can(Ability.TUNE_LIVE)
    if rests_on_terms:
        mined_terms(view, example)  # They need no fit, so they are drawn first.
    with verdict:
        explanation = explained(view, target)
    if explanation:
        show_reasons(view, target, explanation)
    if not rests_on_terms and url_state.toggle("Show the mined terms", "terms", help=_ABOUT_TERMS):
        with guarded():
            mined_terms(view, example)
    struck_terms(view, target)
    web_evidence(example)
