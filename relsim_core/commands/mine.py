"""`relsim inspect` and `relsim mine`."""

from pathlib import Path
from typing import Annotated

import typer

from relsim_core.commands._choices import MorePatterns, Scheduler, SourceName, chosen_data, chosen_recipe
from relsim_core.commands._shared import AsJson, Corpus, Model, SkipBad, print_json, progress_bar
from relsim_core.errors import RelSimError

app = typer.Typer()


@app.command()
def inspect(
    modifier: str,
    head: str,
    corpus: Corpus = None,
    source: SourceName = None,
    model: Model = None,
    more_patterns: MorePatterns = False,
    top: Annotated[int, typer.Option(min=1, help="Terms to list of each kind; --json has all.")] = 12,
    as_json: AsJson = False,
) -> None:
    """Show two nouns' hypernyms, co-hyponyms and paraphrases."""
    from relsim_core.mining import inspection

    recipe = chosen_recipe(model=model, source=source, corpus=corpus, more_patterns=more_patterns)
    with progress_bar() as progress:
        report = inspection.inspect(modifier, head, recipe.source, progress)
    if as_json:
        print_json(report)
        return
    sections = {
        f"{title} of {report[role]['noun']} ({role})": report[role][kind]
        for role in ("modifier", "head")
        for title, kind in (("Hypernyms", "hypernyms"), ("Co-hyponyms", "cohyponyms"))
    } | {"Paraphrases (R: the modifier comes first)": report["paraphrases"]}
    typer.echo(f"{report['source']}: {report['unit']}")
    for title, counts in sections.items():
        lines = [f"{count:8.4g}  {term}" for term, count in list(counts.items())[:top]]
        typer.echo("\n".join([f"\n{title}", *(lines or ["  no evidence"])]))


@app.command()
def mine(
    data: Annotated[list[str], typer.Argument(help="One or more datasets, by name or path.")],
    corpus: Corpus = None,
    source: SourceName = None,
    model: Model = None,
    more_patterns: MorePatterns = False,
    scheduler: Scheduler = None,
    skip_bad: SkipBad = False,
    export: Annotated[Path | None, typer.Option(help="Also write the vectors here, laid out as in cache/.")] = None,
    as_json: AsJson = False,
) -> None:
    """Mine the evidence for a dataset ahead of use. A stopped run resumes."""
    from relsim_core.mining.coverage import coverage
    from relsim_core.mining.evidence import KINDS, nouns_of
    from relsim_core.mining.masked import MaskedSource

    miner = chosen_recipe(
        model=model, source=source, corpus=corpus, more_patterns=more_patterns, scheduler=scheduler
    ).source
    if export and not isinstance(miner, MaskedSource):
        raise RelSimError("--export writes a language model's vectors only.")
    pairs = sorted({pair for name in data for pair in chosen_data(name, skip_bad=skip_bad).pairs})
    with progress_bar() as progress:
        covered = coverage(miner.evidence(pairs, progress), pairs)
    if export and isinstance(miner, MaskedSource):
        miner.export(pairs, export)
    nouns = len(nouns_of(pairs))
    shares = {kind: getattr(covered, kind) for kind in KINDS}
    if as_json:
        print_json({"source": miner.title, "nouns": nouns, "pairs": len(pairs), "coverage": shares})
    else:
        having = ", ".join(f"{share:.1f}% have {kind}" for kind, share in shares.items())
        typer.echo(f"{nouns:,} nouns and {len(pairs):,} pairs from {miner.title}: {having}.")
