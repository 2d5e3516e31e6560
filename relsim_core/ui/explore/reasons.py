"""Explore's account of a prediction: the neighbours, training examples or features that made it."""

import numpy as np
import streamlit as st

from relsim_core.data.dataset import Example, Task
from relsim_core.models.base import Explanation
from relsim_core.models.neighbours.system import Neighbourhood, Neighbours
from relsim_core.ui import theme, url_state
from relsim_core.ui.changes import explore_link
from relsim_core.ui.pickable import bars, example_row, legend, pickable, scrolling, stack
from relsim_core.ui.text import caption, chip, heading_html, notice

_LISTED, _TERMS, _HEIGHT = 25, 40, 262


def nearest_neighbours(system: Neighbours, target: Example | int) -> None:
    near = system.neighbourhood(target)
    if not len(near.order):
        notice("No training example shares any evidence with this one, so the most frequent label wins.")
        return
    listed = near.order[:_LISTED].tolist()
    chosen = next((position for position in listed if str(position) == url_state.get("neighbour")), listed[0])
    similarities = near.similarities
    rows = (
        example_row(
            system.train_[position],
            chip(str(system.train_[position].label))
            + chip("votes", "right") * bool(near.voted[position])
            + stack(near.parts[:, position], theme.CHANNEL_COLOURS, theme.CHANNEL_TITLES, similarities[listed[0]])
            + f"<i>{similarities[position]:.3f}</i>",
            str(position),
            position == chosen,
        )
        for position in listed
    )
    left, right = st.columns([2, 1])
    with left, st.container(key="neighbours"):
        top = heading_html("Nearest training examples", str(system.setting_))
        key = legend(theme.CHANNEL_COLOURS[: len(near.parts)], theme.CHANNEL_TITLES)
        pickable(top + key + scrolling(rows, _HEIGHT), "nearest", lambda picked: url_state.put(neighbour=picked))
    with right, st.container(key="shared"):
        _shared_terms(system, near, chosen)


def _shared_terms(system: Neighbours, near: Neighbourhood, position: int) -> None:
    shares, colours = {}, {}
    for terms, title, colour in zip(
        system.shared_terms(near, position), theme.CHANNEL_TITLES, theme.CHANNEL_COLOURS, strict=False
    ):
        for term, share in terms.items():
            name = term if title == "paraphrases" else f"{term} ({title[:-1]})"
            shares[name], colours[name] = share, colour
    if system.setting_.context:
        shares["the sentence"], colours["the sentence"] = near.parts[-1, position], theme.CHANNEL_COLOURS[-1]
    top = dict(sorted(shares.items(), key=lambda item: -item[1])[:_TERMS])
    other = system.train_[position]
    st.html(
        heading_html(f"Shared with {other.modifier}, {other.head}")
        + f'<div class="relsim-legend">What each of {len(shares)} features adds to the similarity</div>'
        + scrolling([bars(top, colours.__getitem__, ".4f")], _HEIGHT)
    )


def pushing_examples(task: Task, explanation: Explanation) -> None:
    pushes = explanation.contributions
    largest = float(np.abs(pushes).max()) or 1.0
    html = ""
    for title, positions, colour in _sides(explanation):
        rows = (
            example_row(
                task.train[position],
                chip(str(task.train[position].label))
                + stack([abs(pushes[position])], [colour], ["push"], largest)
                + f"<i>{pushes[position]:+.3f}</i>",
                f"train-{position}",
            )
            for position in positions
        )
        html += f"<div>{heading_html(title)}{scrolling(rows, _HEIGHT)}</div>"
    with st.container(key="pushes"):
        pickable(
            f'<div class="relsim-columns">{html}</div>', "pushing", lambda picked: url_state.put(**explore_link(picked))
        )
    _account(explanation, "training examples. One can count against its own label, where look-alikes count too much")


def deciding_features(explanation: Explanation) -> None:
    names, pushes = explanation.features or (), explanation.contributions
    largest = float(np.abs(pushes).max(initial=0))
    charts = (
        f"<div>{heading_html(title)}"
        + scrolling([bars({names[i]: pushes[i] for i in positions}, colour, "+.2f", largest=largest)], _HEIGHT)
        + "</div>"
        for title, positions, colour in _sides(explanation)
    )
    st.html(f'<div class="relsim-columns relsim-features">{"".join(charts)}</div>')
    _account(explanation, "features")


def _sides(explanation: Explanation) -> list[tuple[str, list[int], str]]:
    pushes = explanation.contributions
    order = np.argsort(-pushes, kind="stable")
    return [
        (f"For {explanation.label}", order[pushes[order] > 0][:_LISTED].tolist(), theme.RIGHT),
        (f"Against, for {explanation.rival}", order[pushes[order] < 0][::-1][:_LISTED].tolist(), theme.WRONG),
    ]


def _account(explanation: Explanation, what: str) -> None:
    pushes = explanation.contributions
    caption(
        f"Lead over the runner-up: {explanation.score:+.3f} = {pushes[pushes > 0].sum():.3f} for "
        f"− {-pushes[pushes < 0].sum():.3f} against {explanation.bias:+.3f} bias, over all {len(pushes):,} {what}."
    )
