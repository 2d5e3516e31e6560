"""Options and output that the commands share."""

import glob
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relsim_core.errors import RelSimError
from relsim_core.progress import Progress

if TYPE_CHECKING:
    from relsim_core.data.dataset import Dataset
    from relsim_core.data.formats.table_writing import Added

Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="sample, sample-multiway, sample-documents, semeval2007, semeval2010, an imported dataset, or a path.",
    ),
]
TestFile = Annotated[Path | None, typer.Option("--test", help="A file to use as the test part.")]
SkipBad = Annotated[bool, typer.Option("--skip-bad", help="List bad records and go on without them.")]
Unlinked = Annotated[
    str | None,
    typer.Option(
        "--unlinked",
        help="What two unlinked mentions of an annotated sentence are: negative (the default), unlabelled or skip.",
    ),
]
Symmetric = Annotated[
    list[str] | None,
    typer.Option("--symmetric", metavar="LABEL", help="A relation that holds in either order. Repeatable."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Model = Annotated[str | None, typer.Option("--model", help="A masked language model, by name or folder.")]
Corpus = Annotated[list[str] | None, typer.Option("--corpus", help="Mine this file, folder or glob. Repeatable.")]
OutFile = Annotated[
    Path,
    typer.Argument(
        metavar="OUT",
        help="Ends in .csv, .tsv, .xlsx, .jsonl (OpenNRE), .json (TACRED), .txt (SemEval) or .zip (brat). "
        "With --to brat, any other name is a new folder.",
    ),
]
OutFormat = Annotated[
    str | None,
    typer.Option(
        help="csv, tsv, xlsx, opennre, tacred, semeval, brat, spert, doccano or labelstudio, whatever OUT ends in."
    ),
]
OutPart = Annotated[str | None, typer.Option(help="Write only train, dev, test or unlabelled.")]


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Progress on standard error: a bar on a terminal, a line a stage elsewhere."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True, markup=False, highlight=False)
    with Bars(console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal) as bars:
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


def check_output(out: Path, *inputs: str | Path | Sequence[str | Path] | None) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace something that is read.

    Give every option that names a file, folder or glob to read. The workspace and its corpus always count.
    """
    if out.is_dir():
        raise RelSimError(f"{out} is a folder. Name a file to write, such as {out / 'out.csv'}.")
    if not out.parent.is_dir():
        raise RelSimError(f"There is no folder {out.parent} to write {out.name} in.")
    if not out.exists():
        return
    if not out.is_file():
        raise RelSimError(f"{out} is a pipe or a device. Name a file to write.")
    from relsim_core.mining.corpus.saved import saved_corpus
    from relsim_core.workspace.store import Workspace

    workspace = Workspace.default()
    corpus = saved_corpus(workspace)
    read: list[str | Path] = [workspace.root, *(corpus.paths if corpus else ())]
    for given in filter(None, inputs):
        read += [given] if isinstance(given, str | Path) else given
    if any(file.samefile(out) for pattern in read for file in _files_behind(pattern)):
        raise RelSimError(f"{out} is part of the input, and would be overwritten. Give the output another name.")


def _files_behind(pattern: str | Path) -> Iterator[Path]:
    """A file with its brat partner, or all that a folder or a glob holds."""
    from relsim_core.data.files import paths_in

    spelled = os.path.expanduser(pattern)  # noqa: PTH111 - pathlib raises on an unknown user
    matches = [spelled] if os.path.exists(spelled) else glob.glob(spelled, recursive=True)  # noqa: PTH110, PTH207
    for match in map(Path, matches):
        if match.is_dir():
            found = [Path(folder, name) for folder, _, names in os.walk(match) for name in names]
        else:
            found = paths_in(match)
        yield from filter(Path.is_file, found)


def write_dataset(
    dataset: "Dataset", out: Path, format: str | None = None, columns: "Added | None" = None, as_given: bool = True
) -> None:
    """By default in the format that the name ends in. What the format cannot hold goes to standard error."""
    from relsim_core.data.writing import save
    from relsim_core.wording import counted

    for loss in save(dataset, out, format, columns, as_given):
        typer.echo(f"Not kept: {loss}", err=True)
    typer.echo(f"Wrote {counted(len(dataset.examples), 'example')} to {out}.")
