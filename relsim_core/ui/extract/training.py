"""The extractor that a page uses, and when it is trained."""

from collections.abc import Hashable, Sequence
from functools import partial

import streamlit as st

from relsim_core.caching import digest
from relsim_core.data.dataset import Dataset
from relsim_core.extraction.extractor import Extractor
from relsim_core.extraction.finders import NOUNS
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.models import as_model, cached_extractor, extractor_of, is_cached, training_sentences
from relsim_core.extraction.terms import TermLists
from relsim_core.ui import long_jobs
from relsim_core.ui.extract.drawn import show_sentences
from relsim_core.ui.extract.inputs import SAMPLE
from relsim_core.ui.saved_models import SavedModel
from relsim_core.ui.shared import Shared
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.text import caption, notice
from relsim_core.ui.view import View
from relsim_core.wording import counted

_QUICK_UP_TO = 200
# An extractor holds up to some hundred megabytes.
_extractors = Shared(3)


def saved_extractor(saved: SavedModel, terms: TermLists, finders: Sequence[str]) -> tuple[Extractor, Hashable]:
    """With a key for its results."""
    key = (saved.key, terms, finders)
    return _extractors.get(key, partial(extractor_of, saved.model, terms, finders)), key


def trained_extractor(view: View, terms: TermLists, finders: Sequence[str]) -> tuple[Extractor, Hashable] | None:
    """With a key for its results. None while the page asks whether to train it."""
    training, identity = view.derived(("extraction", mentions_version(view.dataset)), lambda progress: _training(view))
    # Where all pairs are marked, term lists only add mentions. Elsewhere the negatives are drawn with them.
    only_add = bool(terms and training.types and training.has_real_negatives and NOUNS not in finders)
    trained_with = TermLists() if only_add else terms
    key = (identity, view.choices.model, trained_with, finders)
    if not (_extractors.has(key) or _may_train(view, training, trained_with, finders)):
        return None
    extractor = _extractors.get(key, partial(cached_extractor, training, view.choices.model, trained_with, finders))
    if only_add:
        return _extractors.get((key, terms), lambda _: extractor_of(as_model(extractor), terms, finders)), (key, terms)
    return extractor, key


def is_quick(training: MarkedSentences) -> bool:
    """Whether to train unasked. Sentences with only some pairs marked need drawn negatives, which takes longer."""
    return len(training.sentences) <= _QUICK_UP_TO and not training.partly_marked


def mentions_version(dataset: Dataset) -> int:
    """For a key of `View.derived`, which looks at the pairs alone: mentions can change while no pair does."""
    return hash(tuple((d.id, d.mentions, d.finished) for d in dataset.documents if not d.single_pair))


def _training(view: View) -> tuple[MarkedSentences, str]:
    training = training_sentences(view.dataset, with_dev=True)
    return training, digest(training.state())


def _may_train(view: View, training: MarkedSentences, terms: TermLists, finders: Sequence[str]) -> bool:
    """A long wait starts only on a click. Until then the page shows what there is to learn from."""
    if training.labels and (st.session_state.get("extract-train") or is_quick(training)):
        return True
    if training.labels and is_cached(training, view.choices.model, terms, finders):
        return True
    with st.container(horizontal=True, vertical_alignment="center"):
        if training.labels:
            label = f"Learn from {counted(len(training.sentences), 'sentence')}"
            st.button(label, type="primary", key="extract-train", on_click=long_jobs.allow, args=(long_jobs.READING,))
        if view.data != SAMPLE:
            st.button("Open the sample of documents", on_click=select_data, args=(SAMPLE,))
    if not training.labels:
        notice("Extraction learns from related pairs in sentences, and this data has none yet.")
        return False
    caption("The language model reads each sentence once. It then finds relations like these in any text of yours.")
    examples = dict.fromkeys(sentence for sentence, _ in training.related())
    show_sentences([training.less_negatives(sentence) for sentence in list(examples)[:5]], training.types, "examples")
    return False
