"""Where the desk's suggestions come from: our learner, the dataset's own file, or predictions that were added."""

from collections.abc import Mapping
from typing import NamedTuple

import streamlit as st

from relsim_core.annotation.background import Job
from relsim_core.annotation.features import context_map, word_map
from relsim_core.annotation.learner import Learner
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.metric import Metric
from relsim_core.encoder.context import count_unencoded
from relsim_core.errors import RelSimError
from relsim_core.evaluation.run_log import RunLog
from relsim_core.extras import has_language_model
from relsim_core.progress import Progress
from relsim_core.ui.shared import Shared
from relsim_core.ui.text import caption
from relsim_core.workspace.store import Workspace

OURS, NONE = "ours", "off"
_IN_FILE = "file"
_learners, _jobs, _offered = Shared(3), Shared(3), Shared(6)


class Suggestions(NamedTuple):
    """Labels that come from elsewhere than our learner."""

    title: str
    labels: Mapping[str, str]
    """By `Example.uid`."""


def outside_suggestions(workspace: Workspace, dataset: Dataset, task: Task) -> dict[str, Suggestions]:
    """Those that say something of this task, each under its name in the URL."""
    log = RunLog(workspace)
    runs = log.runs(dataset.id, outside=True)

    def gather(progress: Progress) -> tuple[Task, dict[str, Suggestions]]:
        uids = [example.uid for example in task.examples]
        in_file = {
            f"{document.id}/{relation.id}": relation.suggestion
            for document in dataset.documents
            for relation in document.relations
            if relation.suggestion
        }
        found = {_IN_FILE: Suggestions("The file's own", {uid: in_file[uid] for uid in uids if uid in in_file})}
        for run in runs:
            labels = zip(uids, log.predictions(run.number, task.examples).labels, strict=True)
            found[str(run.number)] = Suggestions(run.title, {uid: label for uid, label in labels if label})
        return task, {name: each for name, each in found.items() if each.labels}

    # Holding the task keeps its id from being used again.
    return _offered.get((id(task), tuple(run.number for run in runs)), gather)[1]


class Learning(NamedTuple):
    learner: Learner
    job: Job[Learner] | None = None
    """The language model's reading, while the learner goes by words alone."""
    remark: str = ""


def best_learner(task: Task, model: str, metric: Metric) -> Learning:
    """By the language model wherever it is installed. Until it has read the sentences, by words."""
    key = (task.dataset, task.name, task.fingerprint, hash(tuple(e.uid for e in task.examples)), model, metric)

    def by_model(progress: Progress) -> Learner:
        return Learner(task, context_map(task.examples, model, progress), metric)

    def by_words() -> Learner:
        return _learners.get((key, "words"), lambda progress: Learner(task, word_map(task.examples, progress), metric))

    if not _jobs.has(key) and not count_unencoded(task.examples, model):
        return Learning(_learners.get(key, by_model))
    if not has_language_model():
        return Learning(by_words(), remark="Suggestions go by words alone: no language model is installed.")
    job = _jobs.get(key, lambda progress: Job(by_model))
    if not job.done:
        return Learning(by_words(), job)
    try:
        return Learning(job.result())
    except RelSimError as error:
        return Learning(by_words(), remark=f"Suggestions go by words alone. {error}")


@st.fragment(run_every=2)
def show_reading(job: Job[Learner]) -> None:
    if job.done:
        st.rerun()
    caption("Suggestions go by words alone until the language model has read the sentences. You can label meanwhile.")
    st.progress(job.share, job.stage)
