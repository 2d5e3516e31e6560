"""Step through a task's examples. The one shown stands in the URL by its id, so a link outlives edits to the data."""

from collections.abc import Sequence

import streamlit as st

from relsim_core.data.dataset import Task
from relsim_core.ui import url_state
from relsim_core.ui.text import notice

_LISTED = 200


def linked_place(task: Task) -> str | None:
    """The key in `task.places` of the URL's example. A click within the app may give that key itself."""
    wanted = url_state.get("example")
    if not wanted or wanted in task.places:
        return wanted or None
    return next((place for place, example in task.places.items() if example.uid == wanted), None)


def step_through(task: Task, places: Sequence[str], listed: bool = True) -> str:
    """Draw the controls into a horizontal container, and return the one of `places` to show."""
    wanted = linked_place(task)
    at = places.index(wanted) if wanted in places else 0
    if url_state.get("example") and not wanted:
        notice("The example in the link is no longer in this task. This is another.", "warning")
    if listed or wanted in places:
        url_state.put(example=task.places[places[at]].uid)

    def step(by: int) -> None:
        url_state.put(example=task.places[places[(at + by) % len(places)]].uid)
        forget_details()

    if listed:
        near = places[max(0, at - _LISTED // 2) :][:_LISTED]
        names = {task.places[place].uid: _name(task, place) for place in near}
        url_state.choice(
            "Example", list(names), "example", "", format_func=names.get, then=forget_details, **url_state.UNLABELLED
        )
    st.text(f"{at + 1:,} of {len(places):,}")
    st.button("Previous", on_click=step, args=(-1,))
    st.button("Next", on_click=step, args=(1,))
    return places[at]


def _name(task: Task, place: str) -> str:
    example, part = task.places[place], place.partition("-")[0]
    return f"{part} {example.id} · {example.modifier}, {example.head} · {example.text[:70]}"


def forget_details() -> None:
    """What was opened or typed beside the last example."""
    url_state.put(neighbour=None, term=None, term_of=None, sentence=None, cluster=None)


def forget_example() -> None:
    url_state.put(example=None)
    forget_details()
