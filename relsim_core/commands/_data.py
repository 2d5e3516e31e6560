"""The datasets that the commands read and write."""

from pathlib import Path

import typer

from relsim_core.commands._options import DataOptions
from relsim_core.data.dataset import Dataset
from relsim_core.data.formats.columns import ColumnChoice
from relsim_core.data.formats.recognise import Choices
from relsim_core.data.formats.table_writing import Added
from relsim_core.data.writing import save
from relsim_core.wording import counted
from relsim_core.workspace.loading import load_corrected, load_dataset


def chosen_data(data: str, options: DataOptions) -> Dataset:
    if options.corrected:
        dataset, _ = load_corrected(data, **options.keywords)
    else:
        dataset = load_dataset(data, **options.keywords)
    return dataset.only(options.task) if options.task else dataset


def chosen_columns(columns: list[str] | None, header: bool | None) -> Choices | None:
    """What --column and --header say, for every table that is read."""
    if not columns and header is None:
        return None
    return {"": ColumnChoice.parse(columns or [], header)}


def write_dataset(
    dataset: Dataset, out: Path, format: str, columns: Added | None = None, as_given: bool = True
) -> None:
    """What the format cannot hold goes to standard error."""
    for loss in save(dataset, out, format, columns, as_given):
        typer.echo(f"Not kept: {loss}", err=True)
    typer.echo(f"Wrote {counted(len(dataset.examples), 'example')} to {out}.")
