"""Make a recorded run again."""

from dataclasses import replace

from relsim_core.data.dataset import Task
from relsim_core.data.metric import Metric
from relsim_core.errors import RelSimError
from relsim_core.evaluation.results import Result, Scorer
from relsim_core.evaluation.run_log import RunLog
from relsim_core.evaluation.signature import NONE, DataChoice
from relsim_core.evaluation.summary import evaluate
from relsim_core.models.config import Config
from relsim_core.progress import Progress, silent


def repeat_run(log: RunLog, number: int, progress: Progress = silent) -> Result:
    """Load its data as it is now, and refit its system or, for a user's own predictions, score them again."""
    run = log.run(number)
    if not (inputs := run.inputs):
        raise RelSimError(f"Run {number} was made in Python or has no score, so no command can repeat it.")
    scorer = Scorer.load(log.workspace, DataChoice(**inputs["data"]), run.signature.corrections != NONE)
    metric = Metric(**inputs["metric"]) if inputs["metric"] else None
    scorer = replace(scorer, metric=metric, with_dev=inputs["with_dev"])
    if run.outside:
        return scorer.of_recorded(number)

    def config_of(task: Task) -> Config:
        configs = inputs["configs"]
        # An only task goes by the dataset's name, which may have changed.
        stored = configs.get(task.name) if len(configs) > 1 else next(iter(configs.values()))
        if stored is None:
            raise RelSimError(f"Run {number} has no settings for the task {task.name!r}.")
        return replace(Config.from_dict(stored), metric=metric)

    evaluation = evaluate(scorer.dataset, config_of, progress, inputs["split"], inputs["with_dev"])
    again = scorer.of_evaluation(evaluation, guided_by_test=run.signature.guided_by_test)
    return replace(
        again, remarks=[f"Since run {number}, {change}." for change in run.signature.changes(again.run.signature)]
    )
