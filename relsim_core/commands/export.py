from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._shared import Data, Model, SkipBad, TestFile, progress_bar
from relsim_core.errors import RelSimError

app = typer.Typer()


@app.command()
def export(
    data: Data,
    out: Annotated[
        Path,
        typer.Argument(
            metavar="OUT",
            help="Ends in .csv, .tsv, .xlsx, .jsonl (OpenNRE), .json (TACRED) or .txt (SemEval).",
        ),
    ],
    to: Annotated[
        str | None, typer.Option(help="csv, tsv, xlsx, opennre, tacred or semeval, whatever OUT ends in.")
    ] = None,
    part: Annotated[str | None, typer.Option(help="Write only train, test or unlabelled.")] = None,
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
    from relsim_core.data import writing
    from relsim_core.data.loading import load_dataset
    from relsim_core.data.parts import only_part
    from relsim_core.data.records import counted
    from relsim_core.mining.language_model import DEFAULT_MODEL
    from relsim_core.workspace import atomic_write

    format = to or writing.format_for(out)
    inputs = [Path(given).expanduser().resolve() for given in (data, test) if given]
    if out.exists() and any(out.resolve().is_relative_to(path) for path in inputs):
        raise RelSimError(f"{out} is part of the input, and would be overwritten. Give OUT another name.")
    if not out.parent.is_dir():
        raise RelSimError(f"There is no folder {out.parent} to write {out.name} in.")
    with progress_bar() as progress:
        source = load_dataset(data, test, skip_bad)
        dataset, notices = annotated(source, annotators, history, predict, model or DEFAULT_MODEL, progress)
    dataset = only_part(dataset, part) if part else dataset
    written = writing.export(dataset, format)
    with atomic_write(out) as scratch:
        scratch.write_bytes(written.content)
    for line in (*notices, *(f"Not kept: {loss}" for loss in written.losses)):
        typer.echo(line, err=True)
    typer.echo(f"Wrote {counted(len(dataset.examples), 'example')} to {out}.")
