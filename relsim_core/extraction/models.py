"""Extractors in saved models, and in the cache."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from relsim_core.caching import FileCache, digest
from relsim_core.data.dataset import Dataset, Task
from relsim_core.encoder.language_model import DEFAULT_MODEL, model_id
from relsim_core.errors import RelSimError
from relsim_core.evaluation import training as pair_training
from relsim_core.extraction.candidates import Candidates
from relsim_core.extraction.extractor import Extractor
from relsim_core.extraction.finders import NOUNS, TERMS, Finders
from relsim_core.extraction.learned import LearnedFinder
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.nouns import NounFinder
from relsim_core.extraction.records import Extraction
from relsim_core.extraction.scoring import Curve
from relsim_core.extraction.terms import TermLists
from relsim_core.extraction.training import chosen_finders, fit_extractor
from relsim_core.extras import has_language_model
from relsim_core.models.base import System
from relsim_core.models.config import Config
from relsim_core.models.joint import JointSystem
from relsim_core.models.saved_model import Model, load, model_bytes, read_model
from relsim_core.paths import cache_path
from relsim_core.progress import Progress, silent

VERSION = 2
"""Of the extractor's part of a model, and part of every name in the cache."""
_SENTENCES, _EXTRACTOR = "sentences", "extractor"
_CACHE, _CACHE_BYTES = "extractors", 2 << 30


def train(
    dataset: Dataset, system: System | Config | Callable[[Task], Config] | None = None, progress: Progress = silent
) -> Model:
    """Fit a copy of `system`, by default the most accurate, to each task's labelled examples but the test part's.

    Data with all its mentions marked gets a mention finder too. Data with one label, which no system can learn
    alone, gets negatives drawn from its sentences.
    """
    marked = training_sentences(dataset, with_dev=True)
    task = dataset.tasks[0]
    chosen = pair_training.system_for(task, system)
    config = chosen if isinstance(chosen, Config) else chosen.config
    unfitted = config.build() if isinstance(chosen, Config) else replace(chosen)
    has_one_label = len(task.labels) == len(marked.labels) == 1
    only_pairs = all(document.single_pair for document in dataset.documents)
    learns_jointly = isinstance(unfitted, JointSystem) and marked.has_real_negatives and not only_pairs
    if len(dataset.tasks) == 1 and (has_one_label or learns_jointly):
        extractor = fit_extractor(marked, config.model, classifier=unfitted, measure=True, progress=progress)
        return as_model(extractor, dataset.name, task.name)
    model = pair_training.train(dataset, system, progress)
    if only_pairs:
        return model
    # MaxEnt needs no language model, and must train without one.
    if len(model.systems) > 1 or not marked.has_real_negatives or not has_language_model():
        return replace(model, extras={_SENTENCES: marked.state()})
    fitted = model.system
    extractor = fit_extractor(marked, fitted.config.model, classifier=fitted, measure=True, progress=progress)
    return as_model(extractor, dataset.name, task.name)


def extract(
    model: Model | str | Path,
    texts: str | Iterable[str],
    terms: Mapping[str, Iterable[str]] | None = None,
    threshold: float | None = None,
    progress: Progress = silent,
) -> list[Extraction]:
    """The mentions and relations of each text. `terms` gives each mention type a list of terms."""
    extractor = extractor_of(
        model if isinstance(model, Model) else load(model), TermLists.of(terms or {}), (), progress
    )
    found = extractor.extract([texts] if isinstance(texts, str) else list(texts), progress)
    return [each.above(extractor.threshold if threshold is None else threshold) for each in found]


def training_sentences(dataset: Dataset, with_dev: bool) -> MarkedSentences:
    """Those of the training part, and of dev if asked, less any that also stand in the part to be scored."""
    has_test = any(task.test for task in dataset.tasks)
    scored = ["test"] if with_dev or has_test else ["dev"]
    marked = MarkedSentences.of_dataset(dataset, ["train", "dev"] if with_dev else ["train"])
    return marked.without_copies_of(MarkedSentences.of_dataset(dataset, scored))


