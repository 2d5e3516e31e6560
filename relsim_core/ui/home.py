"""The Home page: one example with its evidence and neighbours, a box to try a sentence, and three ways on."""

import streamlit as st

from relsim_core.data.dataset import Example, Task
from relsim_core.data.releases import RELEASES
from relsim_core.models.base import Ability
from relsim_core.ui import url_state
from relsim_core.ui.changes import explore_link
from relsim_core.ui.explore.reasons import leading_examples
from relsim_core.ui.explore.terms import leading_terms
from relsim_core.ui.explore.typed import text_box, typed_example
from relsim_core.ui.explore.verdict import explained, is_yes_or_no
from relsim_core.ui.fetch import fetch_button
from relsim_core.ui.frame import go_to, link_to
from relsim_core.ui.guard import guarded
from relsim_core.ui.pickable import pickable
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.stepper import forget_details, linked_place
from relsim_core.ui.text import caption, heading, show_sentence, title
from relsim_core.ui.view import View

_TERMS, _NEIGHBOURS = 5, 3


def draw(view: View) -> None:
    title("RelSim", "finds the relation between two nouns, and shows why")
    showcase = st.container(key="showcase", gap="xsmall")
    _ways_on(view)  # First, as the example may have to wait for a fit.
    with showcase, guarded():
        _showcase(view)


def _showcase(view: View) -> None:
    task = view.task
    if not task.places:
        link_to("Mark", "This data has no pair of mentions yet. Mark some")
        return
    place = linked_place(task) or next(iter(_worth_showing(task)))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        typed = text_box(_hint(task))
        st.button("Another example", on_click=_step, args=(task, place))
        if st.button("Open in Explore"):
            go_to("Explore", **({"mode": "Type"} if typed else explore_link(task.places[place].uid)))
    with st.container(key="arguments"):  # Also when it is empty, so that the example keeps its place.
        target = typed_example(task, typed) if typed else task.target(place)
    with st.container(key="example", border=True, gap="xsmall"):
        _example(view, target)


def _hint(task: Task) -> str:
    if is_yes_or_no(task):
        return f"Try a sentence of your own: is it a case of {task.name}?"
    return "Try a sentence of your own, or two nouns"


def _example(view: View, target: Example | int) -> None:
    example = target if isinstance(target, Example) else view.task.train[target]
    show_sentence(example)
    verdict = st.container(key="verdict")
    rests_on_terms = view.config.can(Ability.TUNE_LIVE)
    if rests_on_terms:
        leading_terms(view, example, _TERMS)
    with verdict:
        explanation = explained(view, target)
    count = _NEIGHBOURS if rests_on_terms else _NEIGHBOURS + _TERMS
    if explanation and (picked := pickable(leading_examples(view, target, explanation, count), "leading")):
        go_to("Explore", **explore_link(picked))


def _worth_showing(task: Task) -> list[str]:
    """The examples in which some relation holds, whether or not the system gets them right."""
    related = [place for place, x in task.places.items() if x.label not in (None, task.metric.negative)]
    return related or list(task.places)


def _step(task: Task, shown: str) -> None:
    places = _worth_showing(task)
    following = places[(places.index(shown) + 1) % len(places)] if shown in places else places[0]
    url_state.put(example=task.places[following].uid, typed=None, mode=None)
    forget_details()


def _ways_on(view: View) -> None:
    with st.container(key="ways"):
        benchmark, labelled, raw = st.columns(3, border=True)
    with benchmark:
        heading("📚 Explore a benchmark")
        caption("Public data, with the published scores to compare.")
        for name in RELEASES:
            if fetch_button(name, view.workspace):
                select_data(name)
                go_to("Explore")
    with labelled:
        heading("📂 Bring labelled data")
        caption("CSV, Excel, JSON, brat and more. Get a score, see where the system goes wrong, and fix labels.")
        if st.button("Import a file"):
            go_to("Data", **{"data-tab": None})
    with raw:
        heading("📝 Start from raw text")
        caption("From documents to a table of facts.")
        if st.button("Mark mentions and relations"):
            go_to("Mark", step="New project")
        if st.button("Extract with a model"):
            go_to("Extract")
