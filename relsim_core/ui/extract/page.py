"""The Extract page."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from relsim_core.caching import digest
from relsim_core.extraction.corpus import json_line
from relsim_core.extraction.doubtful import DOUBTFUL, MOST_DOUBTFUL, doubtful, with_unlabelled
from relsim_core.extraction.extractor import Extractor
from relsim_core.extraction.facts import fact_table, table_bytes
from relsim_core.extraction.models import as_model
from relsim_core.extraction.records import Extraction, Sentence
from relsim_core.models.saved_model import model_bytes
from relsim_core.ui import url_state
from relsim_core.ui.download import download_button
from relsim_core.ui.extract.drawn import show_sentences
from relsim_core.ui.extract.inputs import choose_finders, choose_text, first_sentences, texts_of, unseen_text
from relsim_core.ui.extract.reasons import show_reasons
from relsim_core.ui.extract.threshold import threshold_slider
from relsim_core.ui.extract.training import saved_extractor, trained_extractor
from relsim_core.ui.frame import go_to
from relsim_core.ui.paging import paged
from relsim_core.ui.saved_models import choose_model
from relsim_core.ui.shared import Shared
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.text import caption, show_lines, title
from relsim_core.ui.view import View
from relsim_core.wording import counted
from relsim_core.workspace.library import free_name, save_dataset

_SENTENCES_A_PAGE = 20
_results = Shared(8)


def draw(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = st.container()
        saved = choose_model(view)
        terms, finders = choose_finders()
    name = saved.name if saved else view.dataset.name
    with heading:
        title("Extract", name)
    chosen = saved_extractor(saved, terms, finders) if saved else trained_extractor(view, terms, finders)
    if not chosen:
        return
    extractor, key = chosen
    left, right = st.columns([3, 2])
    with left:
        if saved:
            given = choose_text(name, lambda: first_sentences(each.text for each in extractor.training.sentences))
        else:
            given = choose_text(name, lambda: unseen_text(view))
    found = _results.get((key, digest(given)), lambda progress: extractor.extract(texts_of(given), progress))
    sentences = [sentence for extraction in found for sentence in extraction.sentences]
    with right:
        threshold = threshold_slider(extractor, [r.confidence for s in sentences for r in s.relations])
    if advice := extractor.advice():
        with st.expander("This data has no real negatives: what to label next"):
            caption(advice)
    show_lines([f"Skipped a sentence of {s.why_skipped()}" for s in sentences if s.skipped], "warning")
    kept = [sentence.above(threshold) for sentence in sentences]
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = url_state.switch("Show", ("Text", "Facts"), "found", then=lambda: None)
        _downloads(extractor, [extraction.above(threshold) for extraction in found], kept)
        _offer_model(replace(extractor, threshold=threshold), name)
        if not saved:
            _offer_doubtful(view, sentences, threshold)
    if shown == "Facts":
        _show_facts(extractor, kept)
    else:
        _show_text(extractor, kept)


def _downloads(extractor: Extractor, found: Sequence[Extraction], kept: Sequence[Sentence]) -> None:
    def facts(suffix: str) -> bytes:
        return table_bytes(fact_table(kept, extractor.training.symmetric), suffix)

    download_button("CSV", lambda: facts(".csv"), "facts.csv", help="The table of facts")
    download_button("xlsx", lambda: facts(".xlsx"), "facts.xlsx", help="The table of facts")
    about = "Each document, with its mentions and relations"
    download_button("JSON Lines", lambda: b"".join(map(json_line, found)), "relations.jsonl", help=about)


def _offer_model(extractor: Extractor, name: str) -> None:
    about = "With its term lists and this threshold, for another workspace. It holds the training sentences."
    download_button("Download the model", lambda: model_bytes(as_model(extractor, name)), f"{name}.relsim", help=about)


def _offer_doubtful(view: View, sentences: Sequence[Sentence], threshold: float) -> None:
    statements = doubtful(sentences, threshold)
    about = (
        f"Up to {MOST_DOUBTFUL} relations with a confidence from {DOUBTFUL[0]} to {DOUBTFUL[1]} go, unlabelled, "
        "into a copy of this data. Label them there, and extract with the copy."
    )
    label = f"Send {len(statements)} doubtful to Annotate"
    if st.button(label, key="extract-doubtful", help=about, disabled=not statements):
        name = free_name(view.workspace, f"{view.dataset.name.partition(' + doubtful')[0]} + doubtful")
        copy = save_dataset(with_unlabelled(view.dataset, statements, name), view.workspace)
        select_data(copy.name)
        waiting = max(copy.tasks, key=lambda task: len(task.unlabelled))
        go_to("Annotate", task=waiting.name if len(copy.tasks) > 1 else None)


def _show_text(extractor: Extractor, sentences: Sequence[Sentence]) -> None:
    left, right = st.columns([3, 2])
    with left:
        with st.container(horizontal=True, vertical_alignment="center"):
            if len(sentences) > _SENTENCES_A_PAGE and url_state.toggle("Only sentences with a relation", "related"):
                sentences = [sentence for sentence in sentences if sentence.relations]
            shown = paged(sentences, "extract", _SENTENCES_A_PAGE)
        with st.container(height=430, border=False):
            clicked = show_sentences(shown, extractor.training.types or extractor.finders.terms.types, "extract-marks")
    first = next(((sentence, relation) for sentence in shown for relation in sentence.relations), None)
    with right, st.container(key="reasons", gap="xsmall"):
        if statement := clicked or first:
            show_reasons(extractor, *statement)
        caption("Click a relation's label for its reasons." if first else "No relation here reaches the threshold.")


def _show_facts(extractor: Extractor, sentences: Sequence[Sentence]) -> None:
    table = fact_table(sentences, extractor.training.symmetric)
    caption(f"{counted(len(table), 'distinct fact')}. Double-click a cell to read all of it.")
    columns = ["modifier", "label", "head", "count", "confidence", "documents", "sentences"]
    confidence = st.column_config.ProgressColumn(format="%.2f", min_value=0, max_value=1, width="small")
    config = {"confidence": confidence, "documents": st.column_config.Column(width="small")}
    st.dataframe(table, hide_index=True, height=400, column_order=columns, column_config=config)
