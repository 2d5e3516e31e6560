"""`relsim import`."""

from typing import Annotated

import typer

from relsim_core.commands._data import chosen_columns
from relsim_core.commands._options import (
    AsJson,
    Columns,
    Header,
    ReadingOptions,
    TestFile,
    command_app,
    with_option_groups,
)
from relsim_core.commands._output import print_json
from relsim_core.errors import RelSimError
from relsim_core.wording import counted
from relsim_core.workspace.importing import import_dataset, update_dataset
from relsim_core.workspace.updating import Update

app = command_app()
_SHOWN = 10


@app.command("import")
@with_option_groups
def import_data(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file, folder or archive in any format.")],
    *,
    name: Annotated[str | None, typer.Option(help="The dataset's name. By default, the file's.")] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Make the file the new version of the dataset NAME; your labels stay.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="With --update: only show what would change.")] = False,
    test: TestFile = None,
    columns: Columns = None,
    header: Header = None,
    reading: ReadingOptions,
    as_json: AsJson = False,
) -> None:
    """Keep a dataset under a name, or bring in a new version of it."""
    choices = chosen_columns(columns, header)
    if update:
        if name is None:
            raise RelSimError("Say which dataset to update, with --name.")
        changes = update_dataset(file, name, test, choices=choices, dry_run=dry_run, **reading.keywords)
        _report(changes, dry_run, as_json)
        return
    if dry_run:
        raise RelSimError("--dry-run goes with --update.")
    dataset = import_dataset(file, name, test, choices=choices, **reading.keywords)
    if as_json:
        print_json({"name": dataset.name, "id": dataset.id, "examples": len(dataset.examples)})
    else:
        typer.echo(f"Imported {counted(len(dataset.examples), 'example')} as {dataset.name}.")


def _report(update: Update, dry_run: bool, as_json: bool) -> None:
    details = update.details()
    if as_json:
        counts = {kind: len(getattr(update, kind)) for kind in ("added", "changed", "removed", "disagreements")}
        about = {"name": update.entry.name, "id": update.entry.id, "applied": not dry_run}
        print_json({**about, **counts, "renamed": update.renamed, "details": details})
        return
    typer.echo("\n".join(update.summary()))
    for kind, rows in details.items():
        if rows:
            typer.echo(f"\n{kind.capitalize()}:")
        for row in rows[:_SHOWN]:
            typer.echo("  " + "; ".join(f"{name}: {cell}" for name, cell in row.items() if cell))
        if len(rows) > _SHOWN:
            typer.echo(f"  and {len(rows) - _SHOWN:,} more, which --json lists")
    typer.echo("\nNothing was changed." if dry_run else f"\nUpdated {update.entry.name}.")
