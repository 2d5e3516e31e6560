"""`relsim export`."""

from typing import Annotated

import typer

from relsim_core.commands._shared import (
    Data,
    Model,
    OutFile,
    OutFormat,
    OutPart,
    SkipBad,
    TestFile,
    check_output,
    progress_bar,
    write_dataset,
)

app = typer.Typer()


@app.command()
def export(
    data: Data,
    out: OutFile,
    to: OutFormat = None,
    part: OutPart = None,
    annotators: Annotated[bool, typer.Option("--annotators", help="Add who gave which label.")] = False,
    history: Annotated[bool, typer.Option("--history", help="Add every label, skip and undo.")] = False,
    predict: Annotated[
        bool, typer.Option("--predict", help="Let a model label the examples that have no label.")
    ] = False,
    model: Model = None,
    test: TestFile = None,
    skip_bad: SkipBad = False,
) -> None:
    """Write a dataset with your labels, corrections, tags and notes."""
    from relsim_core.annotation.export import annotated
    from relsim_core.data.parts import only_part
    from relsim_core.data.writing import format_for
    from relsim_core.encoder.language_model import DEFAULT_MODEL
    from relsim_core.workspace.loading import load_dataset

    format = to or format_for(out)
    check_output(out, data, test)
    source = load_dataset(data, test, skip_bad)
    with progress_bar() as progress:
        dataset, notices = annotated(source, annotators, history, predict, model or DEFAULT_MODEL, progress)
    for notice in notices:
        typer.echo(notice, err=True)
    write_dataset(only_part(dataset, part) if part else dataset, out, format)
