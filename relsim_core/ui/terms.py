"""An example's mined terms: their charts, the sentences behind one, and striking a wrong one."""

from functools import partial
from html import escape
from itertools import islice
from pathlib import Path

import streamlit as st

from relsim_core.annotation.strikes import Strike, plain, restore, strike, strikes
from relsim_core.data.dataset import Example, Pair
from relsim_core.mining.combined import CombinedSource
from relsim_core.mining.corpus import Citation, CorpusSource
from relsim_core.mining.evidence import CHANNELS, Channel, Evidence, Source
from relsim_core.ui import correcting, url_state
from relsim_core.ui.pickable import attributes, bars, pickable, scrolling
from relsim_core.ui.shared import progress_bar
from relsim_core.ui.text import caption, heading, heading_html, marked_html
from relsim_core.ui.theme import ROLE_COLOURS
from relsim_core.ui.view import View
from relsim_core.wording import counted

_SHOWN = 60
_ABOUT = {
    "hypernyms": ("Hypernyms", "Broader classes, from “* such as NOUN”"),
    "cohyponyms": ("Co-hyponyms", "Things of the same class, from “such as NOUN and *”"),
    "paraphrases": ("Paraphrases", "V verb, P preposition, C conjunction, with the head first; R: the modifier first"),
}


def mined_terms(view: View, example: Example, uses_fit: bool = True) -> None:
    with progress_bar() as progress:
        evidence = plain(view.source).evidence([example.pair], progress)
    correcting.panel(view, lambda: _charts(view, example.pair, evidence), uses_fit)


def _charts(view: View, pair: Pair, evidence: Evidence) -> None:
    struck = strikes()
    charts = "".join(_chart(channel, pair, evidence, struck) for channel in CHANNELS)
    note = f"Mined from {view.source.title}: {view.source.unit}. Click a term to strike it or to see its sentences."
    html = f'<div class="relsim-columns relsim-terms">{charts}</div><div class="relsim-caption">{escape(note)}</div>'
    pickable(html, "terms", lambda picked: url_state.put(term=None if picked == url_state.get("term") else picked))
    name, _, term = url_state.get("term").partition(":")
    for channel in CHANNELS:
        if channel.name == name:
            _term_panel(view, channel, pair, term, Strike(channel.kind, channel.key(pair), term) in struck)


def _chart(channel: Channel, pair: Pair, evidence: Evidence, struck: tuple[Strike, ...]) -> str:
    def pick(term: str) -> str:
        return f"{channel.name}:{term}"

    title, about = _ABOUT[channel.kind]
    of = "" if channel.role == "relation" else f" of {channel.key(pair)}"
    gone = [s.term for s in struck if (s.kind, s.key) == (channel.kind, channel.key(pair))]
    rows = [
        f'<div class="relsim-bar"{attributes(pick(term), tooltip="Struck")}><s>{escape(term)}</s></div>'
        for term in gone
    ]
    top = dict(islice((item for item in evidence.vector(channel, pair).items() if item[0] not in gone), _SHOWN))
    rows.append(bars(top, ROLE_COLOURS[channel.role], pick=pick, selected=url_state.get("term")))
    chart = scrolling(rows, 160, f"No evidence: nothing was found{of.replace(' of ', ' for ')}.")
    return f"<div>{heading_html(title + of, tooltip=about)}{chart}</div>"


def _term_panel(view: View, channel: Channel, pair: Pair, term: str, struck: bool) -> None:
    change = partial(restore if struck else strike, channel.kind, channel.key(pair), term)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            heading(f"“{term}” among the {channel.title} of {channel.key(pair).replace(chr(9), ', ')}")
            st.button(
                "Restore this term" if struck else "Strike this term",
                on_click=correcting.correction(change),
                help="A struck term is left out wherever this noun or pair occurs, until you restore it.",
            )
            st.button("Close", on_click=lambda: url_state.put(term=None))
        _sentences(plain(view.source), channel, pair, term)


def _sentences(source: Source, channel: Channel, pair: Pair, term: str) -> None:
    """The sentences that counted for one term, or why there are none."""
    corpus = source.second if isinstance(source, CombinedSource) else source
    if not isinstance(corpus, CorpusSource):
        caption("The language model can cite no sentences. Choose a corpus on the Data page to see some.")
        return
    citations = corpus.sentences(channel, pair, term)
    if not citations:
        origin = "" if corpus is source else " It comes from the language model alone."
        caption(f"No sentence of the corpus gives “{term}”.{origin}")
        return
    caption(f"From {counted(len(citations), 'sentence')} of the corpus")
    items = "".join(f'<li style="margin-bottom: 0.45rem">{_citation_html(citation)}</li>' for citation in citations)
    st.html(
        '<ul class="relsim-citations" tabindex="0" aria-label="Sentences" style="max-height: 16rem; '
        f'overflow-y: auto; overflow-wrap: anywhere; list-style: none; padding: 0; margin: 0">{items}</ul>'
    )


def _citation_html(citation: Citation) -> str:
    marks = [(span, role) for role, span in citation.nouns] + [(citation.term, "term")]
    file = f'<span class="relsim-caption" title="{escape(citation.file)}">{escape(Path(citation.file).name)}</span>'
    return f"{marked_html(citation.text, marks)} {file}"
