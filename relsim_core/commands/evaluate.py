"""`relsim evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relsim_core.commands._choices import (
    Assignments,
    Corrected,
    MeasureName,
    MetricName,
    MorePatterns,
    Negative,
    Scheduler,
    ScoredSystem,
    SettingsName,
    SourceName,
    Split,
    SystemChoices,
    TaskName,
    WithDev,
    chosen_data,
)
from relsim_core.commands._shared import (
    AsJson,
    Corpus,
    Data,
    Model,
    SkipBad,
    Symmetric,
    TestFile,
    Unlinked,
    check_output,
    print_json,
    progress_bar,
)
from relsim_core.models.registry import DEFAULT_SYSTEM

if TYPE_CHECKING:
    from relsim_core.evaluation.summary import Evaluation

app = typer.Typer()


@app.command()
def evaluate(
    data: Data,
    test: TestFile = None,
    task: TaskName = None,
    system: ScoredSystem = None,
    split: Split = None,
    with_dev: WithDev = False,
    measure: MeasureName = None,
    settings: SettingsName = None,
    weights: Annotated[str | None, typer.Option(help="w_mod,w_head,w_rel,w_hyp,w_coh. Default: tuned.")] = None,
    k: Annotated[int | None, typer.Option("--k", "-k", help="Neighbours that vote. Default: 1.")] = None,
    weighted: Annotated[bool, typer.Option("--weighted", help="Weigh votes by similarity.")] = False,
    context: Annotated[float | None, typer.Option(help="The share of context similarity. Default: 0.")] = None,
    tune_vote: Annotated[bool, typer.Option("--tune-vote", help="Tune k and the voting too.")] = False,
    assignments: Assignments = None,
    metric: MetricName = None,
    negative: Negative = None,
    model: Model = None,
    corpus: Corpus = None,
    source: SourceName = None,
    more_patterns: MorePatterns = False,
    scheduler: Scheduler = None,
    corrected: Corrected = False,
    skip_bad: SkipBad = False,
    unlinked: Unlinked = None,
    symmetric: Symmetric = None,
    channels: Annotated[bool, typer.Option("--channels", help="Also score it without each channel.")] = False,
    predictions: Annotated[Path | None, typer.Option(help="Write id<TAB>label answers here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fit a system on the training part, and score it on the test part, else the dev part, else in folds."""
    from relsim_core.data.answers import write_answers
    from relsim_core.evaluation import summary

    if predictions:
        check_output(predictions, data, test, corpus, model)
    dataset = chosen_data(data, test, skip_bad, task, corrected, unlinked, symmetric)
    options = {"measure": measure, "weights": weights, "k": k, "context": context}
    options |= {"weighted": weighted or None, "tune_vote": tune_vote or None}
    choices = SystemChoices(
        system,
        settings,
        options,
        assignments,
        model,
        source,
        corpus,
        more_patterns,
        scheduler,
        corrected,
        metric,
        negative,
    )
    configs = choices.configs(dataset, DEFAULT_SYSTEM)
    with progress_bar() as progress:
        result = summary.evaluate(dataset, lambda one: configs[one.name], progress, split, with_dev)
        result.other_figures(progress)
        channel_table = result.channel_table(progress) if channels else None
        if predictions:
            write_answers(predictions, result.answers(progress))
    if as_json:
        report = {**result.to_dict(), "corrected": corrected}
        print_json(report | {"channels": channel_table.records()} if channel_table else report)
        return
    _print_tables(result)
    if channel_table:
        typer.echo(channel_table.to_text() + "\n")
    _print_scores(result, corrected)
    for name, score in () if corrected else result.published():
        typer.echo(f"  published: {score:g}, {name}")


def _print_tables(result: "Evaluation") -> None:
    from relsim_core.evaluation.tables import relation_table

    typer.echo(result.table().to_text() + "\n")
    if len(result.runs) == 1 and len(result.runs[0].task.labels) > 2:
        typer.echo(relation_table(result.outcomes[0]).to_text() + "\n")


def _print_scores(result: "Evaluation", corrected: bool) -> None:
    from relsim_core.evaluation.significance import mean_score
    from relsim_core.evaluation.tables import number

    method = f"{result.method}, corrected labels" if corrected else result.method
    typer.echo(f"{result.metric} ({method}): {number(result.score, 2)}")
    for outcomes in result.other_figures().values():
        typer.echo(f"  {outcomes[0].method}: {number(mean_score(outcomes), 2)}")
    typer.echo(f"  majority baseline: {number(result.majority, 2)}")
