"""The data, task and system that a page shows, with their results computed once for all tabs."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar, cast

from relsim_core.annotation.labels import changes, corrected_dataset
from relsim_core.data.dataset import Dataset, Task
from relsim_core.errors import RelSimError
from relsim_core.evaluation.runs import Outcome, Run
from relsim_core.evaluation.summary import Evaluation
from relsim_core.mining.evidence import Source
from relsim_core.models.base import System
from relsim_core.models.neighbours.system import Neighbours
from relsim_core.models.neighbours.weights import Setting
from relsim_core.models.systems import Recipe
from relsim_core.progress import Progress
from relsim_core.ui import tab_settings, url_state
from relsim_core.ui.shared import Shared, progress_bar
from relsim_core.workspace import log
from relsim_core.workspace.loading import dataset_stamp, load_dataset
from relsim_core.workspace.store import Workspace

T = TypeVar("T")
_datasets = Shared(6)
# These two are measured in training examples.
_systems, _runs = Shared(25_000), Shared(40_000)
_derived = Shared(64)
_LEAST_COST = 300


@dataclass(frozen=True)
class View:
    """Everything loads when first asked for, so a page that needs no system opens on any data."""

    data: str
    recipe: Recipe
    recipes: Mapping[str, Recipe] = field(default_factory=dict)
    """What the sidebar would give for each system."""

    @cached_property
    def workspace(self) -> Workspace:
        return Workspace.default()

    @cached_property
    def original_dataset(self) -> Dataset:
        return _datasets.get(self._stamp, lambda progress: load_dataset(self.data))

    @cached_property
    def loads(self) -> bool:
        """Whether the data can be read. If not, `dataset` raises the reason."""
        try:
            return bool(self.original_dataset)
        except (RelSimError, OSError):
            return False

    @cached_property
    def corrections(self) -> int:
        """How many labels the user fixed or added."""
        return _derived.get(
            ("corrections", self._stamp, log.revision()),
            lambda progress: sum(changes(task).total for task in self.original_dataset.tasks),
        )

    @cached_property
    def uses_corrections(self) -> bool:
        return bool(self.corrections) and url_state.get("labels") != "original"

    @cached_property
    def dataset(self) -> Dataset:
        if not self.uses_corrections:
            return self.original_dataset
        return _datasets.get((self._stamp, log.revision()), lambda progress: corrected_dataset(self.original_dataset))

    @property
    def original_task(self) -> Task:
        return self.original_dataset.tasks[self._task_position]

    @property
    def task(self) -> Task:
        return self.dataset.tasks[self._task_position]

    @property
    def source(self) -> Source:
        return self.recipe.source

    def using(self, system: str) -> "View":
        return self if system == self.recipe.system else replace(self, recipe=self.recipes[system])

    def tuned(self, task: Task | None = None) -> System:
        """The system with the settings that it chose for itself."""
        task = task or self.task
        if not task.train:
            raise RelSimError("This data has no labelled examples yet. Label some on the Annotate page.")
        return self._fitted(task, None)

    def run(self, task: Task | None = None, setting: Setting | None = None) -> Run:
        """The system under this tab's settings or, for `neighbours`, under `setting`."""
        task = task or self.task
        system = self.tuned(task)
        own: Hashable = None
        if isinstance(system, Neighbours):
            own = setting or tab_settings.setting(task) or system.setting_
            system = system.at(own)
        elif self.recipe.system == "kernel" and (own := tab_settings.channel_weights(task)):
            system = self._fitted(task, own)
        key = (task.name, task.fingerprint, self.recipe, own)
        return _runs.get(key, lambda progress: Run(task, system), max(len(task.train), _LEAST_COST))

    def neighbours(self, task: Task | None = None) -> Neighbours:
        """That system under this tab's setting, whichever the sidebar shows."""
        return cast(Neighbours, self.using("neighbours").run(task).system)

    def outcome(self, part: str | None = None, run: Run | None = None) -> Outcome:
        with progress_bar() as progress:
            return (run or self.run()).outcome(part, progress)

    def evaluation(self) -> Evaluation:
        runs = [self.run(task) for task in self.dataset.tasks]
        for run in runs:
            self.outcome(run=run)
        return Evaluation(self.dataset, runs)

    def derived(self, key: Hashable, build: Callable[[Progress], T]) -> T:
        """Anything else that follows from the data, the recipe and `key`, computed once.

        Neither key nor value should hold a run or a system, which would outlive its place in the caches above.
        """
        tasks = tuple((task.name, task.fingerprint) for task in self.dataset.tasks)
        return _derived.get((self._stamp, tasks, self.recipe, key), build)

    def _fitted(self, task: Task, channel_weights: tuple[tuple[str, float], ...] | None) -> System:
        def fit(progress: Progress) -> System:
            progress(f"Fitting {self.recipe.system}", 0, 1)
            system = self.recipe.build()
            if channel_weights:
                system.set_params(channel_weights=dict(channel_weights))
            return system.fit(task.train, progress=progress)

        key = (task.train_fingerprint, self.recipe, channel_weights)
        return _systems.get(key, fit, max(len(task.train), _LEAST_COST))

    @cached_property
    def _stamp(self) -> Hashable:
        return self.data, dataset_stamp(self.data)

    @property
    def _task_position(self) -> int:
        names = [task.name for task in self.original_dataset.tasks]
        return names.index(url_state.get("task")) if url_state.get("task") in names else 0
