"""Download a dataset in any format, and say what that format cannot hold."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from relsim_core.data.dataset import Dataset
from relsim_core.data.writing import FORMATS, export, losses
from relsim_core.ui.shared import Shared

_losses = Shared(4)


def download_button(label: str, make: Callable[[], bytes | str], file_name: str, **arguments: Any) -> None:
    """Every download goes through here. `make` runs at the click."""
    st.download_button(label, make, file_name, on_click="ignore", **arguments)


def choose_format() -> str:
    return st.selectbox(
        "Format", list(FORMATS), format_func=lambda name: FORMATS[name].title, width=200, label_visibility="collapsed"
    )


def download_dataset(
    dataset: Dataset, format: str, name: str, label: str = "Download", latest: Callable[[], Dataset] | None = None
) -> list[str]:
    """Draw the button, and return the losses to show. `latest` gives the dataset as it is at the click."""
    download_button(
        label,
        lambda: export(latest() if latest else dataset, format).content,
        name + FORMATS[format].suffix,
        mime=FORMATS[format].mime,
        type="primary",
    )
    # Holding the dataset keeps its id from being used again.
    _, lost = _losses.get((id(dataset), format), lambda progress: (dataset, losses(dataset, format)))
    return [f"Not kept: {loss}" for loss in lost]
