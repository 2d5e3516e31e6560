"""The data, task and system that a page shows, with their results computed once for all tabs."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar, cast

from relsim_core.caching import digest
from relsim_core.data.dataset import Dataset, Task
from relsim_core.errors import RelSimError
from relsim_core.evaluation.protocol import PreparedTask, prepare
from relsim_core.evaluation.runs import Outcome, Run, fitted_to
from relsim_core.evaluation.summary import Evaluation
from relsim_core.mining.evidence import Source
from relsim_core.models.base import Ability, System
from relsim_core.models.config import Config
from relsim_core.models.neighbours.system import Neighbours
from relsim_core.models.neighbours.weights import Setting
from relsim_core.progress import Progress
from relsim_core.ui import tab_settings, training, url_state
from relsim_core.ui.choices import Choices
from relsim_core.ui.shared import Shared, progress_bar
from relsim_core.workspace.corrections import Changes, changes, corrected
from relsim_core.workspace.events import Log
from relsim_core.workspace.loading import dataset_stamp, load_dataset
from relsim_core.workspace.store import Workspace

T = TypeVar("T")
_datasets, _tasks = Shared(6), Shared(32)
# These two are measured in training examples.
_systems, _runs = Shared(25_000), Shared(40_000)
_derived = Shared(64)
_LEAST_COST = 300


@dataclass(frozen=True)
class View:
    """Everything loads when first asked for, so a page that needs no system opens on any data."""

    workspace: Workspace
    data: str
    choices: Choices = field(default_factory=Choices)
    split: str = "random"
    with_dev: bool = False
    fixed_config: Config | None = None
    """In place of the sidebar's choices and this tab's weights."""

    @cached_property
    def original_dataset(self) -> Dataset:
        return _datasets.get(self._stamp, lambda progress: load_dataset(self.data, workspace=self.workspace))

    @cached_property
    def loads(self) -> bool:
        """Whether the data can be read. If not, `dataset` raises the reason."""
        try:
            return bool(self.original_dataset)
        except (RelSimError, OSError):
            return False

    @cached_property
    def changes(self) -> Changes | None:
        """The user's corrections and additions, if there are any and this tab uses them."""
        if url_state.get("labels") == "original":
            return None
        key = ("changes", self._stamp, self._revision)
        made = _derived.get(key, lambda progress: changes(self.workspace, self.original_dataset))
        return made if made.total else None

    @property
    def uses_corrections(self) -> bool:
        return self.changes is not None

    @cached_property
    def dataset(self) -> Dataset:
        if not self.uses_corrections:
            return self.original_dataset
        key = (self._stamp, self._revision)
        return _datasets.get(key, lambda progress: corrected(self.workspace, self.original_dataset))

    @property
    def original_task(self) -> Task:
        return self.original_dataset.tasks[self._task_position]

    @property
    def whole_task(self) -> Task:
        """With every example in the part that the data gives it."""
        return self.dataset.tasks[self._task_position]

    @cached_property
    def task(self) -> PreparedTask:
        """As systems see it: training has no copy of a scored example, and may have the dev part."""
        return self._prepared(self.whole_task)

    @property
    def guided_by_test(self) -> bool:
        """Whether test examples had a say in this tab's weights."""
        return not self.fixed_config and any(
            tab_settings.guided_by_test(task) and self._options(task) for task in self.original_dataset.tasks
        )

    @cached_property
    def config(self) -> Config:
        """Without this tab's weights, which are each task's own."""
        return self.fixed_config or self.choices.config()

    def config_for(self, task: Task) -> Config:
        return self.config.with_options(**self._options(task))

    @cached_property
    def source(self) -> Source:
        """The evidence that the sidebar names, whether or not the system uses it."""
        return self.choices.evidence()

    def using(self, system: str) -> "View":
        if system == self.choices.system and not self.fixed_config:
            return self
        return replace(self, choices=replace(self.choices, system=system), fixed_config=None)

    def with_config(self, config: Config) -> "View":
        return replace(self, fixed_config=config)

    def tuned(self, task: Task | None = None) -> System:
        """The system with the settings that it chose for itself."""
        return self._fitted(self._prepared(task) if task else self.task, self.config)

    def run(self, task: Task | None = None, setting: Setting | None = None) -> Run:
        """The system under this tab's options or, if it is tuned live, under `setting`."""
        task = self._prepared(task) if task else self.task
        return self.run_with(vars(setting) if setting else self._options(task), task)

    def run_with(self, options: Mapping[str, Any], task: Task | None = None) -> Run:
        task = self._prepared(task) if task else self.task
        config = self.config.with_options(**options)
        if config.can(Ability.TRAIN_SLOWLY):
            return self._trained(config)[task.name]

        def build(progress: Progress) -> Run:
            if options and config.can(Ability.TUNE_LIVE):
                return Run(task, _adjusted(cast(Neighbours, self.tuned(task)), options, progress))
            return Run(task, self._fitted(task, config))

        key = (self._stamp, task.name, task.fingerprint, self.split, self.with_dev, config)
        return _runs.get(key, build, max(len(task.train), _LEAST_COST))

    def neighbours(self, task: Task | None = None) -> Neighbours:
        """That system under this tab's setting, whichever the sidebar shows."""
        return cast(Neighbours, self.using(Neighbours.name).run(task).system)

    def outcome(self, part: str | None = None, run: Run | None = None) -> Outcome:
        with progress_bar() as progress:
            return (run or self.run()).outcome(part, progress)

    def evaluation(self) -> Evaluation:
        runs = [self.run(task) for task in self.dataset.tasks]
        for run in runs:
            self.outcome(run=run)
        return Evaluation(self.dataset, runs)

    def derived(self, key: Hashable, build: Callable[[Progress], T]) -> T:
        """Anything else that follows from the data, the split, the config and `key`, computed once.

        Neither key nor value should hold a run or a system, which would outlive its place in the caches above.
        """
        return _derived.get(self._derived_key(key), build)

    def has_derived(self, key: Hashable) -> bool:
        return _derived.has(self._derived_key(key))

    def _derived_key(self, key: Hashable) -> Hashable:
        tasks = tuple((task.name, task.fingerprint) for task in self.dataset.tasks)
        return self._stamp, tasks, self.split, self.with_dev, self.config, key

    def _options(self, task: Task) -> dict[str, Any]:
        return {} if self.fixed_config else tab_settings.options(self.config, task)

    def _prepared(self, task: Task) -> PreparedTask:
        if isinstance(task, PreparedTask):
            return task
        key = (self._stamp, task.name, task.fingerprint, self.split, self.with_dev)
        return _tasks.get(key, lambda progress: prepare(task, self.split, self.with_dev))

    def _fitted(self, task: PreparedTask, config: Config) -> System:
        if config.can(Ability.TRAIN_SLOWLY):
            return self._trained(config)[task.name].system
        _check_labelled(task)

        def fit(progress: Progress) -> System:
            progress(f"Fitting {config.system}", 0, 1)
            return fitted_to(task, config.build(), progress)

        return _systems.get((self._stamp, task.train_fingerprint, config), fit, max(len(task.train), _LEAST_COST))

    def _trained(self, config: Config) -> dict[str, Run]:
        """Every task's run, with all that the pages would otherwise wait for."""
        tasks = [_check_labelled(self._prepared(task)) for task in self.dataset.tasks]

        def work(progress: Progress) -> dict[str, Run]:
            runs = {task.name: Run.fit(task, config.build(), progress) for task in tasks}
            for run in runs.values():
                run.unseen_nouns(progress)
                if run.system.can(Ability.EMBED):
                    run.system.nearest(run.outcome(progress=progress).queries, progress)
            return runs

        contents = [(task.name, task.fingerprint) for task in tasks]
        name = digest(self.dataset.id, contents, self.split, self.with_dev, config.to_dict())
        return training.trained(name, config.system, self.uses_corrections, work)

    @cached_property
    def _stamp(self) -> Hashable:
        return self.data, dataset_stamp(self.data, self.workspace)

    @cached_property
    def _revision(self) -> Hashable:
        return Log(self.workspace, self.original_dataset.id).revision()

    @property
    def _task_position(self) -> int:
        names = [task.name for task in self.original_dataset.tasks]
        return names.index(url_state.get("task")) if url_state.get("task") in names else 0


def _check_labelled(task: PreparedTask) -> PreparedTask:
    if not task.train:
        raise RelSimError("This data has no labelled examples yet. Label some on the Annotate page.")
    return task


def _adjusted(system: Neighbours, options: Mapping[str, Any], progress: Progress) -> Neighbours:
    """What a fit with these options would give, from the similarities that `system` has already."""
    given = dict(options)
    tune_vote = given.pop("tune_vote", False)
    start = Setting(**given)
    if "weights" in given:
        return system.at(start)
    best = system.at(start).tuned(tune_vote, progress)
    # Its parameters must say that it chose for itself, or cross-validation would hold the choice fixed.
    return system.at(best).set_params(weights=None, k=start.k, weighted=start.weighted, tune_vote=tune_vote)
