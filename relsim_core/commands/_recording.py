"""Options and output of the commands whose scores go into the run log."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relsim_core.commands._shared import check_output

if TYPE_CHECKING:
    from relsim_core.evaluation.results import Scorer
    from relsim_core.evaluation.tables import Table

Note = Annotated[str, typer.Option(help="A note to keep with the run in the run log.")]
GuidedByTest = Annotated[
    bool, typer.Option("--guided-by-test", help="Say in the signature that test examples guided these settings.")
]
TablesFolder = Annotated[
    Path | None, typer.Option("--out", help="Also write each table to this folder as CSV and LaTeX.")
]


def chosen_scorer(
    data: str,
    *,
    test: Path | None = None,
    task: str | None = None,
    skip_bad: bool = False,
    unlinked: str | None = None,
    symmetric: Sequence[str] | None = None,
    corrected: bool = False,
    metric: str | None = None,
    negative: str | None = None,
    with_dev: bool = False,
) -> "Scorer":
    """It holds the data as these options load it, and the metric that they ask for."""
    from dataclasses import replace

    from relsim_core.evaluation.results import Scorer
    from relsim_core.evaluation.scorers import dataset_metric
    from relsim_core.evaluation.signature import DataChoice
    from relsim_core.workspace.store import Workspace

    choice = DataChoice(data, str(test) if test else None, task, skip_bad, unlinked, tuple(symmetric or ()))
    scorer = Scorer.load(Workspace.default(), choice, corrected)
    return replace(scorer, metric=dataset_metric(scorer.dataset, metric, negative), with_dev=with_dev)


def check_folder(folder: Path | None) -> None:
    from relsim_core.errors import RelSimError

    if folder and folder.exists() and not folder.is_dir():
        raise RelSimError(f"{folder} is a file. Give --out a folder for the tables.")


def write_tables(tables: Sequence["Table"], folder: Path, *inputs: str | Path | Sequence[str] | None) -> None:
    """None is written if any would replace one of the `inputs`."""
    from relsim_core.storage import write_whole

    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / f"{table.name}.csv": table.to_csv() for table in tables}
    files |= {folder / f"{table.name}.tex": table.to_latex().encode() for table in tables}
    for path in files:
        check_output(path, *inputs)
    for path, content in files.items():
        write_whole(path, content)
