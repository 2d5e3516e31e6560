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
)
from relsim_core.commands._recording import GuidedByTest, Note, chosen_scorer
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
from relsim_core.errors import RelSimError
from relsim_core.models.registry import MOST_ACCURATE, default_system

if TYPE_CHECKING:
    from relsim_core.data.dataset import Dataset
    from relsim_core.evaluation.summary import Evaluation

app = typer.Typer()
FindMentions = Annotated[
    bool, typer.Option("--find-mentions", help=f"End to end: find the mentions too. Default system: {MOST_ACCURATE}.")
]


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
    find_mentions: FindMentions = False,
    note: Note = "",
    guided_by_test: GuidedByTest = False,
    as_json: AsJson = False,
) -> None:
    """Fit a system on the training part, and score it on the test part, else the dev part, else in folds."""
    from relsim_core.data.answers import write_answers
    from relsim_core.evaluation import summary

    if find_mentions and (predictions or channels or split):
        raise RelSimError("--find-mentions takes no --predictions, --channels or --split.")
    if predictions:
        check_output(predictions, data, test, corpus, model)
    scorer = chosen_scorer(
        data, test=test, task=task, skip_bad=skip_bad, unlinked=unlinked, symmetric=symmetric, corrected=corrected
    )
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
    if find_mentions:
        _end_to_end(scorer.dataset, choices, with_dev, as_json)
        return
    configs = choices.configs(scorer.dataset, default_system(scorer.dataset.tasks))
    with progress_bar() as progress:
        result = summary.evaluate(scorer.dataset, lambda one: configs[one.name], progress, split, with_dev)
        result.other_figures(progress)
        channel_table = result.channel_table(progress) if channels else None
        if predictions:
            write_answers(predictions, result.answers(progress))
    guided_by_test = guided_by_test or bool(choices.saved and choices.saved.guided_by_test)
    run = scorer.of_evaluation(result, note, guided_by_test).run
    if as_json:
        report = {**result.to_dict(), **run.provenance(), "corrected": corrected}
        print_json(report | {"channels": channel_table.records()} if channel_table else report)
        return
    _print_tables(result)
    if channel_table:
        typer.echo(channel_table.to_text() + "\n")
    _print_scores(result, corrected)
    if not run.signature.warning:
        for name, score in result.published():
            typer.echo(f"  published: {score:g}, {name}")
    typer.echo(run.provenance_text())


def _end_to_end(dataset: "Dataset", choices: SystemChoices, with_dev: bool, as_json: bool) -> None:
    from relsim_core.extraction.end_to_end import evaluate_end_to_end

    config = choices.configs(dataset, MOST_ACCURATE)[dataset.tasks[0].name]
    with progress_bar() as progress:
        found = evaluate_end_to_end(dataset, config, with_dev, progress)
    if as_json:
        print_json(found.to_dict() | {"corrected": choices.corrected})
    else:
        typer.echo(found.to_text())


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
