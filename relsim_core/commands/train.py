"""`relsim train` and `relsim predict`."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._choices import (
    Assignments,
    Corrected,
    MeasureName,
    MetricName,
    MorePatterns,
    Negative,
    SettingsName,
    SourceName,
    SystemChoices,
    TaskName,
    TrainedSystem,
    chosen_data,
)
from relsim_core.commands._shared import (
    Corpus,
    Data,
    Model,
    SkipBad,
    Symmetric,
    Unlinked,
    check_output,
    progress_bar,
    write_dataset,
)
from relsim_core.errors import RelSimError
from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.wording import counted

app = typer.Typer()


@app.command()
def train(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The file to write, such as relations.relsim.")],
    task: TaskName = None,
    system: TrainedSystem = None,
    measure: MeasureName = None,
    settings: SettingsName = None,
    assignments: Assignments = None,
    metric: MetricName = None,
    negative: Negative = None,
    model: Model = None,
    corpus: Corpus = None,
    source: SourceName = None,
    more_patterns: MorePatterns = False,
    corrected: Corrected = False,
    skip_bad: SkipBad = False,
    unlinked: Unlinked = None,
    symmetric: Symmetric = None,
) -> None:
    """Fit a system on all labelled data but the test part, and save it."""
    from relsim_core.extraction import models
    from relsim_core.models.saved_model import save

    check_output(out, data, corpus, model)
    dataset = chosen_data(data, None, skip_bad, task, corrected, unlinked, symmetric)
    options = {"measure": measure}
    choices = SystemChoices(
        system, settings, options, assignments, model, source, corpus, more_patterns, None, corrected, metric, negative
    )
    configs = choices.configs(dataset, MOST_ACCURATE)
    with progress_bar() as progress:
        trained = models.train(dataset, lambda one: configs[one.name], progress)
    save(trained, out)
    fitted = list(trained.systems.values())
    examples = counted(sum(len(each.train_) for each in fitted), "example")
    typer.echo(f"Wrote {out}: {fitted[0].name}, trained on {examples}, whose text it holds.")
    if extractor := models.own_extractor(trained):
        typer.echo(extractor.account())


@app.command()
def predict(
    data: Annotated[str, typer.Argument(metavar="MODEL", help="What `train` wrote, or DATA to train on first.")],
    unlabelled: Annotated[Path, typer.Argument(help="The examples to label, in any format.")],
    out: Annotated[Path, typer.Option(help="A .csv, .tsv, .xlsx, .jsonl, .json or .txt file.")],
    task: TaskName = None,
    system: TrainedSystem = None,
    measure: MeasureName = None,
    settings: SettingsName = None,
    assignments: Assignments = None,
    model: Model = None,
    corpus: Corpus = None,
    source: SourceName = None,
    more_patterns: MorePatterns = False,
    corrected: Corrected = False,
    skip_bad: SkipBad = False,
    unlinked: Unlinked = None,
    symmetric: Symmetric = None,
) -> None:
    """Label new examples, each with a confidence and its nearest neighbour."""
    from relsim_core.data.writing import format_for
    from relsim_core.evaluation import training
    from relsim_core.evaluation.prediction import label_dataset
    from relsim_core.models.saved_model import is_model, load

    format = format_for(out)
    check_output(out, data, unlabelled, corpus, model)
    new = chosen_data(str(unlabelled), None, skip_bad)
    if not is_model(data):
        options = {"measure": measure}
        choices = SystemChoices(
            system, settings, options, assignments, model, source, corpus, more_patterns, None, corrected
        )
        dataset = chosen_data(data, None, skip_bad, task, corrected, unlinked, symmetric)
        configs = choices.configs(dataset, MOST_ACCURATE)
        with progress_bar() as progress:
            trained = training.train(dataset, lambda one: configs[one.name], progress)
    elif any(
        (system, measure, settings, assignments, model, corpus, source, more_patterns, corrected, unlinked, symmetric)
    ):
        raise RelSimError(f"{data} is trained already. Give the options that choose a system to `relsim train`.")
    else:
        trained = load(data).only(task) if task else load(data)
    with progress_bar() as progress:
        labelled = label_dataset(trained.training, new, lambda one: trained.systems[one.name], progress)
    for notice in labelled.notices:
        typer.echo(notice, err=True)
    written, columns = labelled.written_as(format)
    write_dataset(written, out, format, columns)
