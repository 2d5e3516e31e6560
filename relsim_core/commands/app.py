"""`relsim app`."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._options import Data, Model, command_app
from relsim_core.extras import has_language_model, language_model_advice
from relsim_core.ui.server import serve
from relsim_core.workspace.loading import available_datasets, load_dataset
from relsim_core.workspace.store import Workspace

app = command_app()


@app.command("app")
def open_app(
    data: Data = "sample",
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default the first free from 8501.")] = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on, for a team, a container or a proxy, such as 0.0.0.0.")
    ] = None,
    model: Model = None,
    browser: Annotated[bool, typer.Option(help="Open a browser tab.")] = True,
) -> None:
    """Open the workbench in the browser. It needs the link that this prints, and listens on this machine only."""
    workspace = Workspace.default()
    if data not in available_datasets(workspace):
        load_dataset(data, workspace=workspace)
        data = str(Path(data).resolve()) if Path(data).exists() else data
    if not has_language_model():
        typer.echo(language_model_advice(), err=True)
    serve(data, model, host, port, browser)
