"""Make a recorded run again."""

from collections.abc import Callable
from dataclasses import replace

from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric
from relsim_core.errors import RelSimError
from relsim_core.evaluation.results import Result, Scorer
from relsim_core.evaluation.run_log import RecordedRun, RunLog
from relsim_core.evaluation.signature import NONE, DataChoice
from relsim_core.evaluation.summary import evaluate
from relsim_core.models.config import Config
from relsim_core.progress import Progress, silent


def repeat_run(log: RunLog, run: RecordedRun, progress: Progress = silent) -> Result:
    """Refit its system or, for a user's own predictions, score them again."""
    scorer, config_of = recorded_choices(log, run)
    if run.outside:
        return scorer.of_recorded(run.number)
    evaluation = evaluate(scorer.dataset, config_of, progress, run.inputs["split"], scorer.with_dev)
    again = scorer.of_evaluation(evaluation, guided_by_test=run.signature.guided_by_test)
    return replace(again, remarks=changes_since(run, again.run))


def recorded_choices(log: RunLog, run: RecordedRun) -> tuple[Scorer, Callable[[Task], Config]]:
    """A scorer for the run's data as it is now, and each task's config."""
    if not (inputs := run.inputs):
        raise RelSimError(f"Run {run.number} was made in Python or has no score, so no command can repeat it.")
    scorer = Scorer.load(log.workspace, DataChoice(**inputs["data"]), run.signature.corrections != NONE)
    metric = Metric(**inputs["metric"]) if inputs["metric"] else None

    def config_of(task: Task) -> Config:
        configs = inputs["configs"]
        # An only task goes by the dataset's name, which may have changed.
        stored = configs.get(task.name) if len(configs) > 1 else next(iter(configs.values()))
        if stored is None:
            raise RelSimError(f"Run {run.number} has no settings for the task {task.name!r}.")
        return replace(Config.from_dict(stored), metric=metric)

    return replace(scorer, metric=metric, with_dev=inputs["with_dev"]), config_of


def changes_since(run: RecordedRun, again: RecordedRun) -> list[str]:
    return [f"Since run {run.number}, {change}." for change in run.signature.changes(again.signature)]
