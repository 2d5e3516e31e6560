"""Download a dataset in any format, and say what that format cannot hold."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from relsim_core.data.dataset import Dataset
from relsim_core.data.writing import FORMATS, export, losses
from relsim_core.ui import delivery
from relsim_core.ui.guard import guarded
from relsim_core.ui.shared import Shared

_losses = Shared(4)


def download_button(label: str, make: Callable[[], bytes | str], file_name: str, **arguments: Any) -> None:
    """Every download goes through here. It takes the arguments of `st.button`.

    A click reruns the page, or the fragment that holds the button, and `make` runs there. So it sees what was typed
    just before, can show progress, and its errors are shown. `st.download_button` gives none of that.
    If the label or the file's name follows what is typed, give a `key`.
    """
    key = arguments.pop("key", None) or f"download-{label}-{file_name}"
    with st.container(width=arguments.get("width", "content"), gap=None):
        st.button(label, key=key, on_click=delivery.request, args=(key,), **arguments)
        if delivery.is_requested(key):
            with guarded():
                delivery.deliver(make(), file_name)
            delivery.forget_request()


def choose_format() -> str:
    return st.selectbox(
        "Format", list(FORMATS), format_func=lambda name: FORMATS[name].title, width=200, label_visibility="collapsed"
    )


def download_dataset(
    dataset: Dataset,
    format: str,
    name: str,
    label: str = "Download",
    columns: Mapping[str, Mapping[str, str]] | None = None,
    on_download: Callable[[], None] | None = None,
) -> list[str]:
    """Draw the button, and return the losses to show. `columns` are added ones, by example id."""

    def make() -> bytes:
        content = export(dataset, format, columns or {}).content
        if on_download:
            on_download()
        return content

    download_button(label, make, name + FORMATS[format].suffix, type="primary")
    # Holding the dataset keeps its id from being used again.
    _, lost = _losses.get((id(dataset), format), lambda progress: (dataset, losses(dataset, format)))
    return [f"Not kept: {loss}" for loss in lost]
