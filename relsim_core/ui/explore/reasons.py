"""Explore's account of a prediction: the neighbours, training examples or features that made it."""

from itertools import islice
from typing import NamedTuple

import numpy as np
import streamlit as st

from relsim_core.data.dataset import Example, Task
from relsim_core.models.base import Explanation
from relsim_core.models.neighbours.system import Neighbourhood, Neighbours
from relsim_core.ui import theme, url_state
from relsim_core.ui.changes import explore_link
from relsim_core.ui.charts import bar_chart, chart_downloads
from relsim_core.ui.paging import paged
from relsim_core.ui.pickable import bars, example_row, legend, pickable, scrolling, stack
from relsim_core.ui.text import caption, chip, heading_html, notice

_LISTED, _CHARTED, _HEIGHT = 25, 25, 240


def nearest_neighbours(system: Neighbours, target: Example | int) -> None:
    near = system.neighbourhood(target)
    if not len(near.order):
        notice("No training example shares any evidence with this one, so the most frequent label wins.")
        return
    if tie := _tie(system, near):
        notice(tie)
    left, right = st.columns([2, 1])
    with left, st.container(key="neighbours", gap="xsmall"):
        rows = st.container()
        listed = paged(near.order.tolist(), f"neighbours-{_subject()}", _LISTED)
        chosen = next((at for at in listed if system.train_[at].uid == url_state.get("neighbour")), listed[0])
        top = heading_html("Nearest training examples", str(system.setting_))
        key = legend(theme.CHANNEL_COLOURS[: len(near.parts)], theme.CHANNEL_TITLES)
        entries = scrolling((_neighbour_row(system, near, at, at == chosen) for at in listed), _HEIGHT)
        with rows:
            pickable(top + key + entries, "nearest", lambda picked: url_state.put(neighbour=picked))
    with right, st.container(key="shared", gap="xsmall"):
        _shared_terms(system, near, chosen)


def _subject() -> str:
    """Part of a list's key, so that it starts at its first page for each example."""
    return "-".join(url_state.get(name) for name in ("mode", "example", "typed"))


def _tie(system: Neighbours, near: Neighbourhood) -> str:
    """What a tie decided, if anything."""
    votes, k, voters = near.tally.votes[0], system.setting_.k, int(near.voted.sum())
    level = [label for label, count in zip(system.labels_, votes, strict=True) if count == votes.max()]
    said = []
    if voters > k:
        said.append(f"{voters} neighbours vote although k is {k}, as the last of them are equally near.")
    if len(level) > 1:
        winner = system.labels_[near.tally.chosen[0]]
        said.append(
            f"The vote is tied between {' and '.join(level)}. It goes to {winner}: a tie goes to the label that is "
            "more frequent in training, and then to the first in the alphabet."
        )
    return " ".join(said)


def _neighbour_row(system: Neighbours, near: Neighbourhood, position: int, selected: bool) -> str:
    example, parts = system.train_[position], near.parts[:, position]
    details = chip(str(example.label))
    if near.voted[position]:
        details += chip("votes", "right")
    details += stack(parts, theme.CHANNEL_COLOURS, theme.CHANNEL_TITLES, near.parts[:, near.order[0]].sum())
    return example_row(example, f"{details}<i>{parts.sum():.3f}</i>", example.uid, selected)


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
    ranked = dict(sorted(shares.items(), key=lambda item: -item[1]))
    other = system.train_[position]
    st.html(
        heading_html(f"Shared with {other.modifier}, {other.head}")
        + f'<div class="relsim-legend">What each of {len(shares)} features adds to the similarity</div>'
        + scrolling([bars(ranked, colours.__getitem__, ".4f")], _HEIGHT)
    )
    top = dict(islice(ranked.items(), _CHARTED))
    about = f"Added to the similarity: the first {len(top)} of {len(ranked)} features"
    chart_downloads("shared-features", lambda: bar_chart(top, about, colours.__getitem__))


def pushing_examples(task: Task, explanation: Explanation) -> None:
    pushes = explanation.contributions
    largest = float(np.abs(pushes).max()) or 1.0

    def row(position: int, colour: str) -> str:
        example, push = task.train[position], pushes[position]
        details = chip(str(example.label)) + stack([abs(push)], [colour], ["push"], largest) + f"<i>{push:+.3f}</i>"
        return example_row(example, details, example.uid)

    with st.container(key="pushes"):
        for column, side in zip(st.columns(2), _sides(explanation), strict=True):
            with column, st.container(gap="xsmall"):
                rows = st.container()
                listed = paged(side.positions, f"pushes-{side.name}-{_subject()}", _LISTED)
                html = heading_html(side.title) + scrolling((row(at, side.colour) for at in listed), _HEIGHT)
                with rows:
                    pickable(html, f"pushing-{side.name}", lambda picked: url_state.put(**explore_link(picked)))
    _account(explanation, "training examples. One can count against its own label, where look-alikes count too much")


def deciding_features(explanation: Explanation) -> None:
    names, pushes = explanation.features or (), explanation.contributions
    largest = float(np.abs(pushes).max(initial=0))
    charts = ""
    for side in _sides(explanation):
        chart = bars({names[at]: pushes[at] for at in side.positions}, side.colour, "+.2f", largest=largest)
        charts += f"<div>{heading_html(side.title)}{scrolling([chart], _HEIGHT)}</div>"
    st.html(f'<div class="relsim-columns relsim-features">{charts}</div>')
    strongest = {names[at]: float(pushes[at]) for at in np.argsort(-np.abs(pushes))[:_CHARTED]}
    about = f"For {explanation.label}, against {explanation.rival}: the strongest {len(strongest)} of {len(names)}"

    def colour(name: str) -> str:
        return theme.RIGHT if strongest[name] > 0 else theme.WRONG

    with st.container(horizontal=True, vertical_alignment="center"):
        _account(explanation, "features")
        chart_downloads("deciding-features", lambda: bar_chart(strongest, about, colour))


class _Side(NamedTuple):
    name: str
    title: str
    positions: list[int]
    """Among the contributions, the strongest first."""
    colour: str


def _sides(explanation: Explanation) -> tuple[_Side, _Side]:
    pushes = explanation.contributions
    order = np.argsort(-pushes, kind="stable")
    return (
        _Side("for", f"For {explanation.label}", order[pushes[order] > 0].tolist(), theme.RIGHT),
        _Side("against", f"Against, for {explanation.rival}", order[pushes[order] < 0][::-1].tolist(), theme.WRONG),
    )


def _account(explanation: Explanation, what: str) -> None:
    pushes = explanation.contributions
    caption(
        f"Lead over the runner-up: {explanation.score:+.3f} = {pushes[pushes > 0].sum():.3f} for "
        f"− {-pushes[pushes < 0].sum():.3f} against {explanation.bias:+.3f} bias, over all {len(pushes):,} {what}."
    )
