"""The panel of Errors in which the mentions are found too."""

import streamlit as st

from relsim_core.extraction.end_to_end import EndToEnd, evaluate_end_to_end
from relsim_core.extraction.mistakes import KINDS, Mistake
from relsim_core.extraction.records import FoundRelation, Sentence
from relsim_core.models.config import Config
from relsim_core.models.registry import MOST_ACCURATE
from relsim_core.ui import theme, url_state
from relsim_core.ui.extract.drawn import mentions_version, show_sentences
from relsim_core.ui.paging import paged
from relsim_core.ui.pickable import bars, pickable
from relsim_core.ui.text import caption, figure, heading_html, show_lines
from relsim_core.ui.view import View

_MISTAKES_A_PAGE = 5


def applies(view: View) -> bool:
    """Whether the data has documents with their mentions, and not only pairs."""
    return any(document.mentions and not document.single_pair for document in view.dataset.documents)


def end_to_end_panel(view: View) -> None:
    key = ("end to end", mentions_version(view.dataset))
    config = Config(MOST_ACCURATE, view.choices.model)
    result = view.derived(key, lambda progress: evaluate_end_to_end(view.dataset, config, view.with_dev, progress))
    left, right = st.columns([1, 3])
    with left:
        _show_scores(result)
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


def _show_scores(result: EndToEnd) -> None:
    strict, untyped, mentions = result.scores
    caption(f"Micro-F1 of {result.system} on {result.method}, from the bare sentences.")
    with st.container(horizontal=True):
        figure("Strict", f"{strict.f1:.1f}", tooltip="Both mentions' boundaries and types, and the label, are right")
        figure("Untyped", f"{untyped.f1:.1f}", tooltip="Both mentions' boundaries, and the label, are right")
        figure("Mentions", f"{mentions.f1:.1f}", tooltip="A mention's boundaries and type are right")


def _marked_and_found(result: EndToEnd, mistake: Mistake) -> list[Sentence]:
    def only(sentence: Sentence, relation: FoundRelation | None, side: str) -> Sentence:
        return sentence._replace(relations=(relation,) if relation else (), document=side)

    return [
        only(result.gold.sentences[mistake.sentence], mistake.marked, "marked"),
        only(result.found[mistake.sentence], mistake.found, "found"),
    ]
