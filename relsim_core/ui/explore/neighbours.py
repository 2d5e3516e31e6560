"""The neighbours that voted, each similarity split into its channels, and the terms behind one of them."""

from itertools import islice

import streamlit as st

from relsim_core.data.dataset import Example, Task
from relsim_core.models.neighbours.system import Neighbourhood, Neighbours
from relsim_core.ui import theme, url_state
from relsim_core.ui.charts import bar_chart, chart_downloads
from relsim_core.ui.explore.listing import CHARTED, HEIGHT, page_of
from relsim_core.ui.explore.verdict import label_text
from relsim_core.ui.pickable import bars, example_row, legend, pickable, scrolling, stack
from relsim_core.ui.text import chip, heading_html, notice


def show_neighbours(task: Task, system: Neighbours, target: Example | int) -> None:
    near = system.neighbourhood(target)
    if not len(near.order):
        notice("No training example shares any evidence with this one, so the most frequent label wins.")
        return
    if tie := _tie(system, near):
        notice(tie)
    left, right = st.columns([2, 1])
    with left, st.container(key="neighbours", gap="xsmall"):
        above_pages = st.container()
        listed = page_of(near.order.tolist(), "neighbours")
        chosen = next((at for at in listed if task.train[at].uid == url_state.get("neighbour")), listed[0])
        top = heading_html("Nearest training examples", str(system.setting_))
        key = legend(theme.CHANNEL_COLOURS[: len(near.parts)], theme.CHANNEL_TITLES)
        rows = scrolling((neighbour_row(task, near, at, at == chosen) for at in listed), HEIGHT)
        with above_pages:
            pickable(top + key + rows, "nearest", lambda picked: url_state.put(neighbour=picked))
    with right, st.container(key="shared", gap="xsmall"):
        _shared_terms(system, near, chosen)


def neighbour_row(task: Task, near: Neighbourhood, position: int, selected: bool = False) -> str:
    example, parts = task.train[position], near.parts[:, position]
    details = chip(label_text(task, example.label))
    if near.voted[position]:
        details += chip("votes", "right", "It is among the k nearest, whose labels decide")
    details += stack(parts, theme.CHANNEL_COLOURS, theme.CHANNEL_TITLES, near.parts[:, near.order[0]].sum())
    return example_row(example, f"{details}<i>{parts.sum():.3f}</i>", example.uid, selected)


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
        + scrolling([bars(ranked, colours.__getitem__, ".4f")], HEIGHT)
    )
    top = dict(islice(ranked.items(), CHARTED))
    about = f"Added to the similarity: the first {len(top)} of {len(ranked)} features"
    chart_downloads("shared-features", lambda: bar_chart(top, about, colours.__getitem__))
