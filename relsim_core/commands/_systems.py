"""The configs and the scorer that a command's options stand for."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from relsim_core.annotation.strikes import with_strikes
from relsim_core.commands._options import DataOptions, SourceOptions, SystemOptions
from relsim_core.data.dataset import Dataset
from relsim_core.data.metric import Metric
from relsim_core.errors import RelSimError
from relsim_core.evaluation.results import Scorer
from relsim_core.evaluation.scorers import dataset_metric
from relsim_core.evaluation.signature import DataChoice
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.corpus.saved import saved_corpus
from relsim_core.models.config import Config
from relsim_core.models.registry import DEFAULT_SYSTEM, SYSTEMS
from relsim_core.models.saved_settings import SavedSettings, load_settings
from relsim_core.workspace.store import Workspace


def chosen_scorer(
    data: str, test: Path | None, options: DataOptions, metric: str | None = None, negative: str | None = None
) -> Scorer:
    """It holds the data as these options load it, and the metric that they ask for."""
    choice = DataChoice(data, str(test) if test else None, options.task, **options.keywords)
    scorer = Scorer.load(Workspace.default(), choice, options.corrected)
    return replace(scorer, metric=dataset_metric(scorer.dataset, metric, negative))


def chosen_config(
    options: SourceOptions, system: str = DEFAULT_SYSTEM, metric: Metric | None = None, corrected: bool = False
) -> Config:
    config = Config.of(system, options.model, options.source, _corpus(options), metric)
    if corrected and config.source:
        return replace(config, source=with_strikes(config.source, Workspace.default()))
    return config


def chosen_settings(options: SystemOptions) -> SavedSettings | None:
    return load_settings(Workspace.default(), options.settings) if options.settings else None


def task_configs(
    options: SystemOptions, dataset: Dataset, default_system: str, metric: Metric | None, corrected: bool
) -> dict[str, Config]:
    """A config for each task, by its name. Options win over saved settings."""
    saved, parameters = chosen_settings(options), _parameters(options)
    if saved and not (options.source or options.corpus):
        options = replace(options, source=saved.source)
    config = chosen_config(options, _system(options, saved, parameters, default_system), metric, corrected)
    configs = {}
    for task in dataset.tasks:
        from_settings = saved.options_for(dataset, task.name) if saved else {}
        configs[task.name] = config.with_options(**from_settings | parameters)
    return configs


def _corpus(options: SourceOptions) -> CorpusSource | None:
    """The one given or else, for a source that needs one, the one chosen in the app."""
    corpus = CorpusSource(tuple(options.corpus)) if options.corpus else None
    if not corpus and options.source in ("corpus", "both"):
        corpus = saved_corpus(Workspace.default())
    if corpus:
        more_patterns = options.more_patterns or corpus.more_patterns
        return replace(corpus, more_patterns=more_patterns, scheduler=options.scheduler or corpus.scheduler)
    if options.more_patterns or options.scheduler:
        raise RelSimError("--more-patterns and --scheduler need --corpus.")
    return None


def _parameters(options: SystemOptions) -> dict[str, object]:
    """Those of the system that were given, by a flag of their own or by --set."""
    flags = {
        "measure": options.measure,
        "weights": options.weights,
        "k": options.k,
        "context": options.context,
        "weighted": options.weighted or None,
        "tune_vote": options.tune_vote or None,
    }
    parameters: dict[str, object] = {name: value for name, value in flags.items() if value is not None}
    for assignment in options.assignments or ():
        name, equals, text = assignment.partition("=")
        if not equals:
            raise RelSimError(f"--set takes NAME=VALUE, such as variance=2; got {assignment!r}.")
        try:
            parameters[name] = json.loads(text)
        except ValueError:
            parameters[name] = text
    return parameters


def _system(options: SystemOptions, saved: SavedSettings | None, parameters: Mapping[str, object], default: str) -> str:
    """With none named, the first that takes the parameters, so that --measure alone means `neighbours`."""
    if saved and options.system and options.system.lower() != saved.system:
        raise RelSimError(f"The settings {options.settings!r} are for {saved.system}, not for {options.system}.")
    if named := options.system or (saved and saved.system):
        return named
    return next((name for name in (default, *SYSTEMS) if all(map(Config(name).takes, parameters))), default)
