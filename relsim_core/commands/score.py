"""`relsim score`."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._options import AsJson, MetricName, Negative, Symmetric, command_app
from relsim_core.commands._output import print_json
from relsim_core.data.prediction_files import read_labels
from relsim_core.evaluation.keys import load_key
from relsim_core.evaluation.signature import VERSION, Signature, short_digest
from relsim_core.evaluation.tables import relation_table
from relsim_core.wording import some
from relsim_core.workspace.store import Workspace

app = command_app()


@app.command()
def score(
    predictions: Path,
    key: Annotated[str, typer.Argument(help="An id<TAB>label file, or any dataset by name or path.")],
    metric: MetricName = None,
    negative: Negative = None,
    symmetric: Symmetric = None,
    as_json: AsJson = False,
) -> None:
    """Score id<TAB>label answers against a key, as SemEval-2010's scorer does."""
    gold = load_key(key, Workspace.default(), symmetric or ())
    answers = read_labels(predictions, gold.labels)
    scored = gold.score(answers, metric, negative)
    data, config = f"{Path(key).name}@{short_digest(gold.labels)}", f"{predictions.name}@{short_digest(answers)}"
    if scored.symmetric:
        config += f" symmetric={','.join(sorted(scored.symmetric))}"
    signature = Signature(VERSION, data, "key", scored.metric.description, config).text
    if unknown := sorted(set(scored.counts.labels) - set(scored.gold)):
        typer.echo(f"Counted as wrong, since no example in the key has them: {some(map(repr, unknown))}.", err=True)
    skipped = scored.predicted.count(None)
    if as_json:
        head = {"metric": scored.metric.name, "negative": scored.metric.negative, "score": scored.score}
        print_json(
            {**head, **scored.summary(), "skipped": skipped, "relations": scored.by_relation(), "signature": signature}
        )
        return
    typer.echo(relation_table(scored).to_text() + "\n")
    typer.echo(", ".join(f"{name.replace('_', '-')} {value:.2f}" for name, value in scored.summary().items()))
    typer.echo(f"{len(scored.gold) - skipped:,} answered, {skipped:,} skipped")
    typer.echo(f"Signature: {signature}")
    typer.echo(f"{scored.metric.description}: {scored.score:.2f}")
