"""Fit an extractor, and measure it on sentences that it has not seen."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from sklearn.base import clone

from relsim_core.caching import digest
from relsim_core.data.metric import default_metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.encoder.one_pass import MAX_WORDS
from relsim_core.encoder.words import count_words
from relsim_core.errors import RelSimError
from relsim_core.extraction.candidates import Candidates
from relsim_core.extraction.extractor import Extractor
from relsim_core.extraction.finders import LEARNED, NOUNS, TERMS, Finders
from relsim_core.extraction.learned import LearnedFinder, span_targets
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.negatives import in_text_order, typed_by, untyped, with_drawn_negatives
from relsim_core.extraction.nouns import NounFinder
from relsim_core.extraction.records import Sentence
from relsim_core.extraction.scoring import Curve
from relsim_core.extraction.terms import TermLists
from relsim_core.models.base import System
from relsim_core.models.folds import FOLDS, linked
from relsim_core.models.joint import JointSystem
from relsim_core.models.kernel.system import Kernel
from relsim_core.progress import Progress, silent

THRESHOLD, CAUTIOUS_THRESHOLD = 0.3, 0.8
_ENOUGH_HELD_OUT = 200
_MOST_FOLDS_MEASURED = 3


def fit_extractor(
    training: MarkedSentences,
    model: str = DEFAULT_MODEL,
    terms: TermLists | None = None,
    finders: Collection[str] = (),
    classifier: System | None = None,
    measure: bool = False,
    progress: Progress = silent,
) -> Extractor:
    """`finders` are named as in `chosen_finders`. A `classifier` that is fitted already serves where it can.

    With `measure`, all is fitted again without some of the documents, and scored on them as `held_out`.
    """
    terms = terms or TermLists()
    names = chosen_finders(training, terms, finders)
    extractor = _fit(training, model, terms, names, classifier, progress)
    if not measure:
        return extractor
    if isinstance(extractor.classifier, JointSystem):
        gold, found = _annotate_held_out(extractor, extractor.classifier, progress)
    else:
        gold, found = cross_annotate(extractor, progress, _ENOUGH_HELD_OUT, _MOST_FOLDS_MEASURED)
    typed = bool(training.types) and NOUNS not in names
    return replace(extractor, held_out=Curve.of(gold, found, typed) if gold.labels else None)


def chosen_finders(training: MarkedSentences, terms: TermLists, wanted: Collection[str] = ()) -> tuple[str, ...]:
    """By default any term lists, and the learned finder where mentions are typed or all marked; failing both, nouns."""
    names = {name.lower() for name in wanted}
    if unknown := names - {LEARNED, TERMS, NOUNS}:
        raise RelSimError(f"Unknown mention finder {min(unknown)!r}. Choose from: {LEARNED}, {TERMS}, {NOUNS}.")
    if TERMS in names and not terms:
        raise RelSimError(f"The finder {TERMS!r} needs a term list.")
    if not names and (training.types or training.has_real_negatives or (terms and typed_by(training, terms).types)):
        names.add(LEARNED)
    if terms:
        names.add(TERMS)
    return tuple(name for name in (LEARNED, TERMS, NOUNS) if name in (names or {NOUNS}))


def cross_annotate(
    extractor: Extractor, progress: Progress, enough: float = np.inf, most_folds: int = FOLDS
) -> tuple[MarkedSentences, list[Sentence]]:
    """Training sentences, and what extractors fitted without their documents find in them, a fifth at a time."""
    training, finders = extractor.training, extractor.finders
    folds = _folds(training.sentences)
    gold: list[Sentence] = []
    found: list[Sentence] = []
    for fold in range(most_folds):
        held = [sentence for sentence, own in zip(training.sentences, folds, strict=True) if own == fold]
        rest = training.only(sentence for sentence, own in zip(training.sentences, folds, strict=True) if own != fold)
        if len(gold) >= enough or not held or not rest.labels:
            continue

        def report(stage: str, done: int, total: int, fold: int = fold) -> None:
            progress(f"{stage}, to measure on held-out part {fold + 1}", done, total)

        classifier = extractor.classifier and clone(extractor.classifier)
        refitted = _fit(rest, extractor.model, finders.terms, finders.names, classifier, report)
        gold += held
        found += refitted.annotate([sentence.text for sentence in held], progress=report)
    return training.only(gold), found


def _annotate_held_out(
    extractor: Extractor, classifier: JointSystem, progress: Progress
) -> tuple[MarkedSentences, list[Sentence]]:
    """The same for the sentences that the classifier held out itself, so that it need not be trained again."""
    blind, unseen = classifier.for_measuring(progress)
    finders = extractor.finders
    if finders.learned and unseen:
        marked = _learnable(extractor.training, finders.terms).best_marked()
        finders = replace(finders, learned=LearnedFinder.fit(marked, extractor.model, progress, unseen))
    gold = extractor.training.only(sentence for sentence in extractor.training.sentences if sentence.text in unseen)
    refitted = replace(extractor, finders=finders, classifier=blind)
    return gold, refitted.annotate([sentence.text for sentence in gold.sentences], progress=progress)


def _folds(sentences: Sequence[Sentence]) -> list[int]:
    """Copies stay together and so, if there are enough of them, do documents. Row order plays no part."""
    texts = [sentence.text.casefold() for sentence in sentences]
    groups = linked(texts, [sentence.document or sentence.text for sentence in sentences])
    if groups.max() < FOLDS:
        groups = linked(texts)
    in_random_order = sorted(zip(map(digest, texts), groups.tolist(), strict=True))
    rank = {group: rank for rank, group in enumerate(dict.fromkeys(group for _, group in in_random_order))}
    return [rank[group] % FOLDS for group in groups.tolist()]


def _fit(
    training: MarkedSentences,
    model: str,
    terms: TermLists,
    names: Collection[str],
    classifier: System | None,
    progress: Progress,
) -> Extractor:
    marked = _learnable(training, terms)
    if training.types:
        terms = terms.named_as(marked.types)
    nouns = NounFinder.like(marked.sentences) if NOUNS in names else None
    with_mentions = marked.best_marked()
    learned = LearnedFinder.fit(with_mentions, model, progress) if LEARNED in names else None
    candidates = Candidates.like(marked, typed=bool(marked.types) and not nouns, near_only=bool(nouns))

    drawn_share = None
    if nouns or not marked.has_real_negatives:
        # Drawn negatives are many to a sentence, and only these two read it once for all.
        classifier = clone(classifier) if isinstance(classifier, JointSystem) else None
        marked, drawn_share = with_drawn_negatives(in_text_order(marked), terms, nouns, candidates)
    if candidates.types is None:
        marked = untyped(marked)
    if not hasattr(classifier, "classes_"):
        classifier = _fitted_classifier(
            marked, classifier or Kernel(model=model, one_pass=True), with_mentions, progress
        )
    # Where every training sentence states a relation, confidences are too high for text in which few do.
    is_cautious = drawn_share is not None and not nouns and training.partly_marked
    threshold = CAUTIOUS_THRESHOLD if is_cautious else THRESHOLD
    finders = Finders(learned, terms, nouns)
    return Extractor(model, training, finders, candidates, classifier, threshold, drawn_share)


def _learnable(training: MarkedSentences, terms: TermLists) -> MarkedSentences:
    """The sentences that the encoder can read, typed by the term lists if they have no types of their own."""
    marked = training.only(s for s in training.sentences if 0 < count_words(s.text) <= MAX_WORDS)
    if not any(sentence.mentions for sentence in marked.sentences):
        raise RelSimError("Extraction learns from mentions in sentences, and the training data has none.")
    return typed_by(marked, terms) if terms and not marked.types else marked


def _fitted_classifier(
    marked: MarkedSentences, system: System, with_mentions: Sequence[Sentence], progress: Progress
) -> System | None:
    if not marked.labels:
        return None
    examples = marked.examples()
    metric = default_metric([*marked.labels, marked.negative], marked.negative)
    system.set_params(metric=metric)
    if isinstance(system, JointSystem):
        return system.fit_jointly(examples, span_targets(with_mentions), progress)
    return system.fit(examples, progress=progress)
