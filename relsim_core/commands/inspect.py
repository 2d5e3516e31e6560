"""`relsim inspect`."""

from typing import Annotated, Any

import typer

from relsim_core.commands._options import (
    AsJson,
    Corpus,
    Model,
    MorePatterns,
    SourceOptions,
    command_app,
)
from relsim_core.commands._output import print_json, progress_bar
from relsim_core.commands._systems import chosen_config
from relsim_core.errors import RelSimError
from relsim_core.mining import inspection
from relsim_core.mining.evidence import CHANNELS, Source
from relsim_core.mining.inspection import unknown_note
from relsim_core.mining.web import WebSource

app = command_app()

_SOURCE_HELP = "sentence (the default), model, corpus, both, or web, which sends the two nouns to infini-gram."
_SENTENCE_HELP = "Mine the nouns as meant here. <e1> and <e2> may mark their places."


@app.command()
def inspect(
    modifier: str,
    head: str,
    sentence: Annotated[str | None, typer.Option(metavar="TEXT", help=_SENTENCE_HELP)] = None,
    corpus: Corpus = None,
    source: Annotated[str | None, typer.Option(help=_SOURCE_HELP)] = None,
    model: Model = None,
    more_patterns: MorePatterns = False,
    top: Annotated[int, typer.Option(min=1, help="Terms to list of each kind; --json has all.")] = 12,
    as_json: AsJson = False,
) -> None:
    """Show two nouns' hypernyms, co-hyponyms and paraphrases."""
    miner: Source | None
    if source == "web":
        if corpus or model or more_patterns:
            raise RelSimError("--source web takes no --corpus, --model or --more-patterns.")
        miner = WebSource()
    else:
        miner = chosen_config(SourceOptions(model, source, corpus, more_patterns)).source
    with progress_bar() as progress:
        report = inspection.inspect(modifier, head, miner, progress, sentence=sentence)
    if sentence is not None and report["sentence"] is None:
        typer.echo("Only --source sentence reads the sentence. This is the evidence for the bare nouns.", err=True)
    if as_json:
        print_json(report)
    else:
        _print_report(report, top)


def _print_report(report: dict[str, Any], top: int) -> None:
    typer.echo(f"{report['source']}: {report['unit']}")
    for role in ("modifier", "head"):
        if report[role]["unknown"]:
            typer.echo(unknown_note(report[role]["noun"]))
    for channel in CHANNELS:
        if channel.role == "relation":
            title, counts, change = "Paraphrases (R: the modifier comes first)", report["paraphrases"], {}
        else:
            of_noun = report[channel.role]
            kind = "Hypernyms" if channel.kind == "hypernyms" else "Co-hyponyms"
            title, counts = f"{kind} of {of_noun['noun']} ({channel.role})", of_noun[channel.kind]
            change = of_noun.get("changes", {}).get(channel.kind, {})
        typer.echo(f"\n{title}")
        sentences = report.get("sentences", {}).get(channel.name, {})
        for term, count in list(counts.items())[:top]:
            typer.echo(f"{count:8.4g}  {term}" + ("  (raised)" if term in change.get("raised", ()) else ""))
            if term in sentences:
                typer.echo(f"{'':12}{sentences[term][0]}")
        if not counts:
            typer.echo("  no evidence")
        if change.get("lowered"):
            typer.echo(f"  Lowered by the sentence: {', '.join(change['lowered'])}")
