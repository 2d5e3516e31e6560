"""Choose the language model. A link can name only one that somebody has chosen here before."""

import os

import streamlit as st

from relsim_core.encoder.language_model import DEFAULT_MODEL, load_language_model
from relsim_core.storage import read_versioned, write_versioned
from relsim_core.ui import url_state
from relsim_core.ui.guard import callback
from relsim_core.ui.server import MODEL_VARIABLE
from relsim_core.workspace.store import Workspace

_FILE, _VERSION = "language-models.json", 1
_SUGGESTED = ("FacebookAI/roberta-large", "distilbert/distilroberta-base")
_WIDGET = "language-model"


def allowed_models(workspace: Workspace) -> list[str]:
    """The one that the app was started with comes first."""
    return list(dict.fromkeys([os.environ.get(MODEL_VARIABLE) or DEFAULT_MODEL, DEFAULT_MODEL, *_chosen(workspace)]))


def model_box(workspace: Workspace, current: str | None) -> None:
    allowed = allowed_models(workspace)

    def choose() -> None:
        name = (st.session_state[_WIDGET] or "").strip() or allowed[0]
        if name not in allowed:
            with st.spinner("Loading the language model. A new one is downloaded first."):
                load_language_model(name)
            write_versioned(workspace.folder() / _FILE, _VERSION, {"models": [*_chosen(workspace), name]})
        url_state.put(model=None if name == allowed[0] else name)

    st.session_state[_WIDGET] = current
    st.selectbox(
        "Language model",
        list(dict.fromkeys([*allowed, *_SUGGESTED])),
        key=_WIDGET,
        on_change=callback(choose),
        accept_new_options=True,
        help="A masked language model. Type a Hugging Face name or a folder for another. Only the default's evidence "
        "ships with RelSim; any other first reads every sentence.",
    )


def _chosen(workspace: Workspace) -> list[str]:
    if not workspace.path(_FILE).exists():
        return []
    with read_versioned(workspace.path(_FILE), _VERSION, "Delete it, and choose the model again.") as stored:
        return list(stored["models"])
