"""`relsim export`."""

from typing import Annotated

import typer

from relsim_core.annotation.export import annotated, removed_rows, with_predictions, with_test_part
from relsim_core.commands._data import write_dataset
from relsim_core.commands._options import (
    Data,
    Model,
    OutFile,
    OutFormat,
    OutPart,
    ReadingOptions,
    TestFile,
    command_app,
    with_option_groups,
)
from relsim_core.commands._output import check_output, progress_bar
from relsim_core.data.parts import only_part
from relsim_core.data.writing import format_for
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.store import Workspace
from relsim_core.workspace.updating import record_export

app = command_app()


@app.command()
@with_option_groups
def export(
    data: Data,
    out: OutFile,
    *,
    to: OutFormat = None,
    part: OutPart = None,
    annotators: Annotated[bool, typer.Option("--annotators", help="Add who gave which label.")] = False,
    history: Annotated[bool, typer.Option("--history", help="Add every label, skip and undo.")] = False,
    predict: Annotated[
        bool, typer.Option("--predict", help="Let a model label the examples that have no label.")
    ] = False,
    removed: Annotated[
        bool, typer.Option("--removed", help="Write instead the rows that updates removed, with their labels.")
    ] = False,
    model: Model = None,
    test: TestFile = None,
    reading: ReadingOptions,
) -> None:
    """Write a dataset with your labels, corrections, tags and notes."""
    format = to or format_for(out)
    check_output(out, data, test, model)
    workspace = Workspace.default()
    gather = removed_rows if removed else annotated
    source = load_dataset(data, workspace=workspace, **reading.keywords)
    result = gather(workspace, source, annotators, history)
    if test:
        test_part = load_dataset(test, skip_bad=reading.skip_bad, unlinked=reading.unlinked, workspace=workspace)
        result = with_test_part(result, annotated(workspace, test_part, annotators, history))
    if predict:
        with progress_bar() as progress:
            result = with_predictions(result, model or DEFAULT_MODEL, progress)
    result = result.for_format(format)
    for notice in result.notices:
        typer.echo(notice, err=True)
    write_dataset(only_part(result.dataset, part) if part else result.dataset, out, format, result.columns)
    record_export(workspace, source)
