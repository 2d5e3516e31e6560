"""Scores of a whole dataset: by task, averaged, and system against system."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import pandas as pd

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.evaluation import published
from relsim_core.evaluation.runs import Outcome, Run
from relsim_core.evaluation.scorers import Scored, answer_id
from relsim_core.evaluation.significance import compare, interval, mean_score
from relsim_core.evaluation.tables import Table
from relsim_core.models.base import System
from relsim_core.models.systems import Recipe
from relsim_core.progress import Progress, silent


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
    def caveat(self) -> str:
        if self.method == "test":
            return ""
        return f"With no test part, the score is by {self.method}. Settings tuned on it make it optimistic."

    def published(self) -> Sequence[tuple[str, float]]:
        """Others' scores on this benchmark, if ours is by the same metric."""
        benchmark = self.dataset.benchmark or ""
        comparable = self.method == "test" and published.BENCHMARK_METRICS.get(benchmark) == self.metric
        return published.HEADLINES[benchmark] if comparable else ()

    def answers(self, progress: Progress = silent) -> dict[str, str]:
        """Labels by id: of the test part, else the unlabelled examples, else the training part held out."""
        answers: dict[str, str] = {}
        for run in self.runs:
            examples: Sequence[Example] = run.task.test or run.task.unlabelled
            if run.task.test or not examples:
                examples, labels = run.outcome().examples, run.outcome().predictions.labels
            else:
                labels = run.system.classify(examples, progress).labels
            answers |= {answer_id(self.dataset, run.task, x): label for x, label in zip(examples, labels, strict=True)}
        return answers

    def to_dict(self) -> dict[str, Any]:
        return {
            "data": self.dataset.name,
            "system": self.runs[0].system.name,
            "metric": self.outcomes[0].metric.name,
            "negative": self.outcomes[0].metric.negative,
            "method": self.method,
            **describe(self.outcomes),
            "tasks": {run.task.name: _task_report(run) for run in self.runs},
        }

    def table(self) -> Table:
        rows = []
        for run in self.runs:
            row = {"task": run.task.name, "train": len(run.task.train), "test": len(run.task.test)}
            row |= describe([run.outcome()])
            if run.system.settings_summary:
                row["setting"] = run.system.settings_summary
            rows.append(row)
        if len(rows) > 1:
            totals = {part: sum(len(getattr(run.task, part)) for run in self.runs) for part in ("train", "test")}
            rows.append({"task": "mean", **totals, **describe(self.outcomes)})
        frame = pd.DataFrame(rows).rename(columns={"f1": "F1", "micro_f1": "micro-F1"})
        title = f"{self.runs[0].system.name} on {self.dataset.name}: {self.method} {self.metric}"
        return Table("scores", title, frame, f"Low and high bound a 95% interval. {self.caveat}".strip())


def evaluate(
    dataset: Dataset, system: System | Callable[[Task], System] | None = None, progress: Progress = silent
) -> Evaluation:
    """Fit a copy of `system` (by default `Neighbours()`) to each task, or the system that a function gives for it."""
    runs = []
    for task in dataset.tasks:
        fresh = system(task) if callable(system) else replace(system or Recipe().build())
        runs.append(Run(task, fresh.fit(task.train, progress=progress)))
        runs[-1].outcome(progress=progress)
    return Evaluation(dataset, runs)


def systems_table(evaluations: Mapping[str, Evaluation]) -> Table:
    first = next(iter(evaluations.values()))
    rows = [
        {"system": name, "source": f"computed here ({result.method})", "score": result.score}
        | dict(zip(("low", "high"), interval(result.outcomes), strict=True))
        for name, result in evaluations.items()
    ]
    rows += [{"system": name, "source": "published", "score": score} for name, score in first.published()]
    note = f"Low and high bound a 95% interval. {first.caveat}".strip()
    return Table("systems", f"Systems by {first.metric}", pd.DataFrame(rows), note)


def differences_table(evaluations: Mapping[str, Evaluation]) -> Table:
    rows = []
    for before, after in combinations(evaluations, 2):
        result = compare(evaluations[before].outcomes, evaluations[after].outcomes)
        rows.append(
            {"system": after, "against": before, "Δ": result.difference}
            | {
                "low": result.interval[0],
                "high": result.interval[1],
                "fixed": result.fixed,
                "broken": result.broken,
            }
            | {"p": result.p, "significant": "yes" if result.significant else "no"}
        )
    note = "Paired over the same examples: McNemar's test for accuracy, the bootstrap for F1."
    return Table("differences", "Differences between systems", pd.DataFrame(rows), note)


def _task_report(run: Run) -> dict[str, Any]:
    outcome = run.outcome()
    report = {**describe([outcome]), "n_train": len(run.task.train), "n_test": len(run.task.test)}
    return {**report, "method": outcome.method, **run.system.chosen_settings(), "relations": outcome.by_relation()}
