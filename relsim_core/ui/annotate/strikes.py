"""Strike wrong mined terms, and see what that does to the `neighbours` system."""

from dataclasses import replace
from functools import partial

import streamlit as st

from relsim_core.annotation.strikes import restore, strikes
from relsim_core.mining.struck import Strike, plain
from relsim_core.ui import url_state
from relsim_core.ui.correcting import QUICK_TO_REFIT
from relsim_core.ui.guard import callback
from relsim_core.ui.stepper import forget_example, step_through
from relsim_core.ui.terms import mined_terms
from relsim_core.ui.text import caption, figure, heading, show_sentence
from relsim_core.ui.view import View


def terms_tab(view: View) -> None:
    view = view.using("neighbours")
    task = view.task
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        hint = "Search text or id"
        search = url_state.text("Search", "search", forget_example, placeholder=hint, width=190, **url_state.UNLABELLED)
        places = task.find(search)
        place = step_through(task, places) if places else None
    if place is None:
        caption("No example has that text." if search else "There is no marked example yet.")
        return
    show_sentence(task.places[place])
    mined_terms(view, task.places[place], uses_fit=False)
    if not (current := strikes(view.workspace)):
        return
    effect, listing = st.columns([3, 2], gap="large")
    with listing:
        _listing(view, current)
    with effect:
        if len(task.labels) > 1 and (
            len(task.train) <= QUICK_TO_REFIT or st.toggle("Show the effect, which takes a refit")
        ):
            _effect(view, place)


def _listing(view: View, current: tuple[Strike, ...]) -> None:
    heading(f"Struck terms: {len(current):,}")
    with st.container(height=130, border=False):
        for struck in current:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    "Restore", key=f"restore-{struck}", on_click=callback(partial(restore, *struck, view.workspace))
                )
                nouns = struck.key.replace("\t", ", ")
                caption(f"{struck.term}, from the {struck.kind} of {nouns}")


def _effect(view: View, place: str) -> None:
    """Both sides use the same weights, so the difference is the strikes' alone."""
    after = view.run()
    mined = view.with_config(replace(view.config, source=plain(view.source)))
    runs = (mined.run(setting=view.neighbours().setting_), after)
    example = view.task.places[place]
    explanations = [run.system.explain(view.task.target(place)) for run in runs]
    before, now = (view.outcome(run=run) for run in runs)
    left, right = st.columns(2)
    with left:
        figure(f"{now.metric.title}, {now.method}", f"{before.score:.1f} → {now.score:.1f}", "as mined → with strikes")
    with right:
        heading(f"This example, labelled {example.label}" if example.label else "This example")
        for title, why in zip(("As mined", "With strikes"), explanations, strict=True):
            caption(f"{title}: {why.label}, {why.confidence:.1%} sure")
