"""Step through a task's examples. The one shown stands in the URL, so it is the same on every page."""

from collections.abc import Sequence

import streamlit as st

from relsim_core.data.dataset import Task
from relsim_core.ui import url_state

_LISTED = 200


def step_through(task: Task, places: Sequence[str], listed: bool = True) -> str:
    """Draw the controls into a horizontal container, and return the one of `places` to show."""
    wanted = url_state.get("example")
    at = places.index(wanted) if wanted in places else 0

    def step(by: int) -> None:
        url_state.put(example=places[(at + by) % len(places)])
        forget_details()

    def name(place: str) -> str:
        example = task.places[place]
        return f"{place.partition('-')[0]} {example.id} · {example.modifier}, {example.head} · {example.text[:70]}"

    if listed:
        url_state.put(example=places[at])
        near = places[max(0, at - _LISTED // 2) :][:_LISTED]
        url_state.choice("Example", near, "example", "", format_func=name, then=forget_details, **url_state.UNLABELLED)
    st.text(f"{at + 1:,} of {len(places):,}")
    st.button("Previous", on_click=step, args=(-1,))
    st.button("Next", on_click=step, args=(1,))
    return places[at]


def forget_details() -> None:
    """What was opened or typed beside the last example."""
    url_state.put(neighbour=None, term=None, sentence=None, cluster=None)


def forget_example() -> None:
    url_state.put(example=None)
    forget_details()
