"""`relsim tables`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._choices import MorePatterns, SourceName, chosen_data, chosen_recipe
from relsim_core.commands._shared import AsJson, Corpus, Data, Model, SkipBad, TestFile, print_json, progress_bar

app = typer.Typer()


@app.command()
def tables(
    data: Data,
    test: TestFile = None,
    paper: Annotated[str | None, typer.Option(help="a or b. Default: b for multi-way data, else a.")] = None,
    out: Annotated[Path | None, typer.Option(help="Also write each table to this folder as CSV and LaTeX.")] = None,
    model: Model = None,
    corpus: Corpus = None,
    source: SourceName = None,
    more_patterns: MorePatterns = False,
    skip_bad: SkipBad = False,
    as_json: AsJson = False,
) -> None:
    """Compute a paper's tables, beside the published figures."""
    from relsim_core.papers.tables import paper_tables

    dataset = chosen_data(data, test, skip_bad)
    recipe = chosen_recipe(model=model, source=source, corpus=corpus, more_patterns=more_patterns)
    with progress_bar() as progress:
        computed = paper_tables(dataset, paper, recipe, progress)
    if out:
        out.mkdir(parents=True, exist_ok=True)
        for table in computed:
            (out / f"{table.name}.csv").write_bytes(table.to_csv())
            (out / f"{table.name}.tex").write_text(table.to_latex(), "utf-8")
    if as_json:
        print_json({table.name: json.loads(table.frame.to_json(orient="records")) for table in computed})
    else:
        typer.echo("\n\n".join(table.to_text() for table in computed))
