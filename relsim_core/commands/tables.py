"""`relsim tables`."""

from dataclasses import replace
from typing import Annotated

import typer

from relsim_core.commands._choices import (
    Corrected,
    MetricName,
    MorePatterns,
    Negative,
    SourceName,
    Split,
    TaskName,
    WithDev,
    chosen_config,
)
from relsim_core.commands._recording import TablesFolder, check_folder, chosen_scorer, write_tables
from relsim_core.commands._shared import (
    AsJson,
    Corpus,
    Data,
    Model,
    SkipBad,
    Symmetric,
    TestFile,
    Unlinked,
    print_json,
    progress_bar,
)

app = typer.Typer()
Paper = Annotated[
    str | None,
    typer.Option(help="nakov-kozareva or jamison. Default: jamison for multi-way sentences only."),
]


@app.command()
def tables(
    data: Data,
    test: TestFile = None,
    task: TaskName = None,
    paper: Paper = None,
    out: TablesFolder = None,
    metric: MetricName = None,
    negative: Negative = None,
    split: Split = None,
    with_dev: WithDev = False,
    model: Model = None,
    corpus: Corpus = None,
    source: SourceName = None,
    more_patterns: MorePatterns = False,
    corrected: Corrected = False,
    skip_bad: SkipBad = False,
    unlinked: Unlinked = None,
    symmetric: Symmetric = None,
    as_json: AsJson = False,
) -> None:
    """Compute a paper's tables, beside the published figures."""
    from relsim_core.papers.tables import PAPERS_SOURCE, paper_tables

    check_folder(out)
    scorer = chosen_scorer(
        data,
        test=test,
        task=task,
        skip_bad=skip_bad,
        unlinked=unlinked,
        symmetric=symmetric,
        corrected=corrected,
        metric=metric,
        negative=negative,
    )
    source = source or (None if corpus else PAPERS_SOURCE)
    config = replace(
        chosen_config("neighbours", model, source, corpus, more_patterns, None, corrected), metric=scorer.metric
    )
    with progress_bar() as progress:
        computed = paper_tables(
            scorer.dataset, paper, config, scorer.circumstances, split or "random", with_dev, progress
        )
    if out:
        write_tables(computed, out, data, test, corpus, model)
    (signature,), (command,) = computed[0].signatures, computed[0].commands
    if as_json:
        print_json({table.name: table.records() for table in computed} | {"signature": signature, "command": command})
    else:
        typer.echo("\n\n".join(table.to_text() for table in computed))
        typer.echo(f"\nSignature: {signature}\nReproduce: {command}")
