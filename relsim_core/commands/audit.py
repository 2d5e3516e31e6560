from functools import partial
from typing import Annotated

import typer

from relsim_core.commands._shared import AsJson, Data, Model, SkipBad, print_json, progress_bar

app = typer.Typer()
_SHOWN = 25


@app.command()
def audit(
    data: Data,
    system: Annotated[
        str | None,
        typer.Option(help="kernel, neighbours or maxent. By default kernel, or maxent with no language model."),
    ] = None,
    model: Model = None,
    top: Annotated[
        int | None, typer.Option(min=1, help=f"How many to list. By default {_SHOWN}, and all with --json.")
    ] = None,
    original: Annotated[bool, typer.Option("--original", help="Ignore your corrections.")] = False,
    as_json: AsJson = False,
    skip_bad: SkipBad = False,
) -> None:
    """List the training labels that are most likely wrong, worst first."""
    import pandas as pd

    from relsim_core.annotation.fallback import with_best_system
    from relsim_core.annotation.labels import corrected, judgements
    from relsim_core.data.loading import load_dataset
    from relsim_core.data.markup import tagged
    from relsim_core.evaluation.audit import audit as audit_system
    from relsim_core.evaluation.tables import Table
    from relsim_core.models.systems import Recipe

    tasks = load_dataset(data, skip_bad=skip_bad).tasks
    found, is_corrected = [], False
    notices: list[str] = []
    with progress_bar() as progress:
        for source in tasks:
            task = source if original else corrected(source)
            is_corrected |= task is not source
            if system or model:
                recipe = Recipe.of(system or "kernel", None, model, None, None)
                name, doubted = recipe.system, audit_system(recipe.build().fit(task.train, progress=progress), progress)
            else:
                name, doubted, notices = with_best_system(
                    task.train, partial(audit_system, progress=progress), progress=progress
                )
            settled = {} if original else judgements(source).settled
            found += [(task.name, suspect) for suspect in doubted if suspect.example.key not in settled]
    found.sort(key=lambda item: item[1].own_probability)
    if is_corrected:
        notices.append("These are the labels with your corrections; --original audits the source's.")
    for notice in notices:
        typer.echo(notice, err=True)
    rows = [
        {
            "task": task_name,
            "id": s.example.id,
            "label": s.example.label,
            "suggested": s.suggested,
            "confidence": round(100 * s.confidence, 1),
            "sentence": tagged(s.example),
        }
        for task_name, s in found[: top or (None if as_json else _SHOWN)]
    ]
    if as_json:
        print_json({"system": name, "corrected": is_corrected, "suspects": rows})
    elif rows:
        title = f"The worst {len(rows)} of the {len(found)} labels that {name} contradicts"
        table = pd.DataFrame(rows).drop(columns=["task"] if len(tasks) == 1 else [])
        typer.echo(Table("suspects", title, table).to_text())
    else:
        typer.echo(f"The {name} system contradicts no training label.")
