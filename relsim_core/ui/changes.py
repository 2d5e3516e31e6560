"""The examples that one run gets right and another wrong."""

from collections.abc import Callable

import numpy as np
import streamlit as st

from relsim_core.evaluation.runs import Outcome
from relsim_core.ui.frame import go_to
from relsim_core.ui.paging import paged
from relsim_core.ui.pickable import example_row, pickable, scrolling
from relsim_core.ui.text import chip, heading

_PAGE = 30


def fixed_and_broken(
    before: Outcome, after: Outcome, height: int = 300, prepare_explore: Callable[[], None] | None = None
) -> None:
    """Two lists side by side. A click opens the example in Explore, after `prepare_explore` has set it to `after`."""
    lists = (
        ("Fixed", after.correct & ~before.correct, "was", before),
        ("Broken", before.correct & ~after.correct, "now", after),
    )
    with st.container(key="changes"):
        columns = st.columns(2)
    for column, (title, members, tense, mistaken) in zip(columns, lists, strict=True):
        rows = np.flatnonzero(members).tolist()
        with column:
            heading(f"{title}: {len(rows):,}")
            entries = [
                example_row(
                    after.examples[row],
                    chip(after.gold[row], "right") + chip(f"{tense} {answer_of(mistaken, row)}", "wrong"),
                    after.place(row),
                )
                for row in paged(rows, f"{title}-{len(rows)}", _PAGE)
            ]
            picked = pickable(scrolling(entries, height), title.lower())
        if picked:
            if prepare_explore:
                prepare_explore()
            go_to("Explore", **explore_link(picked))


def answer_of(outcome: Outcome, row: int) -> str:
    return outcome.predicted[row] or "nothing"


def wrong_answer(outcome: Outcome, row: int) -> str:
    """A chip, with the confidence if it is known."""
    confidence = outcome.predictions.confidence[row]
    sureness = "" if np.isnan(confidence) else f", {confidence:.0%}"
    return chip(f"predicted {answer_of(outcome, row)}{sureness}", "wrong")


def explore_link(example: str) -> dict[str, str | None]:
    """The changes to the URL that make Explore show this example, such as `test-12`."""
    return {"example": example, **dict.fromkeys(("mode", "search", "label", "outcome", "neighbour", "term"))}
