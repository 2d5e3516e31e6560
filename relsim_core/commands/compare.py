"""`relsim compare`."""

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
from relsim_core.commands._recording import Note, TablesFolder, check_folder, chosen_scorer, write_tables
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


@app.command()
def compare(
    data: Data,
    runs: Annotated[
        list[str],
        typer.Argument(metavar="RUN...", help="A system's name, a recorded run's number, or a file of predictions."),
    ],
    test: TestFile = None,
    task: TaskName = None,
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
    note: Note = "",
    out: TablesFolder = None,
    as_json: AsJson = False,
) -> None:
    """Score systems, recorded runs and your own predictions on the same examples, and test their differences."""
    from dataclasses import replace

    from relsim_core.evaluation.comparison import SideBySide
    from relsim_core.evaluation.public import check_run_name, named_run
    from relsim_core.evaluation.results import Result
    from relsim_core.evaluation.summary import evaluate

    check_folder(out)
    for run in runs:
        check_run_name(run)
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
        with_dev=with_dev,
    )

    def of_system(system: str) -> Result:
        config = replace(
            chosen_config(system, model, source, corpus, more_patterns, None, corrected), metric=scorer.metric
        )
        with progress_bar() as progress:
            return scorer.of_evaluation(evaluate(scorer.dataset, config, progress, split, with_dev), note)

    compared = SideBySide.of(scorer.dataset, [named_run(scorer, run, of_system, note) for run in runs])
    for remark in compared.remarks:
        typer.echo(remark, err=True)
    tables = [compared.scores_table(), compared.differences_table()] if len(runs) > 1 else [compared.scores_table()]
    if out:
        write_tables(tables, out, data, test, corpus, model, runs)
    if as_json:
        print_json(compared.to_dict())
        return
    typer.echo("\n\n".join(replace(table, decimals=2).to_text() for table in tables))
    for name, result in zip(compared.names, compared.results, strict=True):
        typer.echo(f"\n{name}\n{result.run.provenance_text()}")
