"""The Label tab: the choice of queue, the desk and the learning curve."""

from dataclasses import dataclass, replace
from importlib.util import find_spec

import numpy as np
import streamlit as st

from relsim_core.annotation.features import context_map, word_map
from relsim_core.annotation.label_set import Relation, label_set
from relsim_core.annotation.labels import DEFAULT_ANNOTATOR, Judgements, judgements
from relsim_core.annotation.learner import Learner
from relsim_core.annotation.projects import Project, load_project
from relsim_core.annotation.queues import QUEUES, upcoming
from relsim_core.annotation.scopes import scope_for
from relsim_core.data.dataset import Task
from relsim_core.data.metric import default_metric
from relsim_core.encoder.context import count_unencoded
from relsim_core.errors import RelSimError
from relsim_core.progress import Progress
from relsim_core.ui import theme, url_state
from relsim_core.ui.annotate.desk import CARDS_AHEAD, desk, example_card, sentence_card
from relsim_core.ui.annotate.setup import labels_form
from relsim_core.ui.guard import fragment, guarded
from relsim_core.ui.shared import Shared
from relsim_core.ui.tab_settings import annotator_name
from relsim_core.ui.text import caption, figure, heading, notice
from relsim_core.ui.view import View
from relsim_core.wording import counted

_UNMARKED = "unmarked"
_COLUMNS = (3.3, 1)
_learners = Shared(3)


@dataclass(frozen=True)
class _Sitting:
    """One annotator at one queue."""

    task: Task
    scope: str
    relations: list[Relation]
    annotator: str
    queue: str
    search: str = ""
    suggest: bool = False
    learner: Learner | None = None
    reader: str = ""
    """What the learner goes by: `model` or `words`."""


def label_tab(view: View, task: Task, project: Project | None) -> None:
    relations = label_set(task)
    if sum(len(relation.labels) for relation in relations) < 2:
        caption("Say which labels to choose from, and labelling can start.")
        labels_form(task)
        return
    sitting = _controls(task, relations, project)
    if sitting.queue == _UNMARKED:
        _marking(sitting)
        return
    failure = None
    if task.examples:
        sitting, failure = _with_learner(sitting, view)
    if failure:
        notice(failure, "warning")
    _labelling(sitting)


def settle_desk(task: Task) -> None:
    heading("Settle disagreements", "Your answer here decides the label.")
    _settling(_Sitting(task, scope_for(task), label_set(task), annotator_name(), "disagreements"))


def _controls(task: Task, relations: list[Relation], project: Project | None) -> _Sitting:
    titles = {name: queue.title for name, queue in QUEUES.items()}
    if project:
        marking = {_UNMARKED: "Sentences to mark"}
        titles = marking | titles if project.unmarked else titles | marking
    who, which, find, hide = st.columns([1, 1.3, 1.3, 1], vertical_alignment="bottom")
    with who:
        url_state.text("Annotator", "annotator", placeholder=DEFAULT_ANNOTATOR, max_chars=60)
    with which:
        queue = url_state.choice("Queue", list(titles), "queue", format_func=titles.get)
    with find:
        search = url_state.text("Only sentences with", "containing", placeholder="any text")
    suggest = url_state.get("suggest") != "off"
    hide.toggle(
        "Suggestions",
        suggest,
        on_change=lambda: url_state.put(suggest="off" if suggest else None),
        help="Off, the desk shows neither the model's label nor the present one, for unbiased labelling.",
    )
    scope = project.scope if project else scope_for(task)
    return _Sitting(task, scope, relations, annotator_name(), queue, search, suggest)


def _with_learner(sitting: _Sitting, view: View) -> tuple[_Sitting, str | None]:
    """By the language model if that means no wait or was asked for, else by words."""
    task, model = sitting.task, view.recipe.model
    metric = view.recipe.metric or default_metric([label for each in sitting.relations for label in each.labels])

    def using(reader: str) -> _Sitting:
        def build(progress: Progress) -> Learner:
            examples = task.examples
            features = context_map(examples, model, progress) if reader == "model" else word_map(examples, progress)
            return Learner(task, features, metric)

        learner = _learners.get((task.name, task.fingerprint, model, metric, reader), build)
        return replace(sitting, learner=learner, reader=reader)

    if url_state.get("reader") != "model" and count_unencoded(task.examples, model):
        return using("words"), None
    try:
        return using("model"), None
    except RelSimError as error:
        url_state.put(reader=None)
        return using("words"), str(error)


