"""Either paper's tables, on any dataset."""

import shlex
from dataclasses import replace

from relsim_core.data.dataset import Dataset
from relsim_core.errors import RelSimError
from relsim_core.evaluation.protocol import PreparedTask, prepare, scored_part
from relsim_core.evaluation.signature import Circumstances, Signature, metric_arguments, protocol_arguments
from relsim_core.evaluation.tables import Table
from relsim_core.models.config import Config
from relsim_core.papers.jamison import jamison_tables
from relsim_core.papers.nakov_kozareva import nakov_kozareva_tables
from relsim_core.progress import Progress, silent

NAKOV_KOZAREVA, JAMISON = "nakov-kozareva", "jamison"
AUTHORS = {NAKOV_KOZAREVA: "Nakov & Kozareva", JAMISON: "Jamison"}
PAPERS_SOURCE = "model"
"""The evidence that is nearest to Nakov and Kozareva's: for the nouns, apart from their sentence."""
_BY_LETTER = {"a": NAKOV_KOZAREVA, "b": JAMISON}


def has_sentences(dataset: Dataset) -> bool:
    return all(any(example.has_sentence for example in task.train) for task in dataset.tasks)


def chosen_paper(dataset: Dataset, name: str | None) -> str:
    """By default Jamison's for one multi-way task with sentences, and else Nakov and Kozareva's."""
    if name is None:
        is_multiway = len(dataset.tasks) == 1 and len(dataset.tasks[0].labels) > 2
        return JAMISON if is_multiway and has_sentences(dataset) else NAKOV_KOZAREVA
    paper = _BY_LETTER.get(name.lower(), name.lower())
    if paper not in AUTHORS:
        raise RelSimError(f"Unknown paper {name!r}. Choose {NAKOV_KOZAREVA} or {JAMISON}.")
    if paper == JAMISON and not has_sentences(dataset):
        raise RelSimError(f"Jamison's tables are about the grammar of sentences, and {dataset.name} has bare pairs.")
    return paper


def paper_tables(
    dataset: Dataset,
    paper: str | None,
    config: Config,
    circumstances: Circumstances,
    split: str,
    with_dev: bool,
    progress: Progress = silent,
) -> list[Table]:
    """`config` gives the metric and, for Nakov and Kozareva's tables, the source of evidence."""
    paper = chosen_paper(dataset, paper)
    tasks = [prepare(task, split, with_dev) for task in dataset.tasks]
    metrics = [config.metric or task.metric for task in tasks]
    # The tables choose their own settings, so none that the user picked has a part in them.
    evidence = Config(AUTHORS[paper], config.model, config.source)
    mines = paper == NAKOV_KOZAREVA
    signature = Signature.of(dataset, metrics, _method(tasks), [evidence] if mines else AUTHORS[paper], circumstances)

    command = ""
    if circumstances.data:
        words = ["relsim", "tables", *circumstances.data.arguments(), "--paper", paper, *metric_arguments(metrics)]
        if mines:
            _flag, _system, *evidence_arguments = evidence.arguments()
            words += evidence_arguments
        command = shlex.join(words + protocol_arguments(split, with_dev, signature.is_corrected))

    # Published figures stand only beside scores on the benchmark itself.
    prepared = replace(dataset, tasks=tuple(tasks), benchmark=None if signature.warning else dataset.benchmark)
    return [
        replace(
            table,
            note=f"{table.note} {signature.warning}".strip(),
            signatures=[signature.text],
            commands=[command],
            second_panel=next((name for name in table.frame if "paper" in name.lower()), ""),
        )
        for table in _tables(prepared, paper, config, progress)
    ]


def _method(tasks: list[PreparedTask]) -> str:
    parts = [scored_part(task)[0] for task in tasks]
    methods = (task.folds_method if part == "folds" else part for task, part in zip(tasks, parts, strict=True))
    method = " and ".join(dict.fromkeys(methods))
    return f"{method}, dev in training" if any(task.with_dev for task in tasks) else method


def _tables(dataset: Dataset, paper: str, config: Config, progress: Progress) -> list[Table]:
    if paper == NAKOV_KOZAREVA:
        return nakov_kozareva_tables(dataset, config.source, config.metric, progress)
    if len(dataset.tasks) == 1:
        return jamison_tables(dataset.tasks[0], progress, dataset.benchmark == "semeval2010", config.metric)
    return [
        replace(table, name=f"{table.name}-task-{number}", title=f"{table.title} ({task.name})")
        for number, task in enumerate(dataset.tasks, 1)
        for table in jamison_tables(task, progress, False, config.metric)
    ]
