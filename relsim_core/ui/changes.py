"""The examples that one run gets right and another wrong."""

import numpy as np
import streamlit as st

from relsim_core.evaluation.runs import Outcome
from relsim_core.ui.frame import go_to
from relsim_core.ui.pickable import example_row, pickable, scrolling
from relsim_core.ui.text import chip, heading_html

_SHOWN = 30


def fixed_and_broken(before: Outcome, after: Outcome, height: int = 300) -> None:
    """Two lists side by side. A click opens the example in Explore."""
    lists = (("Fixed", after.correct & ~before.correct, before), ("Broken", before.correct & ~after.correct, after))
    html = ""
    for title, members, mistaken in lists:
        rows = np.flatnonzero(members).tolist()
        entries = (
            example_row(
                after.examples[row],
                chip(after.gold[row], "right")
                + chip(f"{'was' if title == 'Fixed' else 'now'} {mistaken.predicted[row]}", "wrong"),
                f"{after.part}-{row}",
            )
            for row in rows[:_SHOWN]
        )
        more = f"the first {_SHOWN} shown" * (len(rows) > _SHOWN)
        html += f"<div>{heading_html(f'{title}: {len(rows):,}', more)}{scrolling(entries, height)}</div>"
    with st.container(key="changes"):
        picked = pickable(f'<div class="relsim-columns">{html}</div>', "changed")
    if picked:
        go_to("Explore", **explore_link(picked))


def explore_link(example: str) -> dict[str, str | None]:
    """The changes to the URL that make Explore show this example, such as `test-12`."""
    return {"example": example, **dict.fromkeys(("mode", "search", "label", "outcome", "neighbour", "term"))}
