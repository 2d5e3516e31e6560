"""Scores of a whole dataset: by task, averaged, and system against system."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import pandas as pd
from sklearn.base import BaseEstimator

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.evaluation.protocol import prepare
from relsim_core.evaluation.published import published_scores
from relsim_core.evaluation.runs import Outcome, Run
from relsim_core.evaluation.scorers import Scored, answer_id
from relsim_core.evaluation.signature import sign
from relsim_core.evaluation.significance import compare, interval, mean_score
from relsim_core.evaluation.tables import Table
from relsim_core.models.base import System
from relsim_core.models.config import Config
from relsim_core.models.outside import OutsideClassifier
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted

SystemLike: TypeAlias = System | Config | BaseEstimator
_TITLES = {"f1": "F1", "micro_f1": "micro-F1", "weighted_f1": "weighted F1"}


def describe(tasks: Sequence[Scored]) -> dict[str, float]:
    """The score with its 95% interval, and the other usual figures, each a mean over the tasks."""
    low, high = interval(tasks)
    summaries = [task.summary() for task in tasks]
    means = {name: sum(summary[name] for summary in summaries) / len(tasks) for name in summaries[0]}
    return {"score": mean_score(tasks), "low": low, "high": high, **means}


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One system on every task of a dataset."""

    dataset: Dataset
    runs: Sequence[Run]
    folds_too: bool = False
    """Whether folds were asked for although there is a part to score."""

    @property
    def outcomes(self) -> list[Outcome]:
        return [run.outcome() for run in self.runs]

    @property
    def score(self) -> float:
        return mean_score(self.outcomes)

    @property
    def method(self) -> str:
        return " and ".join(dict.fromkeys(outcome.method for outcome in self.outcomes))

    @property
    def metric(self) -> str:
        return " and ".join(dict.fromkeys(outcome.metric.description for outcome in self.outcomes))

    @property
    def name(self) -> str:
        """Of the system or the file that made the predictions."""
        return self.outcomes[0].predictions.origin

    @property
    def left_out(self) -> int:
        """How many training examples were copies of scored ones."""
        return sum(run.protocol.left_out for run in self.runs)

    @property
    def majority(self) -> float:
        """The score of always answering the commonest training label."""
        return mean_score([run.majority() for run in self.runs])

    def unseen_nouns(self, progress: Progress = silent) -> list[Outcome]:
        """For bare pairs, each task's outcome on nouns that training never saw. Empty unless every task has one."""
        found = [outcome for run in self.runs if (outcome := run.unseen_nouns(progress))]
        return found if len(found) == len(self.runs) else []

    def other_figures(self, progress: Progress = silent) -> dict[str, list[Outcome]]:
        """What must stand beside the headline, each by task: `unseen_nouns`, `folds` and `retuned` where they apply."""
        figures = {"unseen_nouns": self.unseen_nouns(progress)}
        if self.folds_too:
            figures["folds"] = [run.outcome("folds", progress) for run in self.runs]
        if all(run.main_part == "folds" and run.given_options for run in self.runs):
            figures["retuned"] = [run.honest_estimate(progress) for run in self.runs]
        return {name: outcomes for name, outcomes in figures.items() if outcomes}

    @property
    def caveat(self) -> str:
        remarks = []
        if self.left_out:
            remarks.append(f"Left out of training, as copies of scored examples: {counted(self.left_out, 'example')}.")
        if in_folds := [run for run in self.runs if run.main_part == "folds"]:
            remarks.append(f"With no test part, the score is by {in_folds[0].outcome().method}.")
            if any(run.given_options for run in in_folds):
                remarks.append("Its weights were given: if they were picked on these examples, it is too high.")
        return " ".join(remarks)

    def published(self) -> Sequence[tuple[str, float]]:
        """Others' scores on this benchmark, if ours is by the same metric."""
        return published_scores(self.dataset.benchmark, self.method, self.metric)

    def answers(self, progress: Progress = silent) -> dict[str, str]:
        """Labels by id: of the test part, else the unlabelled examples, else whatever part was scored."""
        answers: dict[str, str] = {}
        for run in self.runs:
            examples: Sequence[Example] = run.task.test or run.task.unlabelled
            if run.task.test or not examples:
                examples, labels = run.outcome().examples, run.outcome().predictions.labels
            else:
                labels = run.system.classify(examples, progress).labels
            for example, label in zip(examples, labels, strict=True):
                if label is not None:
                    answers[answer_id(self.dataset, run.task, example)] = label
        return answers

    def to_dict(self) -> dict[str, Any]:
        others = {name: {"method": found[0].method, **describe(found)} for name, found in self.other_figures().items()}
        return {
            "data": self.dataset.name,
            "system": self.name,
            "metric": self.outcomes[0].metric.name,
            "negative": self.outcomes[0].metric.negative,
            "method": self.method,
            **describe(self.outcomes),
            "majority": self.majority,
            "left_out": self.left_out,
            **others,
            "caveat": self.caveat,
            "signature": sign(self).text,
            "tasks": {run.task.name: _task_report(run) for run in self.runs},
        }

    def table(self) -> Table:
        rows = []
        for run in self.runs:
            row = {"task": run.task.name, **_sizes([run]), **describe([run.outcome()])}
            if run.system.settings_summary:
                row["setting"] = run.system.settings_summary
            rows.append(row)
        if len(rows) > 1:
            rows.append({"task": "mean", **_sizes(self.runs), **describe(self.outcomes)})
        frame = pd.DataFrame(rows).rename(columns=_TITLES)
        title = f"{self.name} on {self.dataset.name}: {self.method} {self.metric}"
        return Table("scores", title, frame, f"Low and high bound a 95% interval. {self.caveat}".strip())

    def channel_table(self, progress: Progress = silent) -> Table:
        """The score without each channel in use, against the score with them all."""
        by_task = [run.without_each_channel(progress) for run in self.runs]
        rows: list[dict[str, Any]] = [{"left out": "nothing", "score": self.score}]
        for channel in dict.fromkeys(channel for outcomes in by_task for channel in outcomes):
            # A task that gave the channel no weight loses nothing.
            without = [outcomes.get(channel, whole) for outcomes, whole in zip(by_task, self.outcomes, strict=True)]
            change = compare(self.outcomes, without)
            low, high = change.interval
            rows.append(
                {"left out": channel, "score": mean_score(without), "Δ": change.difference}
                | {"low": low, "high": high, "p": change.p}
            )
        title = f"{self.name} on {self.dataset.name} without each channel: {self.method} {self.metric}"
        note = "What the system tunes is tuned again each time. Low and high bound a 95% interval of the difference."
        return Table("channels", title, pd.DataFrame(rows), note)


