"""What the commands print, and the checks before they write."""

import glob
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import rich.progress
import typer
from rich.console import Console
from rich.markup import escape

from relsim_core.data.files import paths_in
from relsim_core.errors import RelSimError
from relsim_core.progress import Progress
from relsim_core.storage import write_whole
from relsim_core.workspace.corpus_choice import read_corpus_choice
from relsim_core.workspace.store import Workspace

if TYPE_CHECKING:
    from relsim_core.evaluation.tables import Table

Input = str | Path | Sequence[str | Path] | None
"""The value of an option that names files, folders or globs to read."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Progress on standard error: a bar on a terminal, a line a stage elsewhere."""
    console = Console(stderr=True, markup=False, highlight=False)
    bars = rich.progress.Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )
    bar = bars.add_task("", visible=False)
    shown = ""

    def report(stage: str, done: int, total: int) -> None:
        nonlocal shown
        if stage != shown:
            shown = stage
            bars.reset(bar, description=escape(stage), visible=True)
            if not console.is_terminal:
                console.print(f"{stage}...")
        bars.update(bar, completed=done, total=total)

    with bars:
        yield report


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, ensure_ascii=False))


def check_output(out: Path, *inputs: Input) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace something that is read.

    The workspace and its corpus always count among the inputs.
    """
    if out.is_dir():
        raise RelSimError(f"{out} is a folder. Name a file to write, such as {out / 'out.csv'}.")
    if not out.parent.is_dir():
        raise RelSimError(f"There is no folder {out.parent} to write {out.name} in.")
    if out.exists() and not out.is_file():
        raise RelSimError(f"{out} is a pipe or a device. Name a file to write.")
    if not os.access(out.resolve().parent, os.W_OK):
        raise RelSimError(f"The folder of {out} is read-only. Name a file in another.")
    if not out.exists():
        return
    workspace = Workspace.default()
    corpus = read_corpus_choice(workspace)
    read: list[str | Path] = [workspace.root, *(corpus.paths if corpus else ())]
    for given in filter(None, inputs):
        read += [given] if isinstance(given, str | Path) else given
    if any(file.samefile(out) for pattern in read for file in _files_behind(pattern)):
        raise RelSimError(f"{out} is part of the input, and would be overwritten. Give the output another name.")


def _files_behind(pattern: str | Path) -> Iterator[Path]:
    """A file with its brat partner, or all that a folder or a glob holds."""
    spelled = os.path.expanduser(pattern)  # noqa: PTH111 - pathlib raises on an unknown user
    matches = [spelled] if os.path.exists(spelled) else glob.glob(spelled, recursive=True)  # noqa: PTH110, PTH207
    for match in map(Path, matches):
        found = match.rglob("*") if match.is_dir() else paths_in(match)
        yield from filter(os.path.isfile, found)


def check_folder(folder: Path | None) -> None:
    if folder and folder.exists() and not folder.is_dir():
        raise RelSimError(f"{folder} is a file. Name a folder to write in.")


def write_tables(tables: Sequence["Table"], folder: Path, *inputs: Input) -> None:
    """None is written if any would replace one of the `inputs`."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / f"{table.name}.csv": table.to_csv() for table in tables}
    files |= {folder / f"{table.name}.tex": table.to_latex().encode() for table in tables}
    for path in files:
        check_output(path, *inputs)
    for path, content in files.items():
        write_whole(path, content)
