"""`relsim fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._options import command_app
from relsim_core.workspace import downloads
from relsim_core.workspace.store import Workspace

app = command_app()


@app.command()
def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="semeval2007 or semeval2010.")],
    source: Annotated[
        Path | None, typer.Option("--from", help="Use this archive or folder instead of downloading.")
    ] = None,
) -> None:
    """Download a benchmark, check it, and keep it under its name."""
    workspace = Workspace.default()
    if source is None:
        if downloads.is_fetched(name, workspace):
            typer.echo(f"{name} is already here.")
            return
        typer.echo(f"Downloading {downloads.download_url(name)}", err=True)
    dataset = downloads.fetch(name, source, workspace)
    typer.echo(f"{name} is ready: {len(dataset.examples):,} examples.\n{dataset.credit}")