def _offer_language_model() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        caption("Suggestions go by words alone: no language model is installed.")
        return
    caption("Suggestions go by words alone.")
    if st.button("Use the language model", help="Its suggestions are much better. It reads each sentence once."):
        url_state.put(reader="model")
        st.rerun()


@fragment
def _labelling(sitting: _Sitting) -> None:
    main, side = st.columns(_COLUMNS)
    with guarded():
        learner = sitting.learner
        if learner is None:
            with main:
                _deal(sitting, judgements(sitting.task))
            return
        with learner.lock:
            said = judgements(sitting.task)
            learner.update(said.final)
            with main:
                _deal(sitting, said)
            curve = dict(learner.curve)
        with side:
            if sitting.reader == "words":
                _offer_language_model()
            _progress(sitting, said, learner, curve)


@fragment
def _settling(sitting: _Sitting) -> None:
    with guarded():
        _deal(sitting, judgements(sitting.task))


def _deal(sitting: _Sitting, said: Judgements) -> None:
    queue, learner, examples = QUEUES[sitting.queue], sitting.learner, sitting.task.examples
    rows, left = upcoming(sitting.queue, sitting.task, said, sitting.annotator, learner, CARDS_AHEAD, sitting.search)
    cards = [example_card(examples[row], "settle" if queue.settles else "label") for row in rows]
    for card, row in zip(cards, rows, strict=True):
        if sitting.queue == "disagreements":
            card["votes"] = [f"{name}: {label}" for name, label in said.disputed[card["key"]].items()]
        if sitting.suggest:
            card["label"] = said.final.get(card["key"], examples[row].label)
            if learner and learner.ready:
                (card["suggestion"],) = learner.suggestions(np.array([row]))
    desk(
        cards,
        sitting.relations,
        scope=sitting.scope,
        annotator=sitting.annotator,
        deal=(sitting.queue, sitting.search, sitting.reader),
        left=left,
        empty="No example in this queue has that text." if sitting.search else queue.empty,
        suggest=sitting.suggest,
    )


def _progress(sitting: _Sitting, said: Judgements, learner: Learner, curve: dict[int, float]) -> None:
    mine = sum(not visit.skipped for visit in said.seen[sitting.annotator].values())
    figure("Labelled by you", f"{mine:,}", f"{len(said.final):,} in all" * (len(said.seen) > 1))
    if not curve:
        caption("Suggestions and the learning curve start once two different labels are in use.")
        return
    given = max(curve)
    method = "original test labels" if sitting.task.test else "leave-one-out"
    title = learner.metric.title
    figure(f"{title} of the suggestions", f"{curve[given]:.1f}", method + "; trained with yours" * bool(given))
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
    if not sitting.task.test and sitting.queue == "uncertain":
        caption("This queue picks hard examples, so the model does better on the rest than the curve shows.")


@fragment
def _marking(sitting: _Sitting) -> None:
    main, side = st.columns(_COLUMNS)
    with guarded():
        project, wanted = load_project(sitting.scope), sitting.search.strip().casefold()
        due = [i for i in project.unmarked if wanted in project.sentences[i].casefold()]
        with main:
            desk(
                [sentence_card(i + 1, project.sentences[i]) for i in due[:CARDS_AHEAD]],
                sitting.relations,
                scope=sitting.scope,
                annotator=sitting.annotator,
                deal=(sitting.queue, sitting.search),
                left=len(due),
                empty="No sentence is left to mark.",
            )
        with side:
            total = len(project.sentences)
            figure("Marked", f"{total - len(project.unmarked):,}", f"of {counted(total, 'sentence')}")
            figure("Labelled", f"{len(judgements(project.task).final):,}")
            caption("The model can label only what is marked. Label as you go, or later where it is least certain.")
            if project.task.examples and st.button("Start labelling", type="secondary" if due else "primary"):
                url_state.put(queue="uncertain")
                st.rerun()
