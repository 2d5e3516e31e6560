"""The terms that were struck, and what striking them did."""

from dataclasses import replace
from functools import partial

import streamlit as st

from relsim_core.annotation.strikes import restore, strikes
from relsim_core.data.dataset import Example
from relsim_core.mining.struck import plain
from relsim_core.models.base import Ability
from relsim_core.ui.explore.verdict import label_text
from relsim_core.ui.guard import callback
from relsim_core.ui.text import caption, figure
from relsim_core.ui.view import View


def struck_terms(view: View, target: Example | int) -> None:
    if not (struck := strikes(view.workspace)):
        return
    with st.expander("Struck terms"):
        listing, effect = st.columns([2, 3], gap="large")
    with listing, st.container(height=130, border=False):
        for strike in struck:
            with st.container(horizontal=True, vertical_alignment="center"):
                take_back = callback(partial(restore, *strike, view.workspace))
                st.button("Restore", key=f"restore-{strike}", on_click=take_back)
                nouns = strike.key.replace("\t", ", ")
                caption(f"{strike.term}, from the {strike.kind} of {nouns}")
    with effect:
        comparable = view.choices.strikes and view.config.can(Ability.TUNE_LIVE) and len(view.task.labels) > 1
        if comparable and st.toggle("Show their effect"):
            _effect(view, target)


def _effect(view: View, target: Example | int) -> None:
    """Both sides use the same weights, so the difference is the strikes' alone."""
    as_mined = view.with_config(replace(view.config, source=plain(view.source)))
    runs = {"as mined": as_mined.run(setting=view.neighbours().setting_), "with strikes": view.run()}
    before, after = (view.outcome(run=run) for run in runs.values())
    figure(f"{after.metric.title}, {after.method}", f"{before.score:.1f} → {after.score:.1f}", " → ".join(runs))
    for name, run in runs.items():
        explanation = run.system.explain(target)
        caption(f"This example, {name}: {label_text(view.task, explanation.label)}, {explanation.confidence:.1%} sure")
