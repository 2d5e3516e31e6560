"""The choices that hold across pages: data, task, system and their options."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from relsim_core.annotation.strikes import strikes
from relsim_core.data.dataset import Task
from relsim_core.data.metric import METRIC_NAMES, Metric
from relsim_core.evaluation.protocol import SPLITS
from relsim_core.mining.corpus.saved import saved_corpus
from relsim_core.mining.sources import MODEL_SOURCES, SOURCES
from relsim_core.models.base import Ability
from relsim_core.models.config import Config
from relsim_core.models.measures import DEFAULT_MEASURE, MEASURES
from relsim_core.models.registry import SYSTEMS, default_system
from relsim_core.ui import url_state
from relsim_core.ui.choices import Choices
from relsim_core.ui.frame import Uses
from relsim_core.ui.language_models import allowed_models, model_box
from relsim_core.ui.server import DATA_VARIABLE
from relsim_core.ui.stepper import forget_example
from relsim_core.ui.view import View
from relsim_core.workspace.loading import available_datasets
from relsim_core.workspace.store import Workspace

_NO_NEGATIVE = "(no label)"
_DEV_ROLES = ("held out", "joins training")
_FOR_ANY_DATA = ("system", "measure", "source", "model", "annotator", "suggest")
_OF_ONE_DATASET = ("task", "metric", "negative", "split", "dev")
_SET_ASIDE = "@"


class Unavailable(NamedTuple):
    """Something that the URL asks for and this workspace lacks."""

    label: str
    name: str
    wanted: str
    instead: str


@dataclass
class Sidebar:
    uses: Uses
    workspace: Workspace = field(default_factory=Workspace.default)
    unavailable: list[Unavailable] = field(default_factory=list)

    def draw(self) -> View:
        view = View(self.workspace, self._data())
        task = None
        if Uses.LABELS in self.uses and not self.unavailable and view.loads:
            self._task(view)
            task = view.whole_task
        system = self._system(default_system([task] if task else []))
        main = st.container()
        more = st.expander("More") if self.uses & (Uses.EVIDENCE | Uses.METRIC) else main
        with more:
            choices = self._evidence(Choices(system, self._measure(Config(system))))
        if task is None:
            return replace(view, choices=choices)
        with main:
            with_dev = self._with_dev(task)
        has_scored_part = task.test or (task.dev and not with_dev)
        with more if has_scored_part else main:
            split = self._split(task)
        with more:
            choices = replace(choices, metric=self._metric(task))
        return replace(view, choices=choices, split=split, with_dev=with_dev)

    def _choose(self, use: Uses, label: str, options: Sequence[str], name: str, default: str, **widget: Any) -> str:
        """What the URL says. The box is drawn, and a lack is reported, only if the page has this use."""
        value = self._linked(use, label, options, name, default)
        if use in self.uses:
            url_state.choice(label, options, name, default, or_blank=True, **widget)
        return value or default

    def _linked(self, use: Uses, label: str, options: Sequence[str], name: str, default: str) -> str | None:
        wanted = url_state.get(name, default)
        if wanted in options:
            return wanted
        if use in self.uses:
            self.unavailable.append(Unavailable(label, name, wanted, default))
        return None

    def _data(self) -> str:
        # Only what `relsim app` was given or the workspace holds: a link must not make the app read any file.
        opened = os.environ.get(DATA_VARIABLE) or "sample"
        options = list(dict.fromkeys([opened, *available_datasets(self.workspace)]))
        # Always in the URL, as the app may be started on other data tomorrow.
        shown = url_state.get("data") or opened
        url_state.put(data=shown)
        url_state.choice("Data", options, "data", "", or_blank=True, then=lambda: _left_data(shown))
        return self._linked(Uses.ALWAYS, "Data", options, "data", opened) or opened

    def _task(self, view: View) -> None:
        names = [task.name for task in view.original_dataset.tasks]
        if len(names) > 1 or url_state.get("task") not in ("", *names):
            about = "Each is trained and tuned apart."
            self._choose(Uses.TASK, "Task", names, "task", names[0], then=_left_task, help=about)

    def _system(self, default: str) -> str:
        about = _glossary({name: entry.about for name, entry in SYSTEMS.items()})
        return self._choose(Uses.SYSTEM, "System", list(SYSTEMS), "system", default, help=about)

    def _measure(self, config: Config) -> str:
        if config.takes("measure") and config.can(Ability.MINE):
            about = "How two vectors of mined terms are compared."
            return self._choose(Uses.SYSTEM, "Measure", list(MEASURES), "measure", DEFAULT_MEASURE, help=about)
        return url_state.get("measure") if url_state.get("measure") in MEASURES else DEFAULT_MEASURE

    def _evidence(self, choices: Choices) -> Choices:
        corpus = saved_corpus(self.workspace)
        sources = list(SOURCES if corpus else MODEL_SOURCES)
        about = _glossary(SOURCES) + "\n\nChoose a corpus on the Data page."
        source = self._choose(Uses.EVIDENCE, "Evidence", sources, "source", choices.source, help=about)
        models = allowed_models(self.workspace)
        model = self._linked(Uses.MODEL, "Language model", models, "model", models[0])
        if Uses.MODEL in self.uses:
            model_box(self.workspace, model)
        struck = () if url_state.get("labels") == "original" else strikes(self.workspace)
        return replace(choices, model=model or models[0], source=source, corpus=corpus, strikes=struck)

    def _with_dev(self, task: Task) -> bool:
        if not task.dev:
            return False
        about = "Published scores often train on the dev part too."
        return self._choose(Uses.SPLIT, "Dev part", _DEV_ROLES, "dev", _DEV_ROLES[0], help=about) == _DEV_ROLES[1]

    def _split(self, task: Task) -> str:
        columns = dict.fromkeys(name for example in task.train for name, _ in example.notes)
        about = (
            "How cross-validation makes its folds. **random** keeps copies and the pairs of a sentence together. "
            "**lexical** tests on nouns that training never saw. **document**, or a column of yours, keeps together "
            "what shares it."
        )
        splits = list(dict.fromkeys([*SPLITS, *columns]))
        return self._choose(Uses.SPLIT, "Folds", splits, "split", SPLITS[0], help=about)

    def _metric(self, task: Task) -> Metric | None:
        default = task.metric
        about = "What is tuned for and shown. The F1 scores count direction."
        name = self._choose(Uses.METRIC, "Metric", METRIC_NAMES, "metric", default.name, help=about)
        about = "The label for no relation, which the F1 scores leave out."
        usual = default.negative or _NO_NEGATIVE
        labels = list(dict.fromkeys([_NO_NEGATIVE, *task.labels, usual]))
        negative = self._choose(Uses.METRIC, "Negative label", labels, "negative", usual, help=about)
        metric = Metric(name, None if negative == _NO_NEGATIVE else negative)
        return None if metric == default else metric


def select_data(name: str) -> None:
    """Switch this tab to other data."""
    shown = url_state.get("data")
    url_state.put(data=name)
    _left_data(shown)


def _left_data(old: str) -> None:
    """Set the old data's tuning aside in the URL, bring back the new data's, and forget selections."""
    state = url_state.everything()
    kept = {name: value for name, value in state.items() if name.startswith(_SET_ASIDE) or name in _FOR_ANY_DATA}
    # Each task's weights go by names such as `w.TASK`.
    own = {name: value for name, value in state.items() if name in _OF_ONE_DATASET or "." in name}
    if tuning := {name: value for name, value in own.items() if name not in kept}:
        kept[_SET_ASIDE + old] = urlencode(tuning)
    restored = dict(parse_qsl(kept.pop(_SET_ASIDE + state["data"], "")))
    url_state.replace_all({"data": state["data"], **kept, **restored})


def _left_task() -> None:
    forget_example()
    url_state.put(cell=None, error=None, label=None, negative=None)


def _glossary(terms: Mapping[str, str]) -> str:
    return "\n\n".join(f"**{name}**: {text}" for name, text in terms.items())
