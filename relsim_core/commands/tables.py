"""`relsim tables`."""

from dataclasses import replace
from typing import Annotated

import typer

from relsim_core.commands._options import (
    AsJson,
    Data,
    DataOptions,
    MetricName,
    Negative,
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
from relsim_core.papers.tables import PAPERS_SOURCE, paper_tables

app = command_app()
Paper = Annotated[
    str | None,
    typer.Option(help="nakov-kozareva or jamison. Default: jamison for multi-way sentences only."),
]


@app.command()
@with_option_groups
def tables(
    data: Data,
    *,
    test: TestFile = None,
    data_options: DataOptions,
    source_options: SourceOptions,
    paper: Paper = None,
    out: TablesFolder = None,
    metric: MetricName = None,
    negative: Negative = None,
    split: Split = None,
    with_dev: WithDev = False,
    as_json: AsJson = False,
) -> None:
    """Compute a paper's tables, beside the published figures."""
    check_folder(out)
    scorer = chosen_scorer(data, test, data_options, metric, negative)
    if not (source_options.source or source_options.corpus):
        source_options = replace(source_options, source=PAPERS_SOURCE)
    config = chosen_config(source_options, "neighbours", scorer.metric, data_options.corrected)
    with progress_bar() as progress:
        computed = paper_tables(
            scorer.dataset, paper, config, scorer.circumstances, split or "random", with_dev, progress
        )
    if out:
        write_tables(computed, out, data, test, source_options.corpus, source_options.model)
    (signature,), (command,) = computed[0].signatures, computed[0].commands
    if as_json:
        print_json({table.name: table.records() for table in computed} | {"signature": signature, "command": command})
    else:
        typer.echo("\n\n".join(table.to_text() for table in computed))
        typer.echo(f"\nSignature: {signature}\nReproduce: {command}")