def extractor_of(
    model: Model, terms: TermLists | None = None, finders: Collection[str] = (), progress: Progress = silent
) -> Extractor:
    """The model's own extractor where that serves, and otherwise one fitted to the sentences that the model holds.

    Drawn negatives must come from the finders that will be used, which are known only now.
    """
    terms = terms or TermLists()
    trained = next(iter(model.systems.values()), None)
    joint = trained.config if isinstance(trained, JointSystem) else None
    if not (own := own_extractor(model)):
        language_model = trained.config.model if trained else DEFAULT_MODEL
        return cached_extractor(_sentences_of(model), language_model, terms, finders, progress, joint)
    names = chosen_finders(own.training, terms, finders)
    if not terms and (not finders or names == own.finders.names):
        return own
    if own.drawn_share is not None or NOUNS in names:
        return cached_extractor(own.training, own.model, terms, finders, progress, joint)
    learned = None if names == (TERMS,) else own.finders.learned
    terms = terms.named_as(own.training.types) if own.training.types else terms
    # Its held-out scores were measured without these lists.
    return replace(own, finders=Finders(learned, terms), held_out=None)


def cached_extractor(
    training: MarkedSentences,
    model: str,
    terms: TermLists | None = None,
    finders: Collection[str] = (),
    progress: Progress = silent,
    joint: Config | None = None,
) -> Extractor:
    """`fit_extractor`, measured, and done once for the same input. `joint` is a system to use in place of `kernel`."""
    if not training.labels:
        raise RelSimError("Extraction learns from related pairs in sentences, and the training data has none.")
    terms = terms or TermLists()
    name = _cache_name(training, model, terms, finders)
    if joint:
        name = digest(name, joint.to_dict())
    cache = FileCache(_CACHE, _CACHE_BYTES, read_extractor, lambda file, e: file.write(extractor_bytes(e)))
    classifier = joint.build() if joint else None
    return cache.get(name, lambda: fit_extractor(training, model, terms, finders, classifier, True, progress))


def is_cached(training: MarkedSentences, model: str, terms: TermLists, finders: Collection[str]) -> bool:
    return (cache_path(_CACHE) / _cache_name(training, model, terms, finders)).exists()


def _cache_name(training: MarkedSentences, model: str, terms: TermLists, finders: Collection[str]) -> str:
    return digest(VERSION, training.state(), model_id(model), terms, chosen_finders(training, terms, finders))


def extractor_bytes(extractor: Extractor) -> bytes:
    return model_bytes(as_model(extractor))


def read_extractor(file: BinaryIO) -> Extractor:
    """What `extractor_bytes` gave. Damage raises `ValueError`, so that the cache builds it again."""
    try:
        extractor = own_extractor(read_model(file, "The extractor"))
    except RelSimError as error:
        raise ValueError(str(error)) from error
    if extractor is None:
        raise ValueError("This model has no extractor.")
    return extractor


def as_model(extractor: Extractor, name: str = "model", task: str = "task") -> Model:
    finders, candidates = extractor.finders, extractor.candidates
    state = {
        "version": VERSION,
        "model": extractor.model,
        "learned": finders.learned.state() if finders.learned else None,
        "terms": finders.terms.lists,
        "nouns": vars(finders.nouns) if finders.nouns else None,
        "candidates": vars(candidates) | {"types": None if candidates.types is None else sorted(candidates.types)},
        "drawn_share": extractor.drawn_share,
        "held_out": vars(extractor.held_out) if extractor.held_out else None,
        "threshold": extractor.threshold,
    }
    systems = {task: extractor.classifier} if extractor.classifier else {}
    return Model(systems, name, {_SENTENCES: extractor.training.state(), _EXTRACTOR: state})


def own_extractor(model: Model) -> Extractor | None:
    if not (state := model.extras.get(_EXTRACTOR)):
        return None
    if state["version"] > VERSION:
        raise RelSimError("This model was saved by a newer RelSim. Upgrade RelSim to extract with it.")
    finders = Finders(
        LearnedFinder.restored(state["learned"]) if state["learned"] else None,
        TermLists(tuple((name, tuple(terms)) for name, terms in state["terms"])),
        NounFinder(**state["nouns"]) if state["nouns"] else None,
    )
    types = state["candidates"]["types"]
    candidates = Candidates(**state["candidates"] | {"types": None if types is None else frozenset(map(tuple, types))})
    held_out = Curve(**state["held_out"]) if state["held_out"] else None
    classifier = model.system if model.systems else None
    return Extractor(
        state["model"],
        _sentences_of(model),
        finders,
        candidates,
        classifier,
        state["threshold"],
        state["drawn_share"],
        held_out,
    )


def _sentences_of(model: Model) -> MarkedSentences:
    if _SENTENCES in model.extras:
        return MarkedSentences.restored(model.extras[_SENTENCES])
    tasks = tuple(Task(name, each.train_, negative=each.metric_.negative) for name, each in model.systems.items())
    return MarkedSentences.of_dataset(Dataset(model.name, tasks))
