"""`relsim mine`."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._options import (
    AsJson,
    ReadingOptions,
    SourceOptions,
    command_app,
    with_option_groups,
)
from relsim_core.commands._output import check_folder, print_json, progress_bar
from relsim_core.commands._systems import chosen_config
from relsim_core.errors import RelSimError
from relsim_core.mining.coverage import coverage
from relsim_core.mining.evidence import KINDS, nouns_of, pairs_of
from relsim_core.mining.masked import MaskedSource
from relsim_core.mining.sentence import SentenceSource
from relsim_core.workspace.loading import load_dataset

app = command_app()


@app.command()
@with_option_groups
def mine(
    data: Annotated[list[str], typer.Argument(help="One or more datasets, by name or path.")],
    *,
    source_options: SourceOptions,
    reading: ReadingOptions,
    export: Annotated[Path | None, typer.Option(help="Also write the vectors here, laid out as in cache/.")] = None,
    as_json: AsJson = False,
) -> None:
    """Mine the evidence for a dataset ahead of use. A stopped run resumes."""
    config = chosen_config(source_options)
    miner = config.source or SentenceSource(config.model)
    if export and not isinstance(miner, MaskedSource | SentenceSource):
        raise RelSimError("--export writes a language model's vectors only.")
    check_folder(export)
    examples = [example for name in data for example in load_dataset(name, **reading.keywords).examples]
    with progress_bar() as progress:
        covered = coverage(miner.evidence(examples, progress), examples)
        if export and isinstance(miner, MaskedSource | SentenceSource):
            miner.export(examples, export, progress)
    nouns, pairs = len(nouns_of(examples)), len(pairs_of(examples))
    shares = {kind: getattr(covered, kind) for kind in KINDS}
    if as_json:
        print_json({"source": miner.title, "nouns": nouns, "pairs": pairs, "coverage": shares})
    else:
        having = ", ".join(f"{share:.1f}% have {kind}" for kind, share in shares.items())
        typer.echo(f"{nouns:,} nouns and {pairs:,} pairs from {miner.title}: {having}.")
