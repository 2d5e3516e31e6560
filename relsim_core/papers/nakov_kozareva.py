"""Nakov and Kozareva's experiments and their Tables 3, 4 and 5, on any dataset."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.metric import Metric
from relsim_core.evaluation.protocol import PreparedTask, prepared, scored_part
from relsim_core.evaluation.runs import Outcome
from relsim_core.evaluation.scorers import Scored
from relsim_core.evaluation.significance import ALPHA, Comparison, compare, mean_score
from relsim_core.evaluation.summary import describe
from relsim_core.evaluation.tables import Table
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.models.folds import example_groups
from relsim_core.models.measures import MEASURES
from relsim_core.models.neighbours.system import Neighbours
from relsim_core.models.neighbours.tuning import best_weights
from relsim_core.models.neighbours.weights import Setting, Weights
from relsim_core.models.predictions import Predictions
from relsim_core.papers import nakov_kozareva_published as published
from relsim_core.progress import Progress, silent

CONDITIONS: dict[str, Callable[[Weights], bool]] = {
    "baseline": lambda weights: weights.w_rel == 1,
    "both": lambda weights: True,
    "hyp.": lambda weights: weights.w_hyp == 1,
    "co-hyp.": lambda weights: weights.w_coh == 1,
}
_MARKS = "Better than the baseline at p < 0.05: * by the paper's χ² test, † by McNemar's."


class Trial(NamedTuple):
    outcome: Outcome
    weights: Weights


Trials = dict[tuple[str, str], list[Trial]]
"""By measure and condition, one for each task."""


def nakov_kozareva_tables(
    dataset: Dataset, source: Source | None = None, metric: Metric | None = None, progress: Progress = silent
) -> list[Table]:
    """By default on the paper's evidence, which is for the nouns apart from their sentence."""
    source, tasks = source or MaskedSource(), [prepared(task) for task in dataset.tasks]
    trials: Trials = {(measure, condition): [] for measure in MEASURES for condition in CONDITIONS}
    for done, measure in enumerate(MEASURES):
        progress("Tuning the seven measures", done, len(MEASURES))
        for task in tasks:
            for condition, trial in _run_conditions(task, measure, source, metric, progress).items():
                trials[measure, condition].append(trial)
    scored: dict[tuple[str, str], list[Scored]] = {key: [run.outcome for run in runs] for key, runs in trials.items()}
    comparisons = {
        (measure, condition): compare(scored[measure, "baseline"], outcomes)
        for (measure, condition), outcomes in scored.items()
        if condition != "baseline"
    }
    outcomes = [trial.outcome for trial in trials["lin", "both"]]
    basis = f"Scores are {outcomes[0].metric.description} ({' and '.join(dict.fromkeys(x.method for x in outcomes))})"
    with_published = dataset.benchmark == "semeval2007"
    return [
        _table_4(scored, comparisons, basis, with_published),
        _table_4_in_full(scored, comparisons),
        _table_5(dataset, trials, basis, with_published),
        _table_3(dataset),
    ]


def _run_conditions(
    task: PreparedTask, measure: str, source: Source, metric: Metric | None, progress: Progress
) -> dict[str, Trial]:
    """With no test part, each fold tunes its own weights, and those reported are the whole training part's."""
    metric = metric or task.metric

    def tuned_on(train: Sequence[Example]) -> dict[str, Neighbours]:
        system = Neighbours(source, measure, Weights(), metric=metric).fit(train, progress=progress)
        scores = system.tuning_scores(progress)
        return {name: system.at(Setting(best_weights(scores, allowed))) for name, allowed in CONDITIONS.items()}

    systems, (part, examples) = tuned_on(task.train), scored_part(task)
    answers = {condition: np.empty(len(examples), object) for condition in CONDITIONS}
    if part == "folds":
        rounds = ((tuned_on([task.train[row] for row in fold.train]), fold.test) for fold in task.folds)
    else:
        rounds = ((systems, rows) for rows in [np.arange(len(examples))])
    for fitted, rows in rounds:
        scored = [examples[row] for row in rows]
        for condition, system in fitted.items():
            answers[condition][rows] = system.classify(scored, progress).labels
    method, groups = task.folds_method if part == "folds" else part, example_groups(examples)
    return {
        condition: Trial(
            Outcome.of(examples, Predictions.of_labels(list(labels)), metric, part, method, task.symmetric, groups),
            systems[condition].setting_.weights,
        )
        for condition, labels in answers.items()
    }


