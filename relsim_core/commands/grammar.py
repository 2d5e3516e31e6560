"""`relsim grammar`: train a split-merge grammar, parse with it, and score it."""

import io
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from relsim_core.caching import trim_cache
from relsim_core.commands._options import AsJson, command_app
from relsim_core.commands._output import check_output, print_json, progress_bar
from relsim_core.data.decoding import decode
from relsim_core.data.files import texts_at
from relsim_core.errors import RelSimError
from relsim_core.grammar import parses, training
from relsim_core.grammar.parses import SHIPPED_GRAMMAR, parse_sentences
from relsim_core.grammar.scoring import score_trees
from relsim_core.grammar.treebank import read_treebank
from relsim_core.paths import cache_dir
from relsim_core.text.tokens import tokenize
from relsim_core.workspace.loading import load_dataset

app = command_app(help="Train, run and score the parser behind maxent.", no_args_is_help=True)

Treebank = Annotated[Path, typer.Argument(metavar="TREEBANK", help="Penn-style trees: a file, folder or archive.")]
GrammarFile = Annotated[
    Path | None, typer.Option("--grammar", help="A file from `grammar train`. By default, the shipped one.")
]
Jobs = Annotated[int | None, typer.Option("--jobs", min=1, help="Cores to use. By default, all.")]


@app.command()
def train(
    treebank: Treebank,
    out: Annotated[Path, typer.Option("--out", help="Where to write the grammar.")] = Path("grammar.npz"),
    cycles: Annotated[int, typer.Option("--cycles", min=0, help="Rounds of splitting and merging.")] = 4,
    seed: Annotated[int, typer.Option("--seed", min=0, help="The same seed gives the same grammar.")] = 0,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the --out file.")] = False,
    jobs: Jobs = None,
) -> None:
    """Train a grammar. Run it again after an interruption, and it resumes from the last whole cycle."""
    check_output(out, treebank)
    if out.exists() and not replace:
        raise RelSimError(f"{out} exists. Choose another --out, or add --replace.")
    trees = read_treebank(treebank)
    checkpoints = cache_dir("grammar", "checkpoints")
    with progress_bar() as progress:
        grammar = training.train(trees, cycles, training.TrainingSettings(seed), checkpoints, jobs, progress)
    grammar.save(out)
    trim_cache(checkpoints, 100 << 20)
    typer.echo(f"Wrote {out}: {grammar.rules.sizes.sum():,} states, from {len(trees):,} trees.")


@app.command()
def parse(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A sentence a line; - for standard input.")],
    tokenized: Annotated[bool, typer.Option("--tokenized", help="Words are already split by spaces.")] = False,
    clusters: Annotated[bool, typer.Option("--clusters", help="Label nodes like VBD-5.")] = False,
    grammar: GrammarFile = None,
    jobs: Jobs = None,
) -> None:
    """Print a Penn tree for each line. A blank line stays blank."""
    texts = [("-", decode(sys.stdin.buffer.read(), "The input"))] if str(file) == "-" else texts_at(file)
    lines = [line for _, text in texts for line in io.StringIO(text, newline=None)]
    sentences = [line.split() if tokenized else [token.word for token in tokenize(line)] for line in lines]
    with progress_bar() as progress:
        trees = parse_sentences(sentences, progress, grammar or SHIPPED_GRAMMAR, jobs)
    for tree in trees:
        typer.echo(tree.bracketed(clusters) if tree.words else "")


@app.command()
def evaluate(treebank: Treebank, grammar: GrammarFile = None, jobs: Jobs = None, as_json: AsJson = False) -> None:
    """Parse a treebank's words, and give labelled-bracket F1 with punctuation ignored."""
    gold = read_treebank(treebank)
    with progress_bar() as progress:
        parsed = parse_sentences([tree.words for tree in gold], progress, grammar or SHIPPED_GRAMMAR, jobs)
    scores = score_trees(gold, parsed)
    if as_json:
        print_json({"metric": "bracket F1", "score": scores.f1, **asdict(scores)})
    else:
        typer.echo(
            f"Bracket F1 {scores.f1:.2f} (precision {scores.precision:.2f}, recall {scores.recall:.2f}) on "
            f"{scores.sentences:,} sentences; exact match {scores.exact_match:.2f}, "
            f"tag accuracy {scores.tag_accuracy:.2f}"
        )


@app.command()
def export_parses(
    data: Annotated[list[str], typer.Argument(metavar="DATA...", help="Datasets, by name or path.")],
    out: Annotated[Path, typer.Option("--out", help="Where to write the parses.")],
) -> None:
    """Rebuild the parses that ship with RelSim."""
    check_output(out, data)
    examples = [example for name in data for example in load_dataset(name).examples]
    with progress_bar() as progress:
        count = parses.export_parses(examples, out, progress)
    typer.echo(f"Wrote {out}: {count:,} parses.")
