"""A system's evaluation, a user's own predictions and a recorded run, each scored alike and kept in the run log."""

import logging
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.metric import Metric
from relsim_core.data.prediction_files import Answer, read_predictions
from relsim_core.errors import RelSimError
from relsim_core.evaluation.matching import answers_in_order, dataset_labels, match_answers
from relsim_core.evaluation.protocol import prepare, scored_part
from relsim_core.evaluation.run_log import RecordedRun, RunLog
from relsim_core.evaluation.runs import Outcome
from relsim_core.evaluation.signature import (
    NONE,
    Circumstances,
    DataChoice,
    Signature,
    configs_of,
    evaluate_command,
    metric_arguments,
    protocol_arguments,
    short_digest,
    sign,
)
from relsim_core.evaluation.significance import interval, mean_score
from relsim_core.evaluation.summary import Evaluation
from relsim_core.evaluation.tables import Table
from relsim_core.models.predictions import Predictions
from relsim_core.wording import counted
from relsim_core.workspace.corrections import Changes
from relsim_core.workspace.loading import available_datasets, load_corrected, load_dataset
from relsim_core.workspace.store import Workspace

_GIVEN = "given predictions"
_log = logging.getLogger("relsim")


@dataclass(frozen=True, eq=False)
class Result:
    run: RecordedRun
    outcomes: Sequence[Outcome]
    """One for each task. Empty for predictions that answer only unlabelled examples."""
    remarks: Sequence[str] = ()

    def recorded(self) -> RecordedRun:
        """For a caller whose whole purpose was the record."""
        if not self.run.number:
            raise RelSimError(f"{self.run.name} could not be recorded: the workspace cannot be written to.")
        return self.run


def signed(table: Table, results: Sequence[Result]) -> Table:
    """The table with the signatures and commands of the runs in it, and any warning in its note."""
    warnings = [
        result.run.signature.warning if len(results) == 1 else f"{result.run.title}. {result.run.signature.warning}"
        for result in results
        if result.run.signature.warning
    ]
    return replace(
        table,
        note=" ".join([table.note, *warnings]).strip(),
        signatures=[result.run.signature.text for result in results],
        commands=[result.run.command for result in results],
    )


def circumstances_of(workspace: Workspace, choice: DataChoice, changes: Changes) -> Circumstances:
    """With whole paths, so that a command works from any folder."""
    data = choice.data if choice.data in available_datasets(workspace) else _whole_path(choice.data)
    test = _whole_path(choice.test) if choice.test else None
    return Circumstances(replace(choice, data=data, test=test), changes.total, changes.digest)


