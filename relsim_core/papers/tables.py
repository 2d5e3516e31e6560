"""Either paper's tables, on any dataset."""

import shlex
from dataclasses import replace

from relsim_core.data.dataset import Dataset
from relsim_core.errors import RelSimError
from relsim_core.evaluation.protocol import PreparedTask, prepare, scored_part
from relsim_core.evaluation.signature import Circumstances, Signature, metric_arguments
from relsim_core.evaluation.tables import Table
from relsim_core.models.config import Config
from relsim_core.papers.paper_a import paper_a_tables
from relsim_core.papers.paper_b import paper_b_tables
from relsim_core.progress import Progress, silent

PAPERS_SOURCE = "model"
"""The evidence that is nearest to paper A's: for the nouns, apart from their sentence."""


def has_sentences(dataset: Dataset) -> bool:
    return all(any(example.has_sentence for example in task.train) for task in dataset.tasks)


def default_paper(dataset: Dataset) -> str:
    """Paper A treats binary tasks and bare pairs, and paper B one multi-way task."""
    return "b" if len(dataset.tasks) == 1 and len(dataset.tasks[0].labels) > 2 and has_sentences(dataset) else "a"


def paper_tables(
    dataset: Dataset,
    paper: str | None,
    config: Config,
    progress: Progress = silent,
    circumstances: Circumstances | None = None,
    split: str = "random",
    with_dev: bool = False,
) -> list[Table]:
    """`config` gives the metric and, for paper A, the source of evidence."""
    paper = (paper or default_paper(dataset)).lower()
    if paper not in ("a", "b"):
        raise RelSimError(f"Unknown paper {paper!r}. Choose a or b.")
    if paper == "b" and not has_sentences(dataset):
        raise RelSimError(f"Paper B's tables are about the grammar of sentences, and {dataset.name} has bare pairs.")
    tasks = [prepare(task, split, with_dev) for task in dataset.tasks]
    # The tables choose their own settings, so none that the user picked has a part in them.
    config, circumstances = replace(config, options=()), circumstances or Circumstances()
    metrics = [config.metric or task.metric for task in tasks]
    made_by = [replace(config, system="paper A")] if paper == "a" else "paper B"
    signature = Signature.of(dataset, metrics, _method(tasks), made_by, circumstances)

    command = ""
    if circumstances.data:
        words = ["relsim", "tables", *circumstances.data.arguments(), "--paper", paper, *metric_arguments(metrics)]
        if paper == "a":
            _, _, *after_the_system = replace(config, metric=None).arguments()
            words += after_the_system
        options = {f"--split={split}": split != "random", "--with-dev": with_dev, "--corrected": signature.is_corrected}
        command = shlex.join(words + [option for option, is_given in options.items() if is_given])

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
    if paper == "a":
        return paper_a_tables(dataset, config.source, config.metric, progress)
    if len(dataset.tasks) == 1:
        return paper_b_tables(dataset.tasks[0], progress, dataset.benchmark == "semeval2010", config.metric)
    return [
        replace(table, name=f"{table.name}-task-{number}", title=f"{table.title} ({task.name})")
        for number, task in enumerate(dataset.tasks, 1)
        for table in paper_b_tables(task, progress, False, config.metric)
    ]
