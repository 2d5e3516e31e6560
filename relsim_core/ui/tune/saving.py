"""Keep a tuning: as named settings with a run in the log, or as a trained model."""

import shlex

import streamlit as st

from relsim_core.data.dataset import Task
from relsim_core.evaluation.training import train
from relsim_core.mining.source_json import source_to_dict
from relsim_core.mining.sources import DEFAULT_SOURCE
from relsim_core.models.base import Ability
from relsim_core.models.config import Config
from relsim_core.models.measures import DEFAULT_MEASURE
from relsim_core.models.saved_model import model_bytes
from relsim_core.models.saved_settings import SavedSettings, load_settings, save_settings, saved_names
from relsim_core.ui import tab_settings, url_state
from relsim_core.ui.download import download_button
from relsim_core.ui.guard import callback, guarded
from relsim_core.ui.recording import record_view
from relsim_core.ui.shared import progress_bar
from relsim_core.ui.text import notice
from relsim_core.ui.view import View

_SAID = "saving-said"


def save_menu(view: View) -> None:
    with st.popover("Save or load"), guarded():
        _save_form(view)
        if names := saved_names(view.workspace, view.dataset):
            st.selectbox("Saved settings", names, key="saved-settings", help="Only those that were tuned on this data.")
            st.button("Load", on_click=callback(lambda: _load(view, st.session_state["saved-settings"])))
        if said := st.session_state.pop(_SAID, None):
            notice(said, "warning")
        about = "Trained with these settings on all labelled examples but the test part, as by `relsim train`."
        download_button("Download the trained model", lambda: _model(view), f"{view.dataset.name}.relsim", help=about)


def _model(view: View) -> bytes:
    with progress_bar() as progress:
        return model_bytes(train(view.dataset, view.config_for, progress))


def _save_form(view: View) -> None:
    with st.form("save", border=False):
        name = st.text_input("Name", help="Saves the system, its evidence and every task's setting.").strip()
        overwrite = st.checkbox("Replace settings of that name")
        if not st.form_submit_button("Save"):
            return
        with guarded():
            configs = {task.name: _config_shown(view, task) for task in view.dataset.tasks}
            settings = SavedSettings.of(view.dataset, configs, _source_name(view.config), view.guided_by_test)
            save_settings(view.workspace, name, settings, overwrite)
            number = record_view(view, f"saved as {name}").recorded().number
            command = shlex.join(["relsim", "evaluate", view.data, "--settings", name])
            notice(f"Saved. Use it with: {command}\nIt is run {number} on the Results page.", "success")


def _config_shown(view: View, task: Task) -> Config:
    """With the weights that the sliders show, also where they were auto-tuned."""
    if view.config.can(Ability.TUNE_LIVE):
        return view.config.with_options(**vars(view.neighbours(task).setting_))
    return view.config_for(task)


def _source_name(config: Config) -> str:
    return source_to_dict(config.source)["name"] if config.source else DEFAULT_SOURCE


def _load(view: View, name: str) -> None:
    saved = load_settings(view.workspace, name)
    for task in view.dataset.tasks:
        options = saved.options_for(view.dataset, task.name) if task.name in saved.tasks else {}
        tab_settings.put_options(Config(saved.system), task, options)
        tab_settings.put_guided_by_test(task, saved.guided_by_test)
    measure = next(iter(saved.tasks.values())).get("measure", DEFAULT_MEASURE)
    is_default = saved.source == _source_name(Config.of(saved.system))
    url_state.put(system=saved.system, measure=measure, source=None if is_default else saved.source)
    if not saved.dataset_name:
        st.session_state[_SAID] = "Loaded. These settings do not say which data they were tuned on, only its tasks."
