"""Tune, for the `kernel` system: its channel weights."""

import streamlit as st

from relsim_core.evaluation.runs import Run
from relsim_core.ui import tab_settings
from relsim_core.ui.changes import fixed_and_broken
from relsim_core.ui.text import caption, figure, notice
from relsim_core.ui.view import View

_QUICK = 1500


def tune_kernel(view: View) -> None:
    task = view.task
    sliders, scores = st.columns([3, 2], gap="large")
    chosen: dict[str, float] = view.tuned().chosen_settings()["weights"]
    current = chosen | dict(tab_settings.channel_weights(task) or ())
    with sliders:
        with st.form(f"kernel-{hash((task.fingerprint, *current.values()))}", border=False):
            halves = st.columns(2, gap="medium")
            moved = {
                name: halves[2 * i // len(chosen)].slider(name, 0.0, 1.0, round(float(current[name]), 2), 0.01)
                for i, name in enumerate(chosen)
            }
            with st.container(horizontal=True):
                refit, reset = st.form_submit_button("Refit", type="primary"), st.form_submit_button("Auto-tune")
        wait = "a moment" if len(task.train) <= _QUICK else f"several seconds for {len(task.train):,} examples"
        caption(
            f"Only the proportions matter. These sliders are not live: each change is a refit, which takes {wait}. "
            "Raising a mined channel from 0 first mines any pairs that are not cached."
        )
    if refit and not any(moved.values()):
        notice("Give at least one channel some weight.", "error")
    elif refit or reset:
        tab_settings.put_channel_weights(task, moved if refit else None)
        st.rerun()
    before = view.derived(("auto-tuned", task.name), lambda progress: Run(task, view.tuned()).outcome("train"))
    after = view.outcome("train")
    with scores:
        label = f"{after.method.capitalize()} {after.metric.description}"
        figure(label, f"{after.score:.1f}", f"{after.score - before.score:+.1f} against the auto-tuned weights")
        if task.test:
            figure("Test", f"{view.outcome('test').score:.1f}", "not for tuning")
    if current != chosen:
        fixed_and_broken(before, after)
