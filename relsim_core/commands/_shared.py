"""Options and output that the commands share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relsim_core.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="sample, sample-multiway, semeval2007, semeval2010, an imported dataset's name, or a path.",
    ),
]
TestFile = Annotated[Path | None, typer.Option("--test", help="A file to use as the test part.")]
SkipBad = Annotated[bool, typer.Option("--skip-bad", help="List bad records and go on without them.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SystemName = Annotated[str, typer.Option("--system", help="neighbours, kernel or maxent.")]
Model = Annotated[str | None, typer.Option("--model", help="A masked language model, by name or folder.")]
Corpus = Annotated[
    list[str] | None, typer.Option("--corpus", help="Mine this file, folder or glob. Repeatable.")
]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Progress on standard error: a bar on a terminal, a line a stage elsewhere."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True, markup=False, highlight=False)
    with Bars(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bars:
        bar = bars.add_task("", visible=False)
        shown = ""

        def report(stage: str, done: int, total: int) -> None:
            from rich.markup import escape

            nonlocal shown
            if stage != shown:
                shown = stage
                bars.reset(bar, description=escape(stage), visible=True)
                if not console.is_terminal:
                    console.print(f"{stage}...")
            bars.update(bar, completed=done, total=total)

        yield report


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, ensure_ascii=False))


def print_table(table: "pd.DataFrame", title: str = "", decimals: int = 1) -> None:
    if title:
        typer.echo(title)
    typer.echo(table.to_string(index=False, float_format=f"%.{decimals}f", na_rep="") + "\n")
