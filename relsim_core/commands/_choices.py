"""Options that choose a source and a system, and what they stand for."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from relsim_core.errors import RelSimError
from relsim_core.models.registry import DEFAULT_SYSTEM, MOST_ACCURATE, SYSTEMS

if TYPE_CHECKING:
    from relsim_core.data.dataset import Dataset
    from relsim_core.models.config import Config
    from relsim_core.models.saved_settings import SavedSettings

SourceName = Annotated[
    str | None,
    typer.Option("--source", help="sentence, model, corpus or both. Default: the system's; with --corpus, corpus."),
]
MorePatterns = Annotated[bool, typer.Option("--more-patterns", help="Mine the corpus with further Hearst patterns.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Mine the corpus on this Dask cluster.")]
MeasureName = Annotated[str | None, typer.Option("--measure", help="One of paper A's seven. Default: dice-tfidf.")]
MetricName = Annotated[str | None, typer.Option("--metric", help="accuracy, macro-f1, micro-f1 or weighted-f1.")]
Negative = Annotated[str | None, typer.Option(help='The label that F1 leaves out; "" for none.')]
TaskName = Annotated[str | None, typer.Option("--task", help="Only this task of the dataset.")]
SettingsName = Annotated[str | None, typer.Option("--settings", help="Settings saved under this name on Tune.")]
Corrected = Annotated[bool, typer.Option("--corrected", help="Use your label fixes and struck terms.")]
_SYSTEM_HELP = f"{', '.join(SYSTEMS)}. Default: "
ScoredSystem = Annotated[
    str | None, typer.Option("--system", help=f"{_SYSTEM_HELP}{DEFAULT_SYSTEM}, or {MOST_ACCURATE} on documents.")
]
TrainedSystem = Annotated[str | None, typer.Option("--system", help=f"{_SYSTEM_HELP}{MOST_ACCURATE}.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Any parameter of the system, as JSON. Repeatable."),
]
Split = Annotated[
    str | None, typer.Option("--split", help="How folds are made: random, lexical, document or a column's name.")
]
WithDev = Annotated[bool, typer.Option("--with-dev", help="Train on the dev part too.")]


def chosen_data(
    data: str,
    test: Path | None = None,
    skip_bad: bool = False,
    task: str | None = None,
    corrected: bool = False,
    unlinked: str | None = None,
    symmetric: Sequence[str] | None = None,
) -> "Dataset":
    from relsim_core.workspace.loading import load_corrected, load_dataset

    if corrected:
        dataset, _ = load_corrected(data, test, skip_bad, unlinked=unlinked, symmetric=symmetric or ())
    else:
        dataset = load_dataset(data, test, skip_bad, unlinked=unlinked, symmetric=symmetric or ())
    return dataset.only(task) if task else dataset


def chosen_config(
    system: str = DEFAULT_SYSTEM,
    model: str | None = None,
    source: str | None = None,
    corpus: list[str] | None = None,
    more_patterns: bool = False,
    scheduler: str | None = None,
    corrected: bool = False,
) -> "Config":
    from relsim_core.annotation.strikes import with_strikes
    from relsim_core.mining.corpus import CorpusSource
    from relsim_core.mining.corpus.saved import saved_corpus
    from relsim_core.models.config import Config
    from relsim_core.workspace.store import Workspace

    texts = CorpusSource(tuple(corpus)) if corpus else None
    if not texts and source in ("corpus", "both"):
        texts = saved_corpus(Workspace.default())
    if texts:
        more_patterns, scheduler = more_patterns or texts.more_patterns, scheduler or texts.scheduler
        texts = replace(texts, more_patterns=more_patterns, scheduler=scheduler)
    elif more_patterns or scheduler:
        raise RelSimError("--more-patterns and --scheduler need --corpus.")
    config = Config.of(system, model, source, texts)
    if corrected and config.source:
        return replace(config, source=with_strikes(config.source, Workspace.default()))
    return config


@dataclass(frozen=True)
class SystemChoices:
    """What `evaluate`, `train` and `predict` were told about the system. Options win over saved settings."""

    system: str | None
    settings: str | None
    options: Mapping[str, object]
    """By flag; None where it was not given."""
    assignments: Sequence[str] | None
    model: str | None
    source: str | None
    corpus: list[str] | None
    more_patterns: bool
    scheduler: str | None = None
    corrected: bool = False
    metric: str | None = None
    negative: str | None = None

    @property
    def saved(self) -> "SavedSettings | None":
        from relsim_core.models.saved_settings import load_settings
        from relsim_core.workspace.store import Workspace

        return load_settings(Workspace.default(), self.settings) if self.settings else None

    def configs(self, dataset: "Dataset", default_system: str) -> dict[str, "Config"]:
        """By task."""
        from relsim_core.evaluation.scorers import dataset_metric

        saved, options = self.saved, self._given_options()
        system = self._system(saved, options, default_system)
        source = self.source or (saved.source if saved and not self.corpus else None)
        config = chosen_config(
            system, self.model, source, self.corpus, self.more_patterns, self.scheduler, self.corrected
        )
        config = replace(config, metric=dataset_metric(dataset, self.metric, self.negative))
        return {
            task.name: config.with_options(**(saved.options_for(dataset, task.name) if saved else {}) | options)
            for task in dataset.tasks
        }

    def _given_options(self) -> dict[str, object]:
        options = {name: value for name, value in self.options.items() if value is not None}
        for assignment in self.assignments or ():
            name, equals, text = assignment.partition("=")
            if not equals:
                raise RelSimError(f"--set takes NAME=VALUE, such as variance=2; got {assignment!r}.")
            try:
                options[name] = json.loads(text)
            except ValueError:
                options[name] = text
        return options

    def _system(self, saved: "SavedSettings | None", options: Mapping[str, object], default: str) -> str:
        """With none named, the first that takes the options, so that --measure alone means `neighbours`."""
        from relsim_core.models.config import Config

        if saved and self.system and self.system.lower() != saved.system:
            raise RelSimError(f"The settings {self.settings!r} are for {saved.system}, not for {self.system}.")
        if named := self.system or (saved and saved.system):
            return named
        return next((name for name in (default, *SYSTEMS) if all(map(Config(name).takes, options))), default)
