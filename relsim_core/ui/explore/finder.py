"""Explore's top: find an example of the data, or type one."""

from collections.abc import Iterator
from itertools import islice

import streamlit as st

from relsim_core.data.dataset import Example, Task
from relsim_core.data.markup import tagged
from relsim_core.data.typed import parse_typed, word_spans
from relsim_core.errors import RelSimError
from relsim_core.ui import url_state
from relsim_core.ui.text import notice, title
from relsim_core.ui.url_state import UNLABELLED
from relsim_core.ui.view import View

_PARTS = ("test", "train", "unlabelled")
_ANY_LABEL, _ANY_OUTCOME = "any label", "any outcome"
_LISTED = 200
_MAX_TYPED = 2000


def find_example(view: View) -> Example | int | None:
    """A training example is given by its position, so that it is explained without its own label."""
    with st.container(horizontal=True, vertical_alignment="center"):
        title("Explore", view.task.name)
        mode = url_state.switch("Mode", ("Find", "Type"), "mode", _forget_neighbour)
        if mode == "Find":
            search = url_state.text(
                "Search", "search", _forget, placeholder="Search text or id", width=190, **UNLABELLED
            )
            label = url_state.choice(
                "Label", [_ANY_LABEL, *view.task.labels], "label", then=_forget, width=170, **UNLABELLED
            )
            outcomes = (_ANY_OUTCOME, "right", "wrong")
            outcome = url_state.choice("Outcome", outcomes, "outcome", then=_forget, width=140, **UNLABELLED)
    return _from_data(view, search, label, outcome) if mode == "Find" else _typed()


def _from_data(view: View, search: str, label: str, outcome: str) -> Example | int | None:
    task = view.task
    matches = list(_matches(view, search.strip().casefold(), label, outcome))
    if not matches:
        notice("No example matches. To try words of your own, choose Type.")
        return None
    part, _, number = url_state.get("example").partition("-")
    wanted = (part, int(number)) if number.isdecimal() else None
    if wanted and wanted not in matches and part in _PARTS and wanted[1] < len(getattr(task, part)):
        # It stays on screen though a struck term or new weights changed its outcome.
        matches.insert(0, wanted)
    place = matches.index(wanted) if wanted and wanted in matches else 0
    start = max(0, place - _LISTED // 2)
    names = {f"{part}-{row}": _name(task, part, row) for part, row in islice(matches, start, start + _LISTED)}
    part, row = matches[place]
    example = getattr(task, part)[row]

    def step(by: int) -> None:
        url_state.put(example="{}-{}".format(*matches[(place + by) % len(matches)]))
        _forget_neighbour()

    def edit() -> None:
        typed = tagged(example) if example.has_sentence else f"{example.modifier}, {example.head}"
        url_state.put(mode="Type", typed=typed)

    url_state.put(example=f"{part}-{row}")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        url_state.choice(
            "Example", list(names), "example", "", format_func=names.get, then=_forget_neighbour, **UNLABELLED
        )
        st.text(f"{place + 1:,} of {len(matches):,}")
        st.button("Previous", on_click=step, args=(-1,))
        st.button("Next", on_click=step, args=(1,))
        st.button("Edit", on_click=edit, help="Change the sentence and see the prediction follow.")
    return row if part == "train" else example


def _matches(view: View, search: str, label: str, outcome: str) -> Iterator[tuple[str, int]]:
    for part in _PARTS:
        examples = getattr(view.task, part)
        if not examples or (part == "unlabelled" and outcome != _ANY_OUTCOME):
            continue
        correct = None if outcome == _ANY_OUTCOME else view.outcome(part).correct.tolist()
        for row, example in enumerate(examples):
            if (
                (not search or search in example.text.casefold() or search == example.id.casefold())
                and label in (_ANY_LABEL, example.label)
                and (correct is None or correct[row] == (outcome == "right"))
            ):
                yield part, row


def _name(task: Task, part: str, row: int) -> str:
    example = getattr(task, part)[row]
    return f"{part} {example.id} · {example.modifier}, {example.head} · {example.text[:70]}"


def _typed() -> Example:
    hint = "coffee guy, or: The <e2>guy</e2> makes <e1>coffee</e1>, or any plain sentence"
    text = url_state.text(
        "Two nouns or a sentence", "typed", _forget_neighbour, placeholder=hint, max_chars=_MAX_TYPED, **UNLABELLED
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


def _forget() -> None:
    url_state.put(example=None)
    _forget_neighbour()


def _forget_neighbour() -> None:
    url_state.put(neighbour=None, term=None)
