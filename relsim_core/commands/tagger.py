"""`relsim tagger`: rebuild the tagger that corpus mining uses."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._options import command_app
from relsim_core.commands._output import check_output, progress_bar
from relsim_core.mining.corpus.tagger_training import read_tagged, tagging_accuracy, train_tagger

app = command_app()


@app.command()
def tagger(
    treebank: Annotated[Path, typer.Argument(metavar="TREEBANK", help="Penn-style trees: a file or folder.")],
    out: Annotated[Path, typer.Option("--out", help="Where to write the tagger.")],
    dev: Annotated[Path | None, typer.Option("--dev", help="Held-out trees to score the tagger on.")] = None,
) -> None:
    """Train the part-of-speech tagger that corpus mining uses."""
    check_output(out, treebank, dev)
    sentences, held_out = read_tagged(treebank), read_tagged(dev) if dev else []
    with progress_bar() as progress:
        trained = train_tagger(sentences, progress)
    trained.save(out)
    typer.echo(f"Wrote {out}.")
    if held_out:
        typer.echo(f"Accuracy on {dev}: {tagging_accuracy(trained, held_out):.2f}")
