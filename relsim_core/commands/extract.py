"""`relsim extract`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._options import AsJson, command_app
from relsim_core.commands._output import check_output, print_json, progress_bar
from relsim_core.errors import RelSimError
from relsim_core.extraction.corpus import Summary, check_suffix, extract_files
from relsim_core.extraction.extractor import Extractor
from relsim_core.extraction.models import extractor_of
from relsim_core.extraction.terms import TermLists
from relsim_core.mining.corpus.shards import find_shards
from relsim_core.models.saved_model import load
from relsim_core.wording import counted

app = command_app()


@app.command()
def extract(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="What `train` wrote.")],
    text: Annotated[list[str], typer.Argument(metavar="TEXT...", help="Files, folders or globs, as for --corpus.")],
    out: Annotated[Path, typer.Option(help=".jsonl for a line for each document; .csv, .tsv or .xlsx for the facts.")],
    terms: Annotated[
        list[str] | None,
        typer.Option(metavar="[TYPE=]FILE", help="A term a line. TYPE is the file's name if not given. Repeatable."),
    ] = None,
    finder: Annotated[
        list[str] | None, typer.Option(help="learned, terms or nouns. Repeatable. Default: what suits the model.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0.05, max=1, help="The lowest confidence to keep. Default: the model's.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to extract on.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find mentions and their relations in raw text. A stopped run resumes."""
    term_files = [_type_and_file(option) for option in terms or ()]
    check_suffix(out)
    check_output(out, model, text, [file for _, file in term_files])
    find_shards(tuple(text))
    lists = TermLists.read((name, file.name, file.read_bytes()) for name, file in term_files)
    with progress_bar() as progress:
        extractor = extractor_of(load(model), lists, finder or (), progress)
        threshold = extractor.threshold if threshold is None else threshold
        summary = extract_files(extractor, text, out, threshold, scheduler, progress)
    _report(extractor, summary, out, threshold, as_json)


def _type_and_file(option: str) -> tuple[str, Path]:
    name, _, path = ("", "", option) if Path(option).is_file() else option.partition("=")
    file = Path(path or option).expanduser()
    if not file.is_file():
        raise RelSimError(f"There is no term list {file}.")
    return name.strip() or file.stem, file


def _report(extractor: Extractor, summary: Summary, out: Path, threshold: float, as_json: bool) -> None:
    for reason in summary.first_skipped:
        typer.echo(f"Skipped a sentence of {reason}", err=True)
    if unnamed := summary.skipped - len(summary.first_skipped):
        typer.echo(f"Skipped {unnamed:,} more. A .jsonl output names them all.", err=True)
    if advice := extractor.advice():
        typer.echo(advice, err=True)
    if as_json:
        tally = extractor.held_out.at(threshold) if extractor.held_out else None
        held_out = tally and {"precision": tally.precision, "recall": tally.recall, "relations": tally.marked}
        print_json(asdict(summary) | {"threshold": threshold, "finders": extractor.finders.names, "held_out": held_out})
        return
    found = counted(summary.relations, "relation")
    if summary.facts is not None:
        found = f"{counted(summary.facts, 'fact')} from {found}"
    resumed = f", {summary.resumed:,} of them from an earlier run" if summary.resumed else ""
    typer.echo(f"Wrote {out}: {found} in {counted(summary.documents, 'document')}{resumed}.")
    if measured := extractor.measured(threshold):
        typer.echo(measured)
