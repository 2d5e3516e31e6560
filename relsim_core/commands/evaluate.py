"""`relsim evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._options import (
    AsJson,
    Data,
    DataOptions,
    MetricName,
    Negative,
    Note,
    Split,
    SystemOptions,
    TestFile,
    WithDev,
    command_app,
    with_option_groups,
)
from relsim_core.commands._output import check_output, print_json, progress_bar
from relsim_core.commands._systems import chosen_scorer, chosen_settings, task_configs
from relsim_core.data.answers import write_answers
from relsim_core.errors import RelSimError
from relsim_core.evaluation import summary
from relsim_core.evaluation.results import Scorer
from relsim_core.evaluation.significance import mean_score
from relsim_core.evaluation.summary import Evaluation
from relsim_core.evaluation.tables import Table, number, relation_table
from relsim_core.extraction.end_to_end import evaluate_end_to_end
from relsim_core.extraction.recording import record_end_to_end
from relsim_core.models.config import Config
from relsim_core.models.registry import MOST_ACCURATE, default_system

app = command_app()
FindMentions = Annotated[bool, typer.Option("--find-mentions", help="Score end to end: find the mentions too.")]
GuidedByTest = Annotated[
    bool, typer.Option("--guided-by-test", help="Say in the signature that test examples guided these settings.")
]


@app.command()
@with_option_groups
def evaluate(
    data: Data,
    *,
    test: TestFile = None,
    data_options: DataOptions,
    system_options: SystemOptions,
    metric: MetricName = None,
    negative: Negative = None,
    split: Split = None,
    with_dev: WithDev = False,
    channels: Annotated[bool, typer.Option("--channels", help="Also score it without each channel.")] = False,
    predictions: Annotated[Path | None, typer.Option(help="Write id<TAB>label answers here.")] = None,
    find_mentions: FindMentions = False,
    note: Note = "",
    guided_by_test: GuidedByTest = False,
    as_json: AsJson = False,
) -> None:
    """Fit a system on the training part, and score it on the test part, else the dev part, else in folds."""
    if find_mentions and (predictions or channels or split):
        raise RelSimError("--find-mentions takes no --predictions, --channels or --split.")
    if predictions:
        check_output(predictions, data, test, system_options.corpus, system_options.model)
    scorer, corrected = chosen_scorer(data, test, data_options, metric, negative), data_options.corrected
    default = MOST_ACCURATE if find_mentions else default_system(scorer.dataset.tasks)
    configs = task_configs(system_options, scorer.dataset, default, scorer.metric, corrected)
    if find_mentions:
        _end_to_end(replace(scorer, with_dev=with_dev), configs[scorer.dataset.tasks[0].name], note, corrected, as_json)
        return
    with progress_bar() as progress:
        result = summary.evaluate(scorer.dataset, lambda one: configs[one.name], progress, split, with_dev)
        result.other_figures(progress)
        channel_table = result.channel_table(progress) if channels else None
        if predictions:
            write_answers(predictions, result.answers(progress))
    if saved := chosen_settings(system_options):
        guided_by_test |= saved.guided_by_test
    run = scorer.of_evaluation(result, note, guided_by_test).run
    if as_json:
        report = {**result.to_dict(), **run.provenance(), "corrected": corrected}
        print_json(report | {"channels": channel_table.records()} if channel_table else report)
        return
    typer.echo(_report(result, channel_table, corrected))
    if not run.signature.warning:
        for name, score in result.published():
            typer.echo(f"  published: {score:g}, {name}")
    typer.echo(run.provenance_text())


def _end_to_end(scorer: Scorer, config: Config, note: str, corrected: bool, as_json: bool) -> None:
    with progress_bar() as progress:
        found = evaluate_end_to_end(scorer.dataset, config, scorer.with_dev, progress)
    run = record_end_to_end(scorer, found, config, note)
    if as_json:
        print_json(found.to_dict() | {"low": run.low, "high": run.high, **run.provenance(), "corrected": corrected})
    else:
        typer.echo(f"{found.to_text()}\nStrict, 95% interval: {run.low:.2f} to {run.high:.2f}\n{run.provenance_text()}")


def _report(result: Evaluation, channel_table: Table | None, corrected: bool) -> str:
    """The tables, then the score and the figures beside it."""
    tables = [result.table()]
    if len(result.runs) == 1 and len(result.runs[0].task.labels) > 2:
        tables.append(relation_table(result.outcomes[0]))
    if channel_table:
        tables.append(channel_table)
    lines = [table.to_text() + "\n" for table in tables]
    method = f"{result.method}, corrected labels" if corrected else result.method
    lines.append(f"{result.metric} ({method}): {number(result.score, 2)}")
    for outcomes in result.other_figures().values():
        lines.append(f"  {outcomes[0].method}: {number(mean_score(outcomes), 2)}")
    lines.append(f"  majority baseline: {number(result.majority, 2)}")
    return "\n".join(lines)
