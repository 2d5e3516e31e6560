"""The run log and comparisons, as Python functions."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeAlias

import pandas as pd
from sklearn.base import clone

from relsim_core.data.dataset import Dataset
from relsim_core.data.formats.json_files import cell_text
from relsim_core.data.metric import Metric
from relsim_core.data.prediction_files import Answer, table_predictions
from relsim_core.errors import RelSimError
from relsim_core.evaluation.comparison import SideBySide
from relsim_core.evaluation.matching import dataset_labels
from relsim_core.evaluation.results import Result, Scorer
from relsim_core.evaluation.run_log import RecordedRun, RunLog
from relsim_core.evaluation.summary import Evaluation, SystemLike, as_system, evaluate
from relsim_core.models.config import Config
from relsim_core.models.registry import SYSTEMS
from relsim_core.workspace.store import Workspace

OwnPredictions: TypeAlias = str | Path | Mapping[str, str] | pd.DataFrame
_log = logging.getLogger("relsim")


def add_predictions(dataset: Dataset, predictions: OwnPredictions, name: str = "", note: str = "") -> RecordedRun:
    """Record labels by id, a table or a file, so that the app and `compare` can open them."""
    result = _of_own(Scorer(Workspace.default(), dataset), predictions, name, note)
    for remark in result.remarks:
        _log.warning("%s", remark)
    return result.recorded()


def record(evaluation: Evaluation, note: str = "") -> RecordedRun:
    """Keep what `evaluate` gave in the run log."""
    return Scorer(Workspace.default(), evaluation.dataset).of_evaluation(evaluation, note).recorded()


def recorded_runs(dataset: Dataset | None = None) -> list[RecordedRun]:
    """The newest first."""
    return RunLog(Workspace.default()).runs(dataset.id if dataset else None)


def compare(
    dataset: Dataset,
    *runs: int | SystemLike | OwnPredictions,
    metric: Metric | None = None,
    split: str | None = None,
    with_dev: bool = False,
) -> SideBySide:
    """Each run is a system or its name, a recorded run or its number, or predictions as `add_predictions` takes."""
    if not runs:
        raise RelSimError("Give at least one run to score.")
    scorer = Scorer(Workspace.default(), dataset, metric=metric, with_dev=with_dev)

    def of_system(system: SystemLike) -> Result:
        with_metric = clone(as_system(system)).set_params(metric=metric)
        return scorer.of_evaluation(evaluate(dataset, with_metric, split=split, with_dev=with_dev))

    def result(run: int | SystemLike | OwnPredictions) -> Result:
        if isinstance(run, RecordedRun):
            return scorer.of_recorded(run.number)
        if isinstance(run, str | int):
            return named_run(scorer, str(run), lambda name: of_system(Config.of(name)))
        return _of_own(scorer, run) if isinstance(run, Path | Mapping | pd.DataFrame) else of_system(run)

    compared = SideBySide.of(dataset, [result(run) for run in runs])
    for remark in compared.remarks:
        _log.warning("%s", remark)
    return compared


def named_run(scorer: Scorer, text: str, of_system: Callable[[str], Result], note: str = "") -> Result:
    """A system's name, a recorded run's number or a file's path, in that order."""
    if text.lower() in SYSTEMS:
        return of_system(text.lower())
    if text.isdecimal():
        return scorer.of_recorded(int(text))
    check_run_name(text)
    return scorer.of_file(Path(text).expanduser(), note=note)


def check_run_name(text: str) -> None:
    if not (text.lower() in SYSTEMS or text.isdecimal() or Path(text).expanduser().is_file()):
        raise RelSimError(
            f"{text!r} is no system ({', '.join(SYSTEMS)}), number of a run (`relsim runs` lists them) "
            "or file of predictions."
        )


def _of_own(scorer: Scorer, predictions: OwnPredictions, name: str = "", note: str = "") -> Result:
    if isinstance(predictions, str | Path):
        return scorer.of_file(Path(predictions).expanduser(), name, note)
    name = name or "your predictions"
    if isinstance(predictions, Mapping):
        answers = [Answer(f"item {n}", str(id), str(label)) for n, (id, label) in enumerate(predictions.items(), 1)]
    else:
        table = predictions.reset_index() if predictions.index.name else predictions
        rows = [list(map(str, table.columns)), *table.map(cell_text).to_numpy().tolist()]
        answers = table_predictions(name, rows, [f"row {n}" for n in range(len(rows))], dataset_labels(scorer.dataset))
    return scorer.of_answers(answers, name, note)
