"""Options that choose a source and a system, and what they stand for."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relsim_core.errors import RelSimError

if TYPE_CHECKING:
    from relsim_core.data.dataset import Dataset
    from relsim_core.models.systems import Recipe

SourceName = Annotated[str | None, typer.Option("--source", help="model, corpus or both. With --corpus: corpus.")]
MorePatterns = Annotated[bool, typer.Option("--more-patterns", help="Mine the corpus with further Hearst patterns.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Mine the corpus on this Dask cluster.")]
MeasureName = Annotated[str | None, typer.Option("--measure", help="One of paper A's seven. Default: dice-tfidf.")]
MetricName = Annotated[str | None, typer.Option("--metric", help="accuracy, macro-f1 or micro-f1.")]
Negative = Annotated[str | None, typer.Option(help='The label that F1 leaves out; "" for none.')]
TaskName = Annotated[str | None, typer.Option("--task", help="Only this task of the dataset.")]
SettingsName = Annotated[str | None, typer.Option("--settings", help="Settings saved under this name on Tune.")]
Corrected = Annotated[bool, typer.Option("--corrected", help="Use your label fixes and struck terms.")]


def chosen_data(
    data: str, test: Path | None = None, skip_bad: bool = False, task: str | None = None, corrected: bool = False
) -> "Dataset":
    from dataclasses import replace

    from relsim_core.annotation.labels import corrected_dataset
    from relsim_core.workspace.loading import load_dataset

    dataset = load_dataset(data, test, skip_bad)
    if task:
        dataset = dataset.only(task)
    return replace(corrected_dataset(dataset), benchmark=None) if corrected else dataset


def chosen_recipe(
    system: str = "neighbours",
    measure: str | None = None,
    model: str | None = None,
    source: str | None = None,
    corpus: list[str] | None = None,
    more_patterns: bool = False,
    scheduler: str | None = None,
    corrected: bool = False,
) -> "Recipe":
    from dataclasses import replace

    from relsim_core.annotation.strikes import with_strikes
    from relsim_core.mining.corpus import CorpusSource, saved_corpus
    from relsim_core.models.systems import Recipe

    texts = CorpusSource(tuple(corpus)) if corpus else saved_corpus() if source in ("corpus", "both") else None
    if texts:
        texts = replace(
            texts, more_patterns=more_patterns or texts.more_patterns, scheduler=scheduler or texts.scheduler
        )
    elif more_patterns or scheduler:
        raise RelSimError("--more-patterns and --scheduler need --corpus.")
    recipe = Recipe.of(system, measure, model, source, texts)
    return replace(recipe, source=with_strikes(recipe.source)) if corrected else recipe
