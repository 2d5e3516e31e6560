"""`relsim train`."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._data import chosen_data
from relsim_core.commands._options import (
    Data,
    DataOptions,
    MetricName,
    Negative,
    SystemOptions,
    command_app,
    with_option_groups,
)
from relsim_core.commands._output import check_output, progress_bar
from relsim_core.commands._systems import task_configs
from relsim_core.evaluation.scorers import dataset_metric
from relsim_core.extraction import models
from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.models.saved_model import save
from relsim_core.wording import counted

app = command_app()


@app.command()
@with_option_groups
def train(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The file to write, such as relations.relsim.")],
    data_options: DataOptions,
    system_options: SystemOptions,
    metric: MetricName = None,
    negative: Negative = None,
) -> None:
    """Fit a system on all labelled data but the test part, and save it."""
    check_output(out, data, system_options.corpus, system_options.model)
    dataset = chosen_data(data, data_options)
    chosen_metric = dataset_metric(dataset, metric, negative)
    configs = task_configs(system_options, dataset, MOST_ACCURATE, chosen_metric, data_options.corrected)
    with progress_bar() as progress:
        trained = models.train(dataset, lambda one: configs[one.name], progress)
    save(trained, out)
    fitted = list(trained.systems.values())
    examples = counted(sum(len(each.train_) for each in fitted), "example")
    typer.echo(f"Wrote {out}: {fitted[0].name}, trained on {examples}, whose text it holds.")
    if extractor := models.own_extractor(trained):
        typer.echo(extractor.account())