def evaluate(
    dataset: Dataset,
    system: SystemLike | Callable[[Task], SystemLike] | None = None,
    progress: Progress = silent,
    split: str | None = None,
    with_dev: bool = False,
) -> Evaluation:
    """Fit a copy of `system` (by default `Neighbours()`) to each task, or the system that a function gives for it.

    Any scikit-learn classifier whose `X` is a list of examples will do. `split` makes the folds, which give the
    score where there is no test or dev part, and else stand beside it. `with_dev` adds the dev part to training.
    """
    runs = []
    for task in dataset.tasks:
        chosen = system(task) if callable(system) else system
        runs.append(Run.fit(prepare(task, split or "random", with_dev), as_system(chosen), progress))
        runs[-1].outcome(progress=progress)
    return Evaluation(dataset, runs, folds_too=bool(split) and any(run.main_part != "folds" for run in runs))


def as_system(given: SystemLike | None) -> System:
    if given is None or isinstance(given, Config):
        return (given or Config()).build()
    return given if isinstance(given, System) else OutsideClassifier(given)


def _sizes(runs: Sequence[Run]) -> dict[str, int]:
    parts = ["train", "dev", "test"] if any(run.main_part == "dev" for run in runs) else ["train", "test"]
    return {part: sum(len(getattr(run.task, part)) for run in runs) for part in parts}


def _task_report(run: Run) -> dict[str, Any]:
    outcome = run.outcome()
    return {
        **describe([outcome]),
        "n_train": len(run.task.train),
        "n_dev": len(run.task.dev),
        "n_test": len(run.task.test),
        "left_out": run.protocol.left_out,
        "method": outcome.method,
        **run.system.chosen_settings(),
        "relations": outcome.by_relation(),
    }
