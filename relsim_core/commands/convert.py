from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._shared import SkipBad, TestFile
from relsim_core.errors import RelSimError

app = typer.Typer()


@app.command()
def convert(
    source: Annotated[str, typer.Argument(metavar="IN", help="A dataset's name, or a file, folder or archive.")],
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
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=NAME",
            help="The column, by name or number, of the sentence, modifier, head, label, id, task or split.",
        ),
    ] = None,
    header: Annotated[
        bool | None,
        typer.Option("--header/--no-header", help="Whether a table's first row names its columns."),
    ] = None,
    test: TestFile = None,
    skip_bad: SkipBad = False,
) -> None:
    """Write a dataset in another format, and say what that format cannot hold."""
    from relsim_core.data.formats.columns import ColumnChoice
    from relsim_core.data.loading import load_dataset
    from relsim_core.data.parts import only_part
    from relsim_core.data.records import counted
    from relsim_core.data.writing import export, format_for
    from relsim_core.workspace import atomic_write

    format = to or format_for(out)
    if out.resolve() in [Path(given).resolve() for given in (source, test) if given]:
        raise RelSimError(f"{out} is the input, and would be overwritten. Give OUT another name.")
    if not out.parent.is_dir():
        raise RelSimError(f"There is no folder {out.parent} to write {out.name} in.")
    dataset = load_dataset(source, test, skip_bad, {"": ColumnChoice.parse(column or [], header)})
    dataset = only_part(dataset, part) if part else dataset
    written = export(dataset, format)
    with atomic_write(out) as scratch:
        scratch.write_bytes(written.content)
    for loss in written.losses:
        typer.echo(f"Not kept: {loss}", err=True)
    typer.echo(f"Wrote {counted(len(dataset.examples), 'example')} to {out}.")
