"""Choose between the open data and a saved model, such as a colleague's."""

from typing import NamedTuple

import streamlit as st

from relsim_core.errors import RelSimError
from relsim_core.models.kept_models import keep_model, kept_models
from relsim_core.models.saved_model import Model, load
from relsim_core.ui import url_state
from relsim_core.ui.guard import callback, guarded
from relsim_core.ui.intake import take_uploads
from relsim_core.ui.shared import Shared
from relsim_core.ui.text import caption
from relsim_core.ui.view import View

_NAME, _OPEN_DATA = "saved-model", ""
_loaded = Shared(2)


class SavedModel(NamedTuple):
    name: str
    model: Model
    key: tuple[str, int]
    """For what is computed from it."""


def choose_model(view: View) -> SavedModel | None:
    """None for a model that is trained on the open data."""
    chooser = st.container(width="content")
    with st.popover("Saved models"), guarded():
        _manage(view)
    paths, name = kept_models(view.workspace), url_state.get(_NAME)
    if paths:
        titles = {_OPEN_DATA: f"Learn from {view.data}"} | {kept: f"Saved: {kept}" for kept in paths}
        with chooser:
            url_state.choice(
                "Model", list(titles), _NAME, or_blank=True, format_func=titles.get, width=260, **url_state.UNLABELLED
            )
    if not name:
        return None
    if name not in paths:
        raise RelSimError(f"This link asks for the saved model “{name}”. Upload it under “Saved models”.")
    key = str(paths[name]), paths[name].stat().st_mtime_ns
    return SavedModel(name, _loaded.get(key, lambda progress: load(paths[name])), key)


def _manage(view: View) -> None:
    caption("A .relsim file from “Download the model” or relsim train. A copy is kept in this workspace.")

    def keep(file_name: str, content: bytes) -> None:
        url_state.put(**{_NAME: keep_model(view.workspace, file_name, content)})

    take_uploads("A saved model", "saved-model", keep, **url_state.UNLABELLED)
    if name := url_state.get(_NAME):

        def remove() -> None:
            url_state.put(**{_NAME: None})
            if path := kept_models(view.workspace).get(name):
                path.unlink()

        st.button("Remove the chosen model", on_click=callback(remove), help="Only this workspace's copy is deleted.")
