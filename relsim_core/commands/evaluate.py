"""`relsim evaluate` and `relsim predict`."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._choices import (
    Corrected,
    MeasureName,
    MetricName,
    MorePatterns,
    Negative,
    Scheduler,
    SettingsName,
    SourceName,
    TaskName,
    chosen_data,
    chosen_recipe,
)
from relsim_core.commands._shared import (
    AsJson,
    Corpus,
    Data,
    Model,
    SkipBad,
    SystemName,
    TestFile,
    check_output,
    print_json,
    progress_bar,
    write_dataset,
)

app = typer.Typer()


@app.command()
def evaluate(
    data: Data,
    test: TestFile = None,
    task: TaskName = None,
    system: SystemName = "neighbours",
    measure: MeasureName = None,
    settings: SettingsName = None,
    weights: Annotated[str | None, typer.Option(help="w_mod,w_head,w_rel,w_hyp,w_coh. Default: tuned.")] = None,
    k: Annotated[int | None, typer.Option("--k", "-k", help="Neighbours that vote. Default: 1.")] = None,
    weighted: Annotated[bool, typer.Option("--weighted", help="Weigh votes by similarity.")] = False,
    context: Annotated[float | None, typer.Option(help="The share of context similarity. Default: 0.")] = None,
    tune_vote: Annotated[bool, typer.Option("--tune-vote", help="Tune k and the voting too.")] = False,
    metric: MetricName = None,
    negative: Negative = None,
    model: Model = None,
    corpus: Corpus = None,
    source: SourceName = None,
    more_patterns: MorePatterns = False,
    scheduler: Scheduler = None,
    corrected: Corrected = False,
    skip_bad: SkipBad = False,
    predictions: Annotated[Path | None, typer.Option(help="Write id<TAB>label answers here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fit a system on the training part and score it."""
    from dataclasses import replace

    from relsim_core.data.answers import write_answers
    from relsim_core.evaluation import summary
    from relsim_core.evaluation.scorers import dataset_metric
    from relsim_core.evaluation.tables import relation_table
    from relsim_core.models.neighbours.weights import Weights

    if predictions:
        check_output(predictions, data, test, corpus, model)
    dataset = chosen_data(data, test, skip_bad, task, corrected)
    recipe = chosen_recipe(system, measure, model, source, corpus, more_patterns, scheduler, corrected)
    recipe = replace(recipe, metric=dataset_metric(dataset, metric, negative))
    options = {"measure": measure, "weights": weights and Weights.parse(weights), "k": k, "context": context}
    options |= {"weighted": weighted or None, "tune_vote": tune_vote or None}
    with progress_bar() as progress:
        result = summary.evaluate(dataset, lambda one: recipe.build_for(one, settings, options), progress)
        if predictions:
            write_answers(predictions, result.answers(progress))
    if as_json:
        print_json({**result.to_dict(), "corrected": corrected})
        return
    typer.echo(result.table().to_text())
    if len(dataset.tasks) == 1 and len(dataset.tasks[0].labels) > 2:
        typer.echo("\n" + relation_table(result.outcomes[0]).to_text())
    typer.echo(f"\n{result.metric} ({result.method}{', corrected labels' * corrected}): {result.score:.2f}")
    for name, score in result.published():
        typer.echo(f"  published: {score:g}, {name}")


@app.command()
def predict(
    data: Data,
    unlabelled: Annotated[Path, typer.Argument(help="The examples to label, in any format.")],
    out: Annotated[Path, typer.Option(help="A .csv, .tsv, .xlsx, .jsonl, .json or .txt file.")],
    task: TaskName = None,
    system: SystemName = "neighbours",
    measure: MeasureName = None,
    settings: SettingsName = None,
    model: Model = None,
    corpus: Corpus = None,
    source: SourceName = None,
    more_patterns: MorePatterns = False,
    corrected: Corrected = False,
    skip_bad: SkipBad = False,
) -> None:
    """Label new examples, each with a confidence and its nearest neighbour."""
    from relsim_core.data.writing import format_for
    from relsim_core.evaluation.prediction import label_dataset

    format_for(out)
    check_output(out, data, unlabelled, corpus, model)
    training, new = chosen_data(data, None, skip_bad, task, corrected), chosen_data(str(unlabelled), None, skip_bad)
    recipe = chosen_recipe(system, measure, model, source, corpus, more_patterns, None, corrected)
    with progress_bar() as progress:
        labelled = label_dataset(
            training,
            new,
            lambda one: recipe.build_for(one, settings, {"measure": measure}).fit(one.train, progress=progress),
            progress,
        )
    write_dataset(labelled, out)
