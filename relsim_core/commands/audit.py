"""`relsim audit`."""

from typing import Annotated

import pandas as pd
import typer

from relsim_core.annotation.doubts import audit_dataset
from relsim_core.commands._options import AsJson, Data, Model, ReadingOptions, command_app, with_option_groups
from relsim_core.commands._output import print_json, progress_bar
from relsim_core.evaluation.tables import Table
from relsim_core.models.config import Config
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.store import Workspace

app = command_app()
_SHOWN = 25


@app.command()
@with_option_groups
def audit(
    data: Data,
    *,
    system: Annotated[str | None, typer.Option(help="Default: kernel, or maxent with no language model.")] = None,
    model: Model = None,
    top: Annotated[
        int | None, typer.Option(min=1, help=f"How many to list. By default {_SHOWN}, and all with --json.")
    ] = None,
    original: Annotated[bool, typer.Option("--original", help="Ignore your corrections.")] = False,
    reading: ReadingOptions,
    as_json: AsJson = False,
) -> None:
    """List the training labels that are most likely wrong, worst first."""
    workspace = Workspace.default()
    dataset = load_dataset(data, workspace=workspace, **reading.keywords)
    config = Config.of(system or "kernel", model) if system or model else None
    with progress_bar() as progress:
        doubts = audit_dataset(workspace, dataset, config, original, progress)
    for notice in doubts.notices:
        typer.echo(notice, err=True)
    if doubts.corrected:
        typer.echo("These are the labels with your corrections; --original audits the source's.", err=True)
    rows = doubts.rows[: top or (None if as_json else _SHOWN)]
    if as_json:
        print_json({"system": doubts.system, "corrected": doubts.corrected, "suspects": rows})
    elif rows:
        title = f"The worst {len(rows)} of the {len(doubts.rows)} labels that {doubts.system} contradicts"
        table = pd.DataFrame(rows).drop(columns=["task"] if len(dataset.tasks) == 1 else [])
        typer.echo(Table("suspects", title, table).to_text())
    else:
        typer.echo(f"The {doubts.system} system contradicts no training label.")
