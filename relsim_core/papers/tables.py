"""Either paper's tables, on any dataset."""

from dataclasses import replace

from relsim_core.data.dataset import Dataset
from relsim_core.errors import RelSimError
from relsim_core.evaluation.tables import Table
from relsim_core.models.systems import Recipe
from relsim_core.progress import Progress, silent


def default_paper(dataset: Dataset) -> str:
    """Paper A treats binary tasks, and paper B one multi-way task."""
    return "b" if len(dataset.tasks) == 1 and len(dataset.tasks[0].labels) > 2 else "a"


def paper_tables(dataset: Dataset, paper: str | None, recipe: Recipe, progress: Progress = silent) -> list[Table]:
    paper = (paper or default_paper(dataset)).lower()
    if paper == "a":
        from relsim_core.papers.paper_a import paper_a_tables

        return paper_a_tables(dataset, recipe.source, recipe.metric, progress)
    if paper != "b":
        raise RelSimError(f"Unknown paper {paper!r}. Choose a or b.")
    from relsim_core.papers.paper_b import paper_b_tables

    if len(dataset.tasks) == 1:
        return paper_b_tables(dataset.tasks[0], progress, dataset.benchmark == "semeval2010", recipe.metric)
    return [
        replace(table, name=f"{table.name}-task-{number}", title=f"{table.title} ({task.name})")
        for number, task in enumerate(dataset.tasks, 1)
        for table in paper_b_tables(task, progress, False, recipe.metric)
    ]
