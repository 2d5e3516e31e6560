"""The Tune page."""

from dataclasses import replace

import streamlit as st

from relsim_core.errors import RelSimError
from relsim_core.models.neighbours.saved import SavedSettings, load_settings, save_settings, saved_names
from relsim_core.models.neighbours.weights import BASELINE, MAX_K, Setting, Weights
from relsim_core.ui import tab_settings, url_state
from relsim_core.ui.changes import fixed_and_broken
from relsim_core.ui.frame import link_to
from relsim_core.ui.guard import guarded
from relsim_core.ui.shared import progress_bar
from relsim_core.ui.text import caption, notice, title
from relsim_core.ui.tune.kernel import tune_kernel
from relsim_core.ui.tune.tuner import tuner
from relsim_core.ui.view import View


def draw(view: View) -> None:
    title("Tune", view.task.name)
    if view.recipe.system == "kernel":
        tune_kernel(view)
    elif view.recipe.system == "maxent":
        notice("maxent has no weights to move. Switch its feature groups on and off on the Grammar page.")
        link_to("Grammar")
    else:
        top = st.container()
        # The controls draw even if the setting cannot be scored, so that it can be taken back.
        _controls(view, _setting(view))
        with top:
            _live_sliders(view)
        _against_pin(view)


def _setting(view: View) -> Setting:
    setting = view.neighbours().setting_
    if setting.weights != setting.weights.on_grid():
        setting = replace(setting, weights=setting.weights.on_grid())
        tab_settings.put_setting(view.task, setting)
    return setting


def _change(view: View, **changes: object) -> None:
    """Reads the setting afresh: several widgets may report in one rerun."""
    tab_settings.put_setting(view.task, replace(view.neighbours().setting_, **changes))  # type: ignore[arg-type]


def _pinned(view: View) -> Setting:
    return tab_settings.setting(view.task, "pin") or BASELINE


def _live_sliders(view: View) -> None:
    system, task = view.neighbours(), view.task
    held_out, test = view.derived(
        ("grid", task.name, replace(system.setting_, weights=Weights())),
        lambda progress: (
            system.grid_scores(None, progress),
            system.grid_scores(task.test, progress) if task.test else None,
        ),
    )
    pinned = view.outcome("train", view.run(setting=_pinned(view))).score
    weights, metric = system.setting_.weights, system.metric_.description
    tuner("tuner", weights, metric, held_out, test, pinned, lambda new: _change(view, weights=new))


def _controls(view: View, setting: Setting) -> None:
    for name in ("k", "weighted", "context"):
        st.session_state[name] = getattr(setting, name)

    def bound(name: str) -> dict:
        return {"key": name, "on_change": lambda: _change(view, **{name: st.session_state[name]})}

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        about = "How many nearest neighbours vote. The paper uses 1."
        st.slider("k", 1, MAX_K, help=about, width=150, **bound("k"))
        about = "The share of the similarity that comes from the sentence, read by the language model. The paper has 0."
        st.slider("Context", 0.0, 1.0, step=0.1, format="%.1f", help=about, width=150, **bound("context"))
        st.toggle("Weighted vote", help="A neighbour's vote weighs its similarity.", **bound("weighted"))
        with st.container(horizontal=True, horizontal_alignment="right", gap="xsmall"):
            about = "The best of the 726 grid points by leave-one-out."
            weights_only = st.button("Auto-tune", type="primary", help=about)
            vote_too = st.button("With k", help="Auto-tune k and the voting as well as the weights.")
            about = "Compare later moves with this setting."
            st.button("Pin", help=about, on_click=lambda: tab_settings.put_setting(view.task, setting, "pin"))
            with st.popover("Save or load"), guarded():
                _saving(view)
    if weights_only or vote_too:
        with progress_bar() as progress:
            tab_settings.put_setting(view.task, view.neighbours().tuned(vote_too, progress))
        st.rerun()


def _saving(view: View) -> None:
    with st.form("save", border=False):
        name = st.text_input("Name", help="Saves the measure and every task's setting.").strip()
        overwrite = st.checkbox("Replace settings of that name")
        if st.form_submit_button("Save"):
            settings = {task.name: view.neighbours(task).setting_ for task in view.dataset.tasks}
            with guarded():
                save_settings(name, SavedSettings(view.recipe.measure, settings), overwrite)
                notice(f'Saved. Use it with: relsim evaluate "{view.data}" --settings "{name}"', "success")
    if names := saved_names():
        chosen = st.selectbox("Saved settings", names)
        if st.button("Load"):
            saved = load_settings(chosen)
            tasks = [task for task in view.dataset.tasks if task.name in saved.tasks]
            if not tasks:
                raise RelSimError(f"Those settings are for other data: {', '.join(saved.tasks)}.")
            for task in tasks:
                tab_settings.put_setting(task, saved.of_task(task.name))
            url_state.put(measure=saved.measure)
            st.rerun()


def _against_pin(view: View) -> None:
    pinned = _pinned(view)
    before, after = view.outcome("train", view.run(setting=pinned)), view.outcome("train")
    pin = "paraphrases only, the paper's baseline" if pinned == BASELINE else pinned
    now = view.neighbours().setting_
    caption(f"Now: {now} ({after.score:.1f}). Pinned: {pin} ({before.score:.1f}). Training examples that changed:")
    fixed_and_broken(before, after)
