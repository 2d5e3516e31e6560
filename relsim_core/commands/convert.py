"""`relsim convert`."""

from typing import Annotated

import typer

from relsim_core.commands._shared import (
    OutFile,
    OutFormat,
    OutPart,
    SkipBad,
    Symmetric,
    TestFile,
    Unlinked,
    check_output,
    write_dataset,
)

app = typer.Typer()


@app.command()
def convert(
    source: Annotated[str, typer.Argument(metavar="IN", help="A dataset's name, or a file, folder or archive.")],
    out: OutFile,
    to: OutFormat = None,
    part: OutPart = None,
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
    unlinked: Unlinked = None,
    symmetric: Symmetric = None,
) -> None:
    """Write a dataset in another format, and say what that format cannot hold."""
    from relsim_core.data.formats.columns import ColumnChoice
    from relsim_core.data.parts import only_part
    from relsim_core.data.writing import format_for
    from relsim_core.workspace.loading import load_dataset

    format = to or format_for(out)
    if not out.is_dir():  # brat's files may go to an empty folder, which the writer checks
        check_output(out, source, test)
    choices = {"": ColumnChoice.parse(column or [], header)} if column or header is not None else None
    dataset = load_dataset(source, test, skip_bad, choices, unlinked, symmetric or ())
    write_dataset(only_part(dataset, part) if part else dataset, out, format, as_given=False)
