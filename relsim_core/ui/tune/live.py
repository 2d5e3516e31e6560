"""Tune, for a system that can try all weights at once."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from relsim_core.evaluation.tables import number
from relsim_core.models.base import HELD_OUT
from relsim_core.models.neighbours.weights import BASELINE, MAX_K, Setting, Weights, grid
from relsim_core.ui import tab_settings
from relsim_core.ui.changes import fixed_and_broken
from relsim_core.ui.charts import chart_downloads, line_chart, weight_triangle
from relsim_core.ui.text import caption
from relsim_core.ui.tune import figures
from relsim_core.ui.tune.tuner import GridScores, tuner
from relsim_core.ui.view import View


def tune_live(view: View) -> None:
    top = st.container()
    # The controls draw even if the setting cannot be scored, so that it can be taken back.
    setting = _setting(view)
    _controls(view, setting)
    held_fixed = replace(setting, weights=Weights())
    tunes_vote = view.run().system.get_params()["tune_vote"]
    estimate_key = ("honest estimate", view.task.name, held_fixed, tunes_vote)
    # The estimate may take seconds, so the sliders are drawn first without it.
    ready = view.has_derived(estimate_key) or not view.task.has_folds
    estimate = figures.honest_estimate(view, view.run(), estimate_key) if ready else ("…", "cross-validating")
    with top:
        scores = _sliders(view, setting, estimate)
    _against_pin(view, setting, scores)
    if not ready:
        figures.honest_estimate(view, view.run(), estimate_key)
        st.rerun()


def _setting(view: View) -> Setting:
    setting = view.neighbours().setting_
    if setting.weights != setting.weights.on_grid():
        setting = replace(setting, weights=setting.weights.on_grid())
        tab_settings.put_setting(view.task, setting)
    return setting


def _change(view: View, **changes: Any) -> None:
    """Reads the setting afresh: several widgets may report in one rerun."""
    tab_settings.put_setting(view.task, replace(view.neighbours().setting_, **changes))
    figures.note_change(view)


def _auto_tune(view: View, vote_too: bool) -> None:
    setting = view.neighbours().setting_
    vote = {"tune_vote": True} if vote_too else {"k": setting.k, "weighted": setting.weighted}
    tab_settings.put_options(view.config, view.task, {**vote, "context": setting.context})
    # What is not tuned again may still have been picked by the test score.
    if not setting.context and (vote_too or (setting.k, setting.weighted) == (1, False)):
        tab_settings.put_guided_by_test(view.task, False)


def _pinned(view: View) -> Setting:
    return tab_settings.setting(view.task, "pin") or BASELINE


def _grid_scores(view: View, part: str) -> np.ndarray:
    system, task = view.neighbours(), view.task
    examples = HELD_OUT if part == "train" else getattr(task, part)
    key = ("grid", task.name, part, replace(system.setting_, weights=Weights()))
    return view.derived(key, lambda progress: system.grid_scores(examples, progress))


def _sliders(view: View, setting: Setting, estimate: tuple[str, str]) -> np.ndarray:
    part = figures.held_out_part(view)
    scores = GridScores(
        view.neighbours().metric_.description,
        _grid_scores(view, "train"),
        view.outcome("train", view.run(setting=_pinned(view))).score,
        estimate,
        (part, _grid_scores(view, part)) if part else None,
    )
    tuner("tuner", setting.weights, scores, lambda new: _change(view, weights=new))
    return scores.tuning


def _controls(view: View, setting: Setting) -> None:
    for name in ("k", "weighted", "context"):
        st.session_state[name] = getattr(setting, name)

    def bound(name: str) -> dict:
        return {"key": name, "on_change": lambda: _change(view, **{name: st.session_state[name]})}

    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        about = "How many nearest neighbours vote. Nakov and Kozareva use 1."
        st.slider("k", 1, MAX_K, help=about, width=150, **bound("k"))
        about = "The share of the similarity that comes from the language model's reading of the whole sentence."
        st.slider("Context", 0.0, 1.0, step=0.1, format="%.1f", help=about, width=150, **bound("context"))
        st.toggle("Weighted vote", help="A neighbour's vote weighs its similarity.", **bound("weighted"))
        figures.test_toggle(view)
        st.space("stretch")
        with st.container(horizontal=True, width="content", gap="xsmall"):
            about = "Choose among the 726 grid points, by the training examples alone."
            st.button("Auto-tune", type="primary", help=about, on_click=_auto_tune, args=(view, False))
            about = "Auto-tune k and the voting as well as the weights."
            st.button("With k", help=about, on_click=_auto_tune, args=(view, True))
            about = "Compare later moves with this setting."
            st.button("Pin", help=about, on_click=lambda: _pin(view))


def _pin(view: View) -> None:
    tab_settings.put_setting(view.task, view.neighbours().setting_, "pin")


def _against_pin(view: View, now: Setting, scores: np.ndarray) -> None:
    pinned = _pinned(view)
    before, after = view.outcome("train", view.run(setting=pinned)), view.outcome("train")
    pin = "paraphrases only, Nakov and Kozareva's baseline" if pinned == BASELINE else pinned
    settings, downloads = st.columns([7, 3], vertical_alignment="center")
    with settings:
        caption(
            f"Now: {now} ({number(after.score)}). Pinned: {pin} ({number(before.score)}). "
            "Training examples that changed:"
        )
    with downloads, st.container(horizontal=True, horizontal_alignment="right"):
        _chart_downloads(now.weights, scores, f"leave-one-out {after.metric.description}")
    fixed_and_broken(before, after)


def _chart_downloads(weights: Weights, scores: np.ndarray, title: str) -> None:
    mod, head, hyp = weights.tenths

    def score_at() -> dict[tuple[int, int, int], float]:
        return dict(zip((point.tenths for point in grid()), scores.tolist(), strict=True))

    def triangle() -> Any:
        return weight_triangle({point[:2]: score for point, score in score_at().items() if point[2] == hyp}, title)

    def curve() -> Any:
        along = {point[2] / 10: score for point, score in score_at().items() if point[:2] == (mod, head)}
        return line_chart(list(along), list(along.values()), "w_hyp", title)

    chart_downloads("weights", triangle, "Save the map")
    chart_downloads("hypernym-weight", curve, "Save the curve")
