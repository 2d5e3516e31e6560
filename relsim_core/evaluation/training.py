"""Fit a model for use, rather than for a score."""

import logging
from collections.abc import Callable

from relsim_core.data.dataset import Dataset, Task
from relsim_core.evaluation.protocol import prepare
from relsim_core.evaluation.runs import fitted_to
from relsim_core.models.base import System
from relsim_core.models.config import Config
from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.models.saved_model import Model
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted

_log = logging.getLogger("relsim")


def system_for(task: Task, system: System | Config | Callable[[Task], Config] | None) -> System | Config:
    """The one that `train` fits to this task."""
    return (system(task) if callable(system) else system) or Config(MOST_ACCURATE)


def train(
    dataset: Dataset, system: System | Config | Callable[[Task], Config] | None = None, progress: Progress = silent
) -> Model:
    """Fit a copy of `system`, by default the most accurate, to each task's labelled examples but the test part's.

    It is the system that `evaluate(..., with_dev=True)` scores, so copies of test examples stay out too.
    """
    systems = {}
    for task in dataset.tasks:
        chosen = system_for(task, system)
        prepared = prepare(task, with_dev=True)
        if prepared.left_out:
            _log.warning(
                "%s: left out as copies of test examples: %s.", task.name, counted(prepared.left_out, "example")
            )
        systems[task.name] = fitted_to(prepared, chosen.build() if isinstance(chosen, Config) else chosen, progress)
    return Model(systems, dataset.name)
