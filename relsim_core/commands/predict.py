"""`relsim predict`."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._data import chosen_data, write_dataset
from relsim_core.commands._options import (
    DataOptions,
    SystemOptions,
    command_app,
    with_option_groups,
)
from relsim_core.commands._output import check_output, progress_bar
from relsim_core.commands._systems import task_configs
from relsim_core.data.writing import format_for
from relsim_core.errors import RelSimError
from relsim_core.evaluation import training
from relsim_core.evaluation.prediction import label_dataset
from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.models.saved_model import is_model, load

app = command_app()


@app.command()
@with_option_groups
def predict(
    data: Annotated[str, typer.Argument(metavar="MODEL", help="What `train` wrote, or DATA to train on first.")],
    unlabelled: Annotated[Path, typer.Argument(help="The examples to label, in any format.")],
    out: Annotated[Path, typer.Option(help="A .csv, .tsv, .xlsx, .jsonl, .json or .txt file.")],
    data_options: DataOptions,
    system_options: SystemOptions,
) -> None:
    """Label new examples, each with a confidence and its nearest neighbour."""
    format = format_for(out)
    check_output(out, data, unlabelled, system_options.corpus, system_options.model)
    task, skip_bad = data_options.task, data_options.skip_bad
    new = chosen_data(str(unlabelled), DataOptions(skip_bad=skip_bad))
    if not is_model(data):
        dataset = chosen_data(data, data_options)
        configs = task_configs(system_options, dataset, MOST_ACCURATE, None, data_options.corrected)
        with progress_bar() as progress:
            trained = training.train(dataset, lambda one: configs[one.name], progress)
    elif system_options != SystemOptions() or data_options != DataOptions(skip_bad=skip_bad, task=task):
        raise RelSimError(f"{data} is trained already. Give the options that choose a system to `relsim train`.")
    else:
        trained = load(data).only(task) if task else load(data)
    with progress_bar() as progress:
        labelled = label_dataset(trained.training, new, lambda one: trained.systems[one.name], progress)
    for notice in labelled.notices:
        typer.echo(notice, err=True)
    written, columns = labelled.written_as(format)
    write_dataset(written, out, format, columns)