def _whole_path(path: str) -> str:
    return str(Path(path).expanduser().resolve())


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores runs on one dataset, by one metric."""

    workspace: Workspace
    dataset: Dataset
    circumstances: Circumstances = field(default_factory=Circumstances)
    metric: Metric | None = None
    """None is each task's default."""
    with_dev: bool = False

    @classmethod
    def load(cls, workspace: Workspace, choice: DataChoice, corrected: bool = False) -> "Scorer":
        options: dict[str, Any] = {"unlinked": choice.unlinked, "symmetric": choice.symmetric, "workspace": workspace}
        test = Path(choice.test) if choice.test else None
        if corrected:
            dataset, changes = load_corrected(choice.data, test, choice.skip_bad, **options)
        else:
            dataset, changes = load_dataset(choice.data, test, choice.skip_bad, **options), Changes()
        dataset = dataset.only(choice.task) if choice.task else dataset
        return cls(workspace, dataset, circumstances_of(workspace, choice, changes))

    @property
    def log(self) -> RunLog:
        return RunLog(self.workspace)

    def of_evaluation(self, evaluation: Evaluation, note: str = "", guided_by_test: bool = False) -> Result:
        configs, protocols = configs_of(evaluation), [run.protocol for run in evaluation.runs]
        inputs = {
            "configs": {task: config.to_dict() for task, config in configs.items()},
            "split": None if protocols[0].split == "random" else protocols[0].split,
            "with_dev": any(protocol.with_dev for protocol in protocols),
        }
        signature = sign(evaluation, replace(self.circumstances, guided_by_test=guided_by_test))
        run = replace(
            self._run(evaluation.name, signature, evaluation.outcomes, note),
            own_command=evaluate_command(evaluation, signature, self.circumstances.data),
            inputs=self.inputs(evaluation.outcomes) | inputs if configs and self.circumstances.data else {},
        )
        examples = [example for outcome in evaluation.outcomes for example in outcome.examples]
        labels = [label for outcome in evaluation.outcomes for label in outcome.predicted]
        return Result(self.record(run, examples, Predictions.of_labels(labels)), evaluation.outcomes)

    def of_file(self, path: Path, name: str = "", note: str = "") -> Result:
        return self.of_upload(path.name, path.read_bytes(), name, note, path)

    def of_upload(self, file: str, content: bytes, name: str = "", note: str = "", path: Path | None = None) -> Result:
        if in_order := answers_in_order(file, content, self.dataset):
            result = self.of_answers(in_order, name or file, note, path)
            remark = f"{file} has no ids, so its lines are taken to be in the order of the examples."
            return replace(result, remarks=[remark, *result.remarks])
        return self.of_answers(read_predictions(file, content, dataset_labels(self.dataset)), name or file, note, path)

    def of_answers(self, answers: Sequence[Answer], name: str, note: str = "", path: Path | None = None) -> Result:
        matched = match_answers(answers, self.dataset, name)
        ids = [example.uid for example in self._scored_examples]
        outcomes, remarks = self._outcomes(matched.predictions.select(ids), _GIVEN), matched.remarks
        if not outcomes and ids:
            remarks = [f"{name} answers none of the examples that the headline is scored on.", *remarks[1:]]
        content = short_digest(sorted(zip(matched.predictions.ids, matched.predictions.labels, strict=True)))
        run = replace(
            self._run(name, self._signature(outcomes, f"{name}@{content}"), outcomes, note),
            outside=True,
            own_command=self._compare_command(str(path.resolve()), outcomes) if path and outcomes else "",
            inputs=self.inputs(outcomes) if outcomes and self.circumstances.data else {},
        )
        return Result(self.record(run, matched.examples, matched.predictions), outcomes, remarks)

    def of_recorded(self, number: int) -> Result:
        """Its predictions are scored again, on the data as it is now and by this metric."""
        run = self.log.run(number)
        if run.dataset_id != self.dataset.id:
            raise RelSimError(f"Run {number} was made on other data: {run.signature.data}.")
        if run.is_end_to_end:
            raise RelSimError(f"Run {number} found its own mentions, so it has no answers for these examples.")
        predictions = self.log.predictions(number, self._scored_examples)
        if not (outcomes := self._outcomes(predictions, _GIVEN if run.outside else run.signature.split)):
            raise RelSimError(f"Run {number} answers none of the examples that {self.dataset.name} is scored on.")
        remarks = []
        if missing := predictions.labels.count(None):
            remarks.append(f"Run {number} has no answer for {counted(missing, 'scored example')}, counted as missed.")
        now, then = self._signature(outcomes, run.signature.config), run.signature
        if (now.data, now.metric) != (then.data, then.metric):
            remarks.append(f"Run {number} was recorded on {then.data} by {then.metric}, and is scored again here.")
            # A system that was trained on corrected labels stays so, whatever it is scored against.
            corrections = now.corrections if run.outside or now.corrections != NONE else then.corrections
            signature = replace(then, data=now.data, metric=now.metric, corrections=corrections)
            if not run.outside:
                signature = replace(signature, config=f"{then.config}, as run on {then.data}")
            run = replace(
                self._run(run.name, signature, outcomes, run.note),
                own_command=self._compare_command(str(number), outcomes),
                outside=run.outside,
                number=number,
                time=run.time,
            )
        return Result(run, outcomes, remarks)

    @cached_property
    def _tasks(self) -> list[Task]:
        """Only dev's joining training can change which examples are scored."""
        return [prepare(task, with_dev=True) if self.with_dev else task for task in self.dataset.tasks]

    @cached_property
    def _scored_examples(self) -> list[Example]:
        return [example for task in self._tasks for example in scored_part(task)[1]]

    def _outcomes(self, predictions: Predictions, folds_method: str) -> list[Outcome]:
        if not any(predictions.labels):
            return []
        outcomes = []
        for task in self._tasks:
            part, examples = scored_part(task)
            if not examples:
                raise RelSimError(f"{task.name} has no labelled examples to score.")
            own = predictions.select([example.uid for example in examples])
            method = folds_method if part == "folds" else part
            outcomes.append(Outcome.of(examples, own, self.metric or task.metric, part, method, task.symmetric))
        return outcomes

    def _signature(self, outcomes: Sequence[Outcome], config: str) -> Signature:
        split = " and ".join(dict.fromkeys(outcome.method for outcome in outcomes)) or "not scored"
        metrics = [self.metric or task.metric for task in self._tasks]
        return Signature.of(self.dataset, metrics, split, config, self.circumstances)

    def _run(self, name: str, signature: Signature, outcomes: Sequence[Outcome], note: str) -> RecordedRun:
        score, low, high = (mean_score(outcomes), *interval(outcomes)) if outcomes else (None, None, None)
        return RecordedRun(name, signature, score, low, high, dataset_id=self.dataset.id, note=note.strip())

    def record(self, run: RecordedRun, examples: Sequence[Example], predictions: Predictions) -> RecordedRun:
        """A workspace that cannot be written to costs the record, and not the score."""
        try:
            return self.log.record(run, examples, predictions)
        except (RelSimError, OSError) as error:
            _log.warning("This run is not recorded. %s", error)
            return run

    def inputs(self, outcomes: Sequence[Outcome]) -> dict[str, object]:
        """What `RecordedRun.inputs` holds of the data and the metric."""
        metrics = {outcome.metric for outcome in outcomes}
        return {
            "data": asdict(self.circumstances.data) if self.circumstances.data else None,
            "metric": asdict(metrics.pop()) if len(metrics) == 1 else None,
            "with_dev": self.with_dev,
        }

    def _compare_command(self, run: str, outcomes: Sequence[Outcome]) -> str:
        if not self.circumstances.data:
            return ""
        data, *options = self.circumstances.data.arguments()
        options += metric_arguments(outcome.metric for outcome in outcomes)
        options += protocol_arguments("random", self.with_dev, self.circumstances.corrections > 0)
        return shlex.join(["relsim", "compare", data, run, *options])
