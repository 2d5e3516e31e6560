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
from relsim_core.ui.annotate.suggestions import NONE, OURS, Outside, best_learner, outside_suggestions, show_reading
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
class _Session:
    """One annotator at one queue."""

    workspace: Workspace
    dataset: Dataset
    task: Task
    relations: list[RelationLabel]
    annotator: str
    queue: str
    search: str = ""
    suggest: str = NONE
    outside: Outside | None = None
    learner: Learner | None = None

    def said(self) -> Judgements:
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
    session = _controls(_Session(view.workspace, dataset, task, relations, annotator_name(), ""))
    metric = view.config.metric or (task.metric if task.negative else default_metric(labels))
    learner, job, remark = best_learner(task, view.config.model, metric)
    _labelling(replace(session, learner=learner))
    if job:
        show_reading(job)
    elif remark:
        caption(remark)


def settle_desk(workspace: Workspace, dataset: Dataset, task: Task) -> None:
    heading("Settle disagreements", "Your answer here decides the label.")
    keep(workspace, dataset)
    relations = label_set(workspace, dataset, task)
    _settling(_Session(workspace, dataset, task, relations, annotator_name(), "disagreements"))


def _controls(session: _Session) -> _Session:
    outside = outside_suggestions(session.workspace, session.dataset, session.task)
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
    return replace(session, queue=queue, search=search, suggest=suggest, outside=outside.get(suggest))


@fragment
def _labelling(session: _Session) -> None:
    main, side = st.columns(_COLUMNS)
    learner = session.learner
    assert learner is not None
    with guarded():
        with learner.lock:
            said = session.said()
            learner.update(said.final, said.renamed)
            with main:
                _deal(session, said)
            curve = dict(learner.curve)
        with side:
            _progress(session, said, learner, curve)


@fragment
def _settling(session: _Session) -> None:
    with guarded():
        _deal(session, session.said())


def _deal(session: _Session, said: Judgements) -> None:
    queue, learner, examples = QUEUES[session.queue], session.learner, session.task.examples
    rows, left = upcoming(session.queue, session.task, said, session.annotator, learner, CARDS_AHEAD, session.search)
    cards = [example_card(examples[row], "settle" if queue.settles else "label") for row in rows]
    for card, row in zip(cards, rows, strict=True):
        uid, source_label = card["key"], examples[row].label
        if session.queue == "disagreements":
            card["votes"] = [f"{name}: {label}" for name, label in said.disputed[uid].items()]
        if session.suggest == NONE:
            continue
        card["label"] = said.final.get(uid) or said.renamed.get(source_label or "", source_label)
        if session.outside and (label := session.outside.labels.get(uid)):
            card["suggestion"], card["from"] = said.renamed.get(label, label), session.outside.title
        elif learner and learner.ready:
            (card["suggestion"],) = learner.suggestions(np.array([row]))
    desk(
        session.workspace,
        cards,
        session.relations,
        dataset=session.dataset.id,
        task=session.task.name,
        annotator=session.annotator,
        deal=(session.queue, session.search, session.suggest),
        left=left,
        empty="No example in this queue has that text." if session.search else queue.empty,
        suggest=session.suggest != NONE,
    )


def _progress(session: _Session, said: Judgements, learner: Learner, curve: dict[int, float]) -> None:
    mine = sum(not visit.skipped for visit in said.seen[session.annotator].values())
    figure("Labelled by you", f"{mine:,}", f"{len(said.final):,} in all" if len(said.seen) > 1 else "")
    if not curve:
        caption("Suggestions and the learning curve start once two different labels are in use.")
        return
    given = max(curve)
    method = "original test labels" if session.task.test else "leave-one-out"
    title = learner.metric.title
    figure(
        f"{title} of RelSim's suggestions", f"{curve[given]:.1f}", f"{method}; trained with yours" if given else method
    )
    if len(curve) > 1:
        chart = {
            "height": 170,
            "mark": {"type": "line", "color": theme.RIGHT, "tooltip": True},
            "encoding": {
                "x": {"field": "labels", "type": "quantitative", "title": "Labels given", "axis": {"tickMinStep": 1}},
                "y": {
                    "field": "score",
                    "type": "quantitative",
                    "title": title,
                    "scale": {"zero": False},
                    "axis": {"format": ".3~g"},
                },
            },
        }
        st.vega_lite_chart({"labels": list(curve), "score": np.round(list(curve.values()), 1)}, chart)
    if not session.task.test and session.queue == "uncertain":
        caption("This queue picks hard examples, so the model does better on the rest than the curve shows.")
