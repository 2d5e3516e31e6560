"""What a sample of the web says about an example's two nouns. Nothing is sent before the click."""

from urllib.parse import urlsplit

import streamlit as st

from relsim_core.data.dataset import Example, Pair
from relsim_core.mining.corpus import Citation
from relsim_core.mining.evidence import Channel
from relsim_core.mining.web import WebSource
from relsim_core.ui.citations import show_citations
from relsim_core.ui.explore.terms import chart_heading, terms_html
from relsim_core.ui.guard import guarded
from relsim_core.ui.pickable import bars, scrolling
from relsim_core.ui.shared import progress_bar
from relsim_core.ui.text import caption
from relsim_core.ui.theme import ROLE_COLOURS

# In the session and not in the URL, so that no link can make the app send anything.
_FOUND = "found-on-the-web"


def web_evidence(example: Example) -> None:
    source, pair = WebSource(), example.pair
    with st.container(horizontal=True, vertical_alignment="center"):
        about = "Count the patterns in real snippets, as Nakov and Kozareva do."
        asked = st.button("Search the web", help=about)
        caption(f"Sends “{pair.modifier}” and “{pair.head}”, and nothing else, to {urlsplit(source.url).hostname}.")
    if asked:
        with guarded(), progress_bar() as progress:
            st.session_state[_FOUND] = pair, source.citations(pair, progress)
    searched, found = st.session_state.get(_FOUND, (None, {}))
    if searched == pair:
        _show(source, pair, found)


def _show(source: WebSource, pair: Pair, found: dict[Channel, dict[str, list[Citation]]]) -> None:
    charts, citations = [], []
    for channel, cited in found.items():
        counts = {term: len(sentences) for term, sentences in cited.items()}
        chart = scrolling([bars(counts, ROLE_COLOURS[channel.role])], 160, "No snippet has this pattern.")
        charts.append(chart_heading(channel, pair) + chart)
        citations += [citation for sentences in cited.values() for citation in sentences]
    st.html(terms_html(charts, f"From {source.title}: {source.unit}. The prediction does not use them."))
    if citations:
        show_citations(citations)
