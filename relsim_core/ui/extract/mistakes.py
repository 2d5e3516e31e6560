"""The panel of Errors in which the mentions are found too."""

from dataclasses import replace
from functools import partial

import streamlit as st

from relsim_core.evaluation.run_log import RecordedRun
from relsim_core.extraction.end_to_end import EndToEnd, evaluate_end_to_end
from relsim_core.extraction.mistakes import KINDS, Mistake
from relsim_core.extraction.models import training_sentences
from relsim_core.extraction.recording import record_end_to_end
from relsim_core.extraction.records import FoundRelation, Sentence
from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.ui import long_jobs, theme, url_state
from relsim_core.ui.extract.drawn import show_sentences
from relsim_core.ui.extract.training import is_quick, mentions_version
from relsim_core.ui.paging import paged
from relsim_core.ui.pickable import bars, pickable
from relsim_core.ui.recording import scorer_of
from relsim_core.ui.text import caption, figure, heading_html, notice, show_lines
from relsim_core.ui.view import View

_MISTAKES_A_PAGE = 5


def applies(view: View) -> bool:
    """Whether the data has documents with their mentions, and not only pairs."""
    return any(document.mentions and not document.single_pair for document in view.dataset.documents)


def end_to_end_panel(view: View) -> None:
    view = view.with_config(replace(view.choices, system=MOST_ACCURATE, metric=None).config())
    key = ("end to end", mentions_version(view.dataset))
    if not (view.has_derived(key) or _may_score(view)):
        return
    result = view.derived(key, partial(evaluate_end_to_end, view.dataset, view.config, view.with_dev))
    scorer = scorer_of(view)
    run = view.derived((*key, scorer.circumstances), lambda progress: record_end_to_end(scorer, result, view.config))
    left, right = st.columns([1, 3])
    with left:
        _show_scores(result, run)
        counts = result.mistake_counts
        kind = url_state.get("mistake") if url_state.get("mistake") in KINDS else max(counts, key=counts.__getitem__)
        chart = bars(counts, theme.WRONG, "d", pick=str, selected=kind, tooltips=KINDS)
        pickable(
            heading_html("Mistakes", "click one") + chart, "mistakes", lambda picked: url_state.put(mistake=picked)
        )
    with right:
        show_lines(result.caveats, "info")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.html(heading_html(kind.capitalize(), f"{KINDS[kind]} Above, as marked; below, as found."))
            listed = paged([each for each in result.mistakes if each.kind == kind], f"mistake-{kind}", _MISTAKES_A_PAGE)
        for row, mistake in enumerate(listed):
            with st.container(border=True):
                show_sentences(_marked_and_found(result, mistake), result.gold.types, f"mistake-{row}")


def _may_score(view: View) -> bool:
    if is_quick(training_sentences(view.dataset, view.with_dev)) or st.session_state.get("score-end-to-end"):
        return True
    notice("This trains a mention finder and a classifier, and gives them the bare sentences. It takes some minutes.")
    start = partial(long_jobs.allow, long_jobs.READING)
    st.button("Score it end to end", type="primary", key="score-end-to-end", on_click=start)
    return False


def _show_scores(result: EndToEnd, run: RecordedRun) -> None:
    strict, untyped, mentions = result.scores
    caption(f"Micro-F1 of {result.system} on {result.method}, from the bare sentences.")
    with st.container(horizontal=True):
        figure("Strict", f"{strict.f1:.1f}", tooltip="Both mentions' boundaries and types, and the label, are right")
        figure("Untyped", f"{untyped.f1:.1f}", tooltip="Both mentions' boundaries, and the label, are right")
        figure("Mentions", f"{mentions.f1:.1f}", tooltip="A mention's boundaries and type are right")
    caption(f"Strict, 95% interval: {run.low:.1f} to {run.high:.1f}. {run.signature.warning}")


def _marked_and_found(result: EndToEnd, mistake: Mistake) -> list[Sentence]:
    def only(sentence: Sentence, relation: FoundRelation | None, side: str) -> Sentence:
        return sentence._replace(relations=(relation,) if relation else (), document=side)

    return [
        only(result.gold.sentences[mistake.sentence], mistake.marked, "marked"),
        only(result.found[mistake.sentence], mistake.found, "found"),
    ]
