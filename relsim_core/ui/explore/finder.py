"""Explore's top: find an example of the data, or type one."""

import streamlit as st

from relsim_core.data.dataset import Example, Task
from relsim_core.ui import url_state
from relsim_core.ui.explore.typed import edit, text_box, typed_example
from relsim_core.ui.stepper import forget_details, forget_example, linked_place, step_through
from relsim_core.ui.text import notice, title
from relsim_core.ui.url_state import UNLABELLED
from relsim_core.ui.view import View

_ANY_LABEL, _ANY_RELATION, _ANY_OUTCOME = "any label", "any relation", "any outcome"


def find_example(view: View) -> Example | int | None:
    """A training example is given by its position, so that it is explained without its own label."""
    with st.container(horizontal=True, vertical_alignment="center"):
        title("Explore", view.task.name)
        mode = url_state.switch("Mode", ("Find", "Type"), "mode", forget_details)
        if mode == "Find":
            search = url_state.text(
                "Search", "search", forget_example, placeholder="Search text or id", width=190, **UNLABELLED
            )
            labels = _label_filters(view.task)
            label = url_state.choice("Label", labels, "label", then=forget_example, width=170, **UNLABELLED)
            outcomes = (_ANY_OUTCOME, "right", "wrong")
            outcome = url_state.choice("Outcome", outcomes, "outcome", then=forget_example, width=140, **UNLABELLED)
    if mode == "Find":
        return _from_data(view, search, label, outcome)
    text = text_box("coffee guy, or: The <e2>guy</e2> makes <e1>coffee</e1>, or any plain sentence")
    return typed_example(view.task, text or "coffee guy")


def _label_filters(task: Task) -> list[str]:
    """The first is the default. Where most pairs are unrelated, it passes over those."""
    if task.metric.negative is None:
        return [_ANY_LABEL, *task.labels]
    unrelated = sum(example.label == task.metric.negative for example in task.train)
    if 2 * unrelated > len(task.train):
        return [_ANY_RELATION, _ANY_LABEL, *task.labels]
    return [_ANY_LABEL, _ANY_RELATION, *task.labels]


def _from_data(view: View, search: str, label: str, outcome: str) -> Example | int | None:
    task, places = view.task, _matches(view, search, label, outcome)
    if (linked := linked_place(task)) and linked not in places:
        # It stays on screen whatever the filters, also when a struck term or new weights changed its outcome.
        places.insert(0, linked)
    if not places:
        notice("No example matches. To try words of your own, choose Type.")
        return None
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        place = step_through(task, places)
        about = "Change the sentence and see the prediction follow."
        st.button("Edit", on_click=edit, args=(task.places[place],), help=about)
    return task.target(place)


def _matches(view: View, search: str, label: str, outcome: str) -> list[str]:
    task = view.task
    places = task.find(search, None if label in (_ANY_LABEL, _ANY_RELATION) else label)
    if label == _ANY_RELATION:
        places = [place for place in places if task.places[place].label != task.metric.negative]
    if outcome == _ANY_OUTCOME:
        return places
    parts = view.run().explained_parts
    wanted = {place for part in parts for place in view.outcome(part).places(outcome == "right")}
    return [place for place in places if place in wanted]
