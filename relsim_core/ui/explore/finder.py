"""Explore's top: find an example of the data, or type one."""

import streamlit as st

from relsim_core.data.dataset import Example
from relsim_core.data.markup import tagged
from relsim_core.data.typed import parse_typed, word_spans
from relsim_core.errors import RelSimError
from relsim_core.ui import url_state
from relsim_core.ui.stepper import forget_details, forget_example, step_through
from relsim_core.ui.text import notice, title
from relsim_core.ui.url_state import UNLABELLED
from relsim_core.ui.view import View

_ANY_LABEL, _ANY_OUTCOME = "any label", "any outcome"
_MAX_TYPED = 2000


def find_example(view: View) -> Example | int | None:
    """A training example is given by its position, so that it is explained without its own label."""
    with st.container(horizontal=True, vertical_alignment="center"):
        title("Explore", view.task.name)
        mode = url_state.switch("Mode", ("Find", "Type"), "mode", forget_details)
        if mode == "Find":
            search = url_state.text(
                "Search", "search", forget_example, placeholder="Search text or id", width=190, **UNLABELLED
            )
            label = url_state.choice(
                "Label", [_ANY_LABEL, *view.task.labels], "label", then=forget_example, width=170, **UNLABELLED
            )
            outcomes = (_ANY_OUTCOME, "right", "wrong")
            outcome = url_state.choice("Outcome", outcomes, "outcome", then=forget_example, width=140, **UNLABELLED)
    return _from_data(view, search, label, outcome) if mode == "Find" else _typed()


def _from_data(view: View, search: str, label: str, outcome: str) -> Example | int | None:
    task, places = view.task, _matches(view, search, label, outcome)
    if not places:
        notice("No example matches. To try words of your own, choose Type.")
        return None
    if (wanted := url_state.get("example")) in task.places and wanted not in places:
        # It stays on screen though a struck term or new weights changed its outcome.
        places.insert(0, wanted)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        place = step_through(task, places)
        example = task.places[place]
        typed = tagged(example) if example.has_sentence else f"{example.modifier}, {example.head}"
        about = "Change the sentence and see the prediction follow."
        st.button("Edit", on_click=lambda: url_state.put(mode="Type", typed=typed), help=about)
    return task.target(place)


def _matches(view: View, search: str, label: str, outcome: str) -> list[str]:
    task = view.task
    places = task.find(search, None if label == _ANY_LABEL else label)
    if outcome == _ANY_OUTCOME:
        return places
    parts = ("test", "train") if task.test else ("train",)
    wanted = {place for part in parts for place in view.outcome(part).places(outcome == "right")}
    return [place for place in places if place in wanted]


def _typed() -> Example:
    hint = "coffee guy, or: The <e2>guy</e2> makes <e1>coffee</e1>, or any plain sentence"
    text = url_state.text(
        "Two nouns or a sentence", "typed", forget_details, placeholder=hint, max_chars=_MAX_TYPED, **UNLABELLED
    )
    text = text.strip()[:_MAX_TYPED] or "coffee guy"
    if example := parse_typed(text):
        return example
    spans = word_spans(text)
    with st.container(horizontal=True):
        modifier, head = (
            st.selectbox(role, spans, index, lambda span: text[slice(*span)], key=f"{role}-{text}", help=about)
            for role, index, about in (
                ("Modifier", min(1, len(spans) - 2), "The relation's first argument."),
                ("Head", len(spans) - 1, "The relation's second argument."),
            )
        )
    if modifier == head:
        raise RelSimError("Choose two different words.")
    return Example("", text, modifier, head)
