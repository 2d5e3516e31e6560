"""`relsim convert`."""

from typing import Annotated

import typer

from relsim_core.commands._data import chosen_columns, write_dataset
from relsim_core.commands._options import (
    Columns,
    Header,
    OutFile,
    OutFormat,
    OutPart,
    ReadingOptions,
    TestFile,
    command_app,
    with_option_groups,
)
from relsim_core.commands._output import check_output
from relsim_core.data.parts import only_part
from relsim_core.data.writing import format_for
from relsim_core.workspace.loading import load_dataset

app = command_app()


@app.command()
@with_option_groups
def convert(
    source: Annotated[str, typer.Argument(metavar="IN", help="A dataset's name, or a file, folder or archive.")],
    out: OutFile,
    *,
    to: OutFormat = None,
    part: OutPart = None,
    columns: Columns = None,
    header: Header = None,
    test: TestFile = None,
    reading: ReadingOptions,
) -> None:
    """Write a dataset in another format, and say what that format cannot hold."""
    format = to or format_for(out)
    if not out.is_dir():  # brat's files may go to an empty folder, which the writer checks
        check_output(out, source, test)
    dataset = load_dataset(source, test, choices=chosen_columns(columns, header), **reading.keywords)
    write_dataset(only_part(dataset, part) if part else dataset, out, format, as_given=False)
