"""`relsim runs`: the run log."""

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
    TestFile,
    command_app,
    with_option_groups,
)
from relsim_core.commands._output import print_json, progress_bar
from relsim_core.commands._systems import chosen_scorer
from relsim_core.evaluation.repeating import repeat_run
from relsim_core.evaluation.run_log import RecordedRun, RunLog, runs_table
from relsim_core.extraction.recording import repeat_end_to_end
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.store import Workspace

app = command_app()
Number = Annotated[int, typer.Argument(metavar="RUN", help="A run's number.")]


@app.callback(invoke_without_command=True)
def all_runs(context: typer.Context, as_json: AsJson = False) -> None:
    """List, note and repeat recorded runs, and add your own predictions."""
    if not context.invoked_subcommand:
        list_runs(None, as_json)


@app.command("list")
def list_runs(
    data: Annotated[str | None, typer.Argument(metavar="[DATA]", help="Only the runs on this data.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the recorded runs, the newest first."""
    log = _log()
    found = log.runs(load_dataset(data, skip_bad=True, workspace=log.workspace).id if data else None)
    if as_json:
        print_json({"runs": [run.to_dict() for run in found]})
    else:
        typer.echo(runs_table(found).to_text() if found else "No run is recorded yet. `relsim evaluate` records one.")


@app.command()
def show(number: Number, as_json: AsJson = False) -> None:
    """Print a run's score and signature, and the command that gives it again."""
    _print(_log().run(number), as_json)


@app.command()
@with_option_groups
def add(
    data: Data,
    predictions: Annotated[Path, typer.Argument(help="id<TAB>label lines, or a table with optional probabilities.")],
    *,
    name: Annotated[str, typer.Option(help="What to call them. Default: the file's name.")] = "",
    note: Note = "",
    test: TestFile = None,
    data_options: DataOptions,
    metric: MetricName = None,
    negative: Negative = None,
    as_json: AsJson = False,
) -> None:
    """Record your own model's predictions, for Errors, Compare, Results and Annotate."""
    scorer = chosen_scorer(data, test, data_options, metric, negative)
    result = scorer.of_file(predictions, name, note)
    _print(result.recorded(), as_json, *result.remarks)


@app.command()
def note(number: Number, text: Annotated[str, typer.Argument(help='The note; "" removes it.')]) -> None:
    """Give a run a note, in place of the one it has."""
    _log().set_note(number, text)


@app.command()
def remove(number: Number) -> None:
    """Delete a run and its predictions from the log."""
    _log().remove(number)


@app.command()
def repeat(number: Number, as_json: AsJson = False) -> None:
    """Make a run again from its recorded settings, and say whether anything has changed."""
    log = _log()
    run = log.run(number)
    with progress_bar() as progress:
        result = (repeat_end_to_end if run.is_end_to_end else repeat_run)(log, run, progress)
    _print(result.run, as_json, *result.remarks)


def _log() -> RunLog:
    return RunLog(Workspace.default())


def _print(run: RecordedRun, as_json: bool, *remarks: str) -> None:
    for remark in remarks:
        typer.echo(remark, err=True)
    if as_json:
        print_json(run.to_dict() | {"remarks": remarks})
    else:
        typer.echo(run.to_text())
