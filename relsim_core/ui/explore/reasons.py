"""The account of a prediction: the neighbours, training examples or features that made it."""

from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple, cast

import numpy as np
import streamlit as st

from relsim_core.data.dataset import Example, Task
from relsim_core.models.base import HELD_OUT, Ability, Explanation
from relsim_core.models.neighbours.system import Neighbours
from relsim_core.ui import theme, url_state
from relsim_core.ui.changes import explore_link
from relsim_core.ui.charts import bar_chart, chart_downloads
from relsim_core.ui.explore.listing import CHARTED, HEIGHT, page_of
from relsim_core.ui.explore.neighbours import neighbour_row, show_neighbours
from relsim_core.ui.explore.verdict import label_text
from relsim_core.ui.pickable import bars, example_row, pickable, scrolling, stack
from relsim_core.ui.text import caption, chip, heading_html
from relsim_core.ui.view import View

_NEAREST = "Nearest training examples"


class _Ranking(NamedTuple):
    title: str
    values: Mapping[int, float]
    """By position among the training examples or the features, the strongest first."""
    colour: str
    largest: float
    """The value of a full bar."""


def show_reasons(view: View, target: Example | int, explanation: Explanation) -> None:
    system = view.run().system
    if system.can(Ability.TUNE_LIVE):
        show_neighbours(view.task, cast(Neighbours, system), target)
    elif explanation.features is None:
        towards, against = _sides(view.task, explanation)
        left, right = st.container(key="pushes").columns(2)
        with left:
            _list_examples(view.task, towards, "for")
        with right:
            _list_examples(view.task, against, "against")
        _account(explanation, "training examples. One can count against its label, where look-alikes count too much")
    elif system.can(Ability.EMBED):
        left, right = st.columns([2, 3])
        with left:
            _list_examples(view.task, _nearest(view, target), "nearest")
        with right:
            _deciding_features(view.task, explanation)
    else:
        _deciding_features(view.task, explanation)


def leading_examples(view: View, target: Example | int, explanation: Explanation, count: int) -> str:
    """HTML for the first few of the training examples that `show_reasons` lists."""
    system, task = view.run().system, view.task
    if system.can(Ability.TUNE_LIVE):
        near = cast(Neighbours, system).neighbourhood(target)
        return heading_html(_NEAREST) + "".join(neighbour_row(task, near, position) for position in near.order[:count])
    if explanation.features is None:
        ranking = _sides(task, explanation)[0]._replace(title="The training examples that counted most")
    elif system.can(Ability.EMBED):
        ranking = _nearest(view, target)
    else:
        return ""
    return heading_html(ranking.title) + "".join(_row(task, ranking, at) for at in islice(ranking.values, count))


def _sides(task: Task, explanation: Explanation) -> tuple[_Ranking, _Ranking]:
    """What pushed towards the label, and what towards its rival."""
    pushes = explanation.contributions
    order, largest = np.argsort(-np.abs(pushes), kind="stable"), float(np.abs(pushes).max(initial=0))
    ranked = dict(zip(order.tolist(), pushes[order].tolist(), strict=True))
    towards = {position: push for position, push in ranked.items() if push > 0}
    against = {position: push for position, push in ranked.items() if push < 0}
    return (
        _Ranking(f"For {label_text(task, explanation.label)}", towards, theme.RIGHT, largest),
        _Ranking(f"Against, for {label_text(task, explanation.rival)}", against, theme.WRONG, largest),
    )


def _nearest(view: View, target: Example | int) -> _Ranking:
    system = view.run().system
    if isinstance(target, Example):
        nearest, row = system.nearest([target]), 0
    else:
        key = ("nearest, held out", view.task.name, view.config_for(view.task))
        nearest, row = view.derived(key, partial(system.nearest, HELD_OUT)), target
    found = zip(nearest.positions[row].tolist(), nearest.similarities[row].tolist(), strict=True)
    return _Ranking(_NEAREST, {position: value for position, value in found if value > 0}, theme.NEUTRAL, 1)


def _row(task: Task, ranking: _Ranking, position: int) -> str:
    example, value = task.train[position], ranking.values[position]
    bar = stack([abs(value)], [ranking.colour], [ranking.title], ranking.largest)
    return example_row(example, f"{chip(label_text(task, example.label))}{bar}<i>{value:.3f}</i>", example.uid)


def _list_examples(task: Task, ranking: _Ranking, key: str) -> None:
    """A click opens one."""
    with st.container(gap="xsmall"):
        above_pages = st.container()
        rows = [_row(task, ranking, position) for position in page_of(list(ranking.values), key)]
    with above_pages:
        html = heading_html(ranking.title) + scrolling(rows, HEIGHT)
        pickable(html, f"examples-{key}", lambda picked: url_state.put(**explore_link(picked)))


def _deciding_features(task: Task, explanation: Explanation) -> None:
    names, pushes = explanation.features or (), explanation.contributions
    charts = ""
    for side in _sides(task, explanation):
        values = {names[position]: push for position, push in side.values.items()}
        chart = bars(values, side.colour, "+.2f", largest=side.largest)
        charts += f"<div>{heading_html(side.title)}{scrolling([chart], HEIGHT)}</div>"
    st.html(f'<div class="relsim-columns relsim-features">{charts}</div>')
    strongest = {names[position]: float(pushes[position]) for position in np.argsort(-np.abs(pushes))[:CHARTED]}
    about = f"For {explanation.label}, against {explanation.rival}: the strongest {len(strongest)} of {len(names)}"

    def colour(name: str) -> str:
        return theme.RIGHT if strongest[name] > 0 else theme.WRONG

    with st.container(horizontal=True, vertical_alignment="center"):
        _account(explanation, "features")
        chart_downloads("deciding-features", lambda: bar_chart(strongest, about, colour))


def _account(explanation: Explanation, what: str) -> None:
    pushes = explanation.contributions
    caption(
        f"Lead over the runner-up: {explanation.score:+.3f} = {pushes[pushes > 0].sum():.3f} for "
        f"− {abs(pushes[pushes < 0].sum()):.3f} against {explanation.bias:+.3f} bias, over all {len(pushes):,} {what}."
    )
