"""The Label tab: the choice of queue, the desk and the learning curve."""

from dataclasses import dataclass, replace

import numpy as np
import streamlit as st

from relsim_core.annotation.label_set import RelationLabel, label_set
from relsim_core.annotation.learner import Learner
from relsim_core.annotation.queues import QUEUES, upcoming
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.metric import default_metric
from relsim_core.ui import theme, url_state
from relsim_core.ui.annotate.desk import CARDS_AHEAD, desk, example_card
from relsim_core.ui.annotate.setup import labels_form
from relsim_core.ui.annotate.suggestions import NONE, OURS, Suggestions, best_learner, outside_suggestions, show_reading
from relsim_core.ui.frame import link_to
from relsim_core.ui.guard import fragment, guarded
from relsim_core.ui.tab_settings import annotator_name
from relsim_core.ui.text import caption, figure, heading
from relsim_core.ui.view import View
from relsim_core.workspace.judgements import DEFAULT_ANNOTATOR, Judgements, judgements
from relsim_core.workspace.library import keep
from relsim_core.workspace.store import Workspace

_COLUMNS = (3.3, 1)


@dataclass(frozen=True)
class _Seat:
    """One annotator at one queue."""

    workspace: Workspace
    dataset: Dataset
    task: Task
    relations: list[RelationLabel]
    annotator: str
    queue: str
    search: str = ""
    suggest: str = NONE
    outside: Suggestions | None = None

    def judgements(self) -> Judgements:
        return judgements(self.workspace, self.dataset, self.task)


def label_tab(view: View, dataset: Dataset, task: Task) -> None:
    if not task.examples:
        link_to("Mark", "There is no pair to label yet. Mark some first")
        return
    relations = label_set(view.workspace, dataset, task)
    labels = [label for relation in relations for label in relation.labels]
    if len(labels) < 2:
        caption("Say which labels to choose from, and labelling can start.")
        labels_form(view.workspace, dataset, task)
        return
    keep(view.workspace, dataset)
    seat = _controls(_Seat(view.workspace, dataset, task, relations, annotator_name(), ""))
    metric = view.config.metric or (task.metric if task.negative else default_metric(labels))
    learner, job, remark = best_learner(task, view.config.model, metric)
    _labelling(seat, learner)
    if job:
        show_reading(job)
    elif remark:
        caption(remark)


def settle_desk(workspace: Workspace, dataset: Dataset, task: Task) -> None:
    heading("Settle disagreements", "Your answer here decides the label.")
    keep(workspace, dataset)
    relations = label_set(workspace, dataset, task)
    _settling(_Seat(workspace, dataset, task, relations, annotator_name(), "disagreements"))


def _controls(seat: _Seat) -> _Seat:
    outside = outside_suggestions(seat.workspace, seat.dataset, seat.task)
    sources = {name: each.title for name, each in outside.items()} | {OURS: "RelSim's model", NONE: "None"}
    who, which, find, whose = st.columns([1, 1.3, 1.2, 1.2], vertical_alignment="bottom")
    with who:
        url_state.text("Annotator", "annotator", placeholder=DEFAULT_ANNOTATOR, max_chars=60)
    with which:
        queue = url_state.choice("Queue", list(QUEUES), "queue", format_func=lambda name: QUEUES[name].title)
    with find:
        search = url_state.text("Only sentences with", "containing", placeholder="any text")
    with whose:
        about = (
            "With none, the desk shows neither a model's label nor the present one, for unbiased labelling. "
            "Predictions that you add on the Errors page are offered here too."
        )
        suggest = url_state.choice("Suggestions", list(sources), "suggest", format_func=sources.get, help=about)
    return replace(seat, queue=queue, search=search, suggest=suggest, outside=outside.get(suggest))


@fragment
def _labelling(seat: _Seat, learner: Learner) -> None:
    main, side = st.columns(_COLUMNS)
    with guarded():
        with learner.lock:
            said = seat.judgements()
            learner.update(said.final, said.renamed)
            with main:
                _deal(seat, said, learner)
            curve = dict(learner.curve)
        with side:
            _progress(seat, said, learner, curve)


@fragment
def _settling(seat: _Seat) -> None:
    with guarded():
        _deal(seat, seat.judgements())


def _deal(seat: _Seat, said: Judgements, learner: Learner | None = None) -> None:
    queue, examples = QUEUES[seat.queue], seat.task.examples
    rows, left = upcoming(seat.queue, seat.task, said, seat.annotator, learner, CARDS_AHEAD, seat.search)
    cards = [example_card(examples[row], "settle" if queue.settles else "label") for row in rows]
    for card, row in zip(cards, rows, strict=True):
        uid, source_label = card["key"], examples[row].label
        if seat.queue == "disagreements":
            card["votes"] = [f"{name}: {label}" for name, label in said.disputed[uid].items()]
        if seat.suggest == NONE:
            continue
        card["label"] = said.final.get(uid) or said.renamed.get(source_label or "", source_label)
        if seat.outside and (label := seat.outside.labels.get(uid)):
            card["suggestion"], card["from"] = said.renamed.get(label, label), seat.outside.title
        elif learner and learner.ready:
            (card["suggestion"],) = learner.suggestions(np.array([row]))
    desk(
        seat.workspace,
        cards,
        seat.relations,
        dataset=seat.dataset.id,
        task=seat.task.name,
        annotator=seat.annotator,
        deal=(seat.queue, seat.search, seat.suggest),
        left=left,
        empty="No example in this queue has that text." if seat.search else queue.empty,
        suggest=seat.suggest != NONE,
    )


def _progress(seat: _Seat, said: Judgements, learner: Learner, curve: dict[int, float]) -> None:
    mine = sum(not visit.skipped for visit in said.seen[seat.annotator].values())
    figure("Labelled by you", f"{mine:,}", f"{len(said.final):,} in all" if len(said.seen) > 1 else "")
    if not curve:
        caption("Suggestions and the learning curve start once two different labels are in use.")
        return
    given = max(curve)
    method = "original test labels" if seat.task.test else "leave-one-out"
    title = learner.metric.title
    figure(
        f"{title} of RelSim's suggestions", f"{curve[given]:.1f}", f"{method}; trained with yours" if given else method
    )
    if len(curve) > 1:
        _learning_curve(curve, title)
    if not seat.task.test and seat.queue == "uncertain":
        caption("This queue picks hard examples, so the model does better on the rest than the curve shows.")


def _learning_curve(curve: dict[int, float], title: str) -> None:
    x = {"field": "labels", "type": "quantitative", "title": "Labels given", "axis": {"tickMinStep": 1}}
    y = {"field": "score", "type": "quantitative", "title": title, "scale": {"zero": False}, "axis": {"format": ".3~g"}}
    mark = {"type": "line", "color": theme.RIGHT, "tooltip": True}
    points = {"labels": list(curve), "score": np.round(list(curve.values()), 1)}
    st.vega_lite_chart(points, {"height": 170, "mark": mark, "encoding": {"x": x, "y": y}})