def _marks(comparison: Comparison) -> str:
    if comparison.difference <= 0 or comparison.fixed <= comparison.broken:
        return ""
    return "".join(mark for mark, p in (("*", comparison.chi_squared_p), ("†", comparison.mcnemar_p)) if p < ALPHA)


def _table_4(
    scored: dict[tuple[str, str], list[Scored]],
    comparisons: dict[tuple[str, str], Comparison],
    basis: str,
    with_published: bool,
) -> Table:
    rows = []
    for name, measure in MEASURES.items():
        row: dict[str, object] = {"measure": measure.title}
        for condition in CONDITIONS:
            row[condition] = mean_score(scored[name, condition])
            if comparison := comparisons.get((name, condition)):
                row[f"{condition} Δ"] = comparison.difference
        marked = {condition: _marks(result) for (of, condition), result in comparisons.items() if of == name}
        row["sig."] = ", ".join(f"{condition} {marks}" for condition, marks in marked.items() if marks)
        if with_published:
            row |= {f"{condition} (paper)": x for condition, x in zip(CONDITIONS, published.TABLE_4[name], strict=True)}
        rows.append(row)
    means = pd.DataFrame(rows).mean(numeric_only=True).to_dict()
    frame = pd.DataFrame([*rows, {**dict.fromkeys(rows[0], ""), **means, "measure": "mean"}])
    note = (
        f"{basis}, mean over tasks, k = 1. The baseline uses paraphrases only; the others add hypernyms, "
        f"co-hyponyms or both, with weights tuned by leave-one-out. {_MARKS}"
    )
    if with_published:
        note += " Columns marked (paper) are published."
    return Table("table-4", "Nakov & Kozareva, Table 4: overall results", frame, note)


def _table_4_in_full(
    scored: dict[tuple[str, str], list[Scored]], comparisons: dict[tuple[str, str], Comparison]
) -> Table:
    rows = []
    for (measure, condition), outcomes in scored.items():
        row = {"measure": MEASURES[measure].title, "run": condition, **describe(outcomes)}
        if comparison := comparisons.get((measure, condition)):
            row |= {"χ² p": comparison.chi_squared_p, "McNemar p": comparison.mcnemar_p}
        rows.append(row)
    frame = pd.DataFrame(rows).drop(columns=["micro_f1", "weighted_f1"]).rename(columns={"f1": "F1"})
    note = "Means over tasks. Low and high bound a 95% interval; p-values are against the baseline."
    return Table("table-4-full", "Table 4 in full: precision, recall, F1 and significance", frame, note)


def _table_5(dataset: Dataset, trials: Trials, basis: str, with_published: bool) -> Table:
    rows = []
    for position, task in enumerate(dataset.tasks):
        for name, measure in MEASURES.items():
            baseline = trials[name, "baseline"][position].outcome
            combined, weights = trials[name, "both"][position]
            comparison = compare([baseline], [combined])
            row = {
                "task": task.name,
                "measure": measure.title,
                "baseline": baseline.score,
                "both": combined.score,
            }
            row |= {"Δ": comparison.difference, "sig.": _marks(comparison), **asdict(weights)}
            if with_published:
                columns = ("baseline (paper)", "both (paper)", "weights (paper)")
                row |= dict(zip(columns, published.TABLE_5[task.name][name], strict=True))
            rows.append(row)
    return Table(
        "table-5",
        "Nakov & Kozareva, Table 5: results and weights by task",
        pd.DataFrame(rows),
        f"{basis}, k = 1. {_MARKS}",
    )


def _table_3(dataset: Dataset) -> Table:
    rows = []
    for task in dataset.tasks:
        row: dict[str, object] = {"task": task.name}
        for part, examples in (("train", task.train), ("test", task.test)):
            if task.metric.negative is not None:
                row[f"{part} positive %"] = _share([example.label != task.metric.negative for example in examples])
            row[f"{part} size"] = len(examples)
        rows.append(row)
    return Table("table-3", "Nakov & Kozareva, Table 3: the data", pd.DataFrame(rows), decimals=2)


def _share(flags: Sequence[bool]) -> float:
    return 100 * float(np.mean(flags)) if flags else np.nan
