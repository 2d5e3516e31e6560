"""`relsim compare`."""

from dataclasses import replace
from typing import Annotated

import typer

from relsim_core.commands._options import (
    AsJson,
    Data,
    DataOptions,
    MetricName,
    Negative,
    Note,
    SourceOptions,
    Split,
    TablesFolder,
    TestFile,
    WithDev,
    command_app,
    with_option_groups,
)
from relsim_core.commands._output import check_folder, print_json, progress_bar, write_tables
from relsim_core.commands._systems import chosen_config, chosen_scorer
from relsim_core.evaluation.comparison import SideBySide
from relsim_core.evaluation.public import check_run_name, named_run
from relsim_core.evaluation.results import Result
from relsim_core.evaluation.summary import evaluate

app = command_app()


@app.command()
@with_option_groups
def compare(
    data: Data,
    runs: Annotated[
        list[str],
        typer.Argument(metavar="RUN...", help="A system's name, a recorded run's number, or a file of predictions."),
    ],
    *,
    test: TestFile = None,
    data_options: DataOptions,
    source_options: SourceOptions,
    metric: MetricName = None,
    negative: Negative = None,
    split: Split = None,
    with_dev: WithDev = False,
    note: Note = "",
    out: TablesFolder = None,
    as_json: AsJson = False,
) -> None:
    """Score systems, recorded runs and your own predictions on the same examples, and test their differences."""
    check_folder(out)
    for run in runs:
        check_run_name(run)
    scorer = replace(chosen_scorer(data, test, data_options, metric, negative), with_dev=with_dev)

    def of_system(system: str) -> Result:
        config = chosen_config(source_options, system, scorer.metric, data_options.corrected)
        with progress_bar() as progress:
            return scorer.of_evaluation(evaluate(scorer.dataset, config, progress, split, with_dev), note)

    compared = SideBySide.of(scorer.dataset, [named_run(scorer, run, of_system, note) for run in runs])
    for remark in compared.remarks:
        typer.echo(remark, err=True)
    tables = [compared.scores_table(), compared.differences_table()] if len(runs) > 1 else [compared.scores_table()]
    if out:
        write_tables(tables, out, data, test, source_options.corpus, source_options.model, runs)
    if as_json:
        print_json(compared.to_dict())
        return
    typer.echo("\n\n".join(replace(table, decimals=2).to_text() for table in tables))
    for name, result in zip(compared.names, compared.results, strict=True):
        typer.echo(f"\n{name}\n{result.run.provenance_text()}")
