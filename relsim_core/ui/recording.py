"""The run log, as the pages use it."""

from contextlib import suppress
from dataclasses import replace

from relsim_core.errors import RelSimError
from relsim_core.evaluation.results import Result, Scorer, circumstances_of
from relsim_core.evaluation.signature import DataChoice
from relsim_core.evaluation.summary import Evaluation
from relsim_core.ui.view import View
from relsim_core.workspace.corrections import Changes


def scorer_of(view: View, one_task: bool = False) -> Scorer:
    """For the view's data, corrections and metric."""
    task = view.task.name if one_task and len(view.dataset.tasks) > 1 else None
    circumstances = circumstances_of(view.workspace, DataChoice(view.data, task=task), view.changes or Changes())
    dataset = view.dataset.only(task) if task else view.dataset
    return Scorer(view.workspace, dataset, circumstances, view.config.metric, view.with_dev)


def record_view(view: View, note: str = "") -> Result:
    """The view's system on every task. The same score under the same signature is recorded once."""
    evaluation, scorer = view.evaluation(), scorer_of(view)
    guided = view.guided_by_test
    if note:
        return scorer.of_evaluation(evaluation, note, guided)
    removals = None
    with suppress(RelSimError):  # the score does not depend on the log
        removals = scorer.log.removals()
    key = ("recorded", scorer.circumstances, guided, removals, *evaluation.outcomes)
    return view.derived(key, lambda progress: scorer.of_evaluation(evaluation, guided_by_test=guided))


def record_task(view: View) -> Result:
    """The view's system on the task that it shows."""
    scorer = scorer_of(view, one_task=True)
    view.outcome()
    return scorer.of_evaluation(Evaluation(scorer.dataset, [view.run()]), guided_by_test=view.guided_by_test)


def recorded_result(view: View, number: int, one_task: bool = False) -> Result:
    scorer = scorer_of(view, one_task)
    result = view.derived(("run", number, scorer.circumstances), lambda progress: scorer.of_recorded(number))
    return replace(result, run=replace(result.run, note=scorer.log.run(number).note))
