"""The choices that hold on every page: data, task, system and their options."""

import os
from dataclasses import replace

import streamlit as st

from relsim_core.annotation.strikes import with_strikes
from relsim_core.data.metric import METRIC_NAMES, Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.mining.corpus import saved_corpus
from relsim_core.mining.sources import SOURCE_NAMES
from relsim_core.models.measures import DEFAULT_MEASURE, MEASURES
from relsim_core.models.systems import SYSTEMS, Recipe
from relsim_core.ui import url_state
from relsim_core.ui.server import DATA_VARIABLE, MODEL_VARIABLE
from relsim_core.ui.view import View
from relsim_core.workspace.loading import available_datasets

_NO_NEGATIVE = "(no label)"


def sidebar() -> View:
    view = View(_choose_data(), Recipe())
    if view.loads and len(view.original_dataset.tasks) > 1:
        names = [task.name for task in view.original_dataset.tasks]
        url_state.choice("Task", names, "task", then=_forget_selections, help="Each is trained and tuned apart.")
    about = "\n\n".join(f"**{name}**: {text}" for name, text in SYSTEMS.items())
    system = url_state.choice("System", list(SYSTEMS), "system", help=about)
    measure = url_state.get("measure") if url_state.get("measure") in MEASURES else DEFAULT_MEASURE
    if system == "neighbours":
        about = "How two vectors of mined terms are compared."
        measure = url_state.choice("Measure", list(MEASURES), "measure", DEFAULT_MEASURE, help=about)
    with st.expander("More"):
        corpus = saved_corpus()
        about = "What fills the patterns. Choose a corpus on the Data page."
        evidence = url_state.choice("Evidence", SOURCE_NAMES if corpus else SOURCE_NAMES[:1], "source", help=about)
        metric = _choose_metric(view) if view.loads else None
    model = os.environ.get(MODEL_VARIABLE) or DEFAULT_MODEL
    recipes = {
        name: Recipe.of(name, measure if name == "neighbours" else None, model, evidence, corpus, metric)
        for name in SYSTEMS
    }
    if url_state.get("labels") != "original":
        recipes = {name: replace(recipe, source=with_strikes(recipe.source)) for name, recipe in recipes.items()}
    return View(view.data, recipes[system], recipes)


def select_data(name: str) -> None:
    """Switch this tab to other data. Weights and selections belong to the old data, and go."""
    url_state.put(data=name)
    _forget_data()


def _choose_data() -> str:
    # Only what `relsim app` was given or the workspace holds: a link must not make the app read any file.
    opened = os.environ.get(DATA_VARIABLE) or "sample"
    options = list(dict.fromkeys([opened, *available_datasets()]))
    return url_state.choice("Data", options, "data", then=_forget_data)


def _choose_metric(view: View) -> Metric | None:
    default, labels = view.task.metric, view.task.labels
    about = "What is tuned for and shown. The F1 scores count direction."
    name = url_state.choice("Metric", METRIC_NAMES, "metric", default.name, help=about)
    about = "The label for no relation, which the F1 scores leave out."
    negative = url_state.choice(
        "Negative label", [_NO_NEGATIVE, *labels], "negative", default.negative or _NO_NEGATIVE, help=about
    )
    metric = Metric(name, None if negative == _NO_NEGATIVE else negative)
    return None if metric == default else metric


def _forget_data() -> None:
    url_state.keep_only("data", "system", "measure", "source", "annotator", "suggest")


def _forget_selections() -> None:
    url_state.put(example=None, neighbour=None, cell=None, error=None)
