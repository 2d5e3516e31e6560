"""Tune, for a system that weighs channels and must be refitted for each change."""

import streamlit as st

from relsim_core.errors import RelSimError
from relsim_core.evaluation.tables import number
from relsim_core.ui import tab_settings
from relsim_core.ui.changes import fixed_and_broken
from relsim_core.ui.guard import callback
from relsim_core.ui.text import caption, figure
from relsim_core.ui.tune import figures
from relsim_core.ui.view import View

_QUICK = 1500


def tune_channels(view: View) -> None:
    sliders, scores = st.columns([3, 2], gap="large")
    auto_tuned = view.run_with({})
    chosen: dict[str, float] = auto_tuned.system.chosen_settings()["weights"]
    given = tab_settings.options(view.config, view.task).get("channel_weights", {})
    with sliders:
        _sliders(view, {name: given.get(name, weight) for name, weight in chosen.items()})
    before, after = view.outcome("train", auto_tuned), view.outcome("train")
    with scores:
        gain = f"{after.score - before.score:+.1f} against the auto-tuned weights"
        label = f"Tuning figure: {after.method} {after.metric.description}"
        figure(label, number(after.score), gain, figures.ABOUT_TUNING_FIGURE)
        estimate = st.empty()
        if part := figures.held_out_part(view):
            figure(part.capitalize(), number(view.outcome(part).score))
        figures.test_toggle(view)
    if given:
        fixed_and_broken(before, after)
    with estimate:
        key = ("honest estimate", view.task.name)
        # Each fold is a fit of its own, so on much data it waits to be asked for.
        if len(view.task.train) <= _QUICK or view.has_derived(key) or st.button("Cross-validate an honest estimate"):
            figure("Honest estimate", *figures.honest_estimate(view, auto_tuned, key), figures.ABOUT_ESTIMATE)


def _sliders(view: View, current: dict[str, float]) -> None:
    # Other weights make other sliders, as a form keeps what its sliders were last left at.
    keys = {name: f"channel-{name}-{view.task.name}-{list(current.values())}" for name in current}

    def refit() -> None:
        moved = {name: st.session_state[key] for name, key in keys.items()}
        if not any(moved.values()):
            raise RelSimError("Give at least one channel some weight.")
        tab_settings.put_options(view.config, view.task, {"channel_weights": moved})
        figures.note_change(view)

    def auto_tune() -> None:
        tab_settings.put_options(view.config, view.task, {})
        tab_settings.put_guided_by_test(view.task, False)
        st.session_state.update({key: round(float(current[name]), 2) for name, key in keys.items()})

    with st.form("channels", border=False):
        halves = st.columns(2, gap="medium")
        for position, (name, weight) in enumerate(current.items()):
            st.session_state.setdefault(keys[name], round(float(weight), 2))
            halves[2 * position // len(current)].slider(name, 0.0, 1.0, step=0.01, key=keys[name])
        with st.container(horizontal=True):
            st.form_submit_button("Refit", type="primary", on_click=callback(refit))
            st.form_submit_button("Auto-tune", on_click=auto_tune)
    examples = len(view.task.train)
    wait = "a moment" if examples <= _QUICK else f"several seconds for {examples:,} examples"
    caption(
        f"Only the proportions matter. These sliders are not live: each change is a refit, which takes {wait}. "
        "Raising a mined channel from 0 first mines any pairs that are not cached."
    )
