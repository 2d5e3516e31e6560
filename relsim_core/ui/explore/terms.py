"""An example's mined terms: their charts, what the sentence changed, and striking a wrong one."""

from collections.abc import Iterable
from functools import partial
from html import escape
from itertools import islice

import streamlit as st

from relsim_core.annotation.strikes import restore, strike, strikes
from relsim_core.data.dataset import Example, Pair
from relsim_core.mining.combined import CombinedSource
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import CHANNELS, SEEN, Channel, Source
from relsim_core.mining.inspection import Change, sentence_changes, source_title, unknown_note, unknown_nouns
from relsim_core.mining.struck import plain
from relsim_core.ui import correcting, url_state
from relsim_core.ui.citations import show_citations
from relsim_core.ui.pickable import attributes, bars, pickable, scrolling
from relsim_core.ui.shared import progress_bar
from relsim_core.ui.text import caption, heading, heading_html, notice
from relsim_core.ui.theme import ROLE_COLOURS
from relsim_core.ui.view import View
from relsim_core.wording import counted

_ABOUT = {
    "hypernyms": ("Hypernyms", "Broader classes that the noun belongs to"),
    "cohyponyms": ("Co-hyponyms", "Things of the same class"),
    "paraphrases": ("Paraphrases", "V verb, P preposition, C conjunction, with the head first; R: the modifier first"),
}


def mined_terms(view: View, example: Example) -> None:
    vectors, changes = _mine(plain(view.source), example), sentence_changes(view.source, example)
    correcting.panel(view, lambda: _charts(view, example, vectors, changes))


def leading_terms(view: View, example: Example, count: int) -> None:
    """The first few of each channel, only to look at."""
    charts = []
    for channel, counts in _mine(view.source, example).items():
        leading = dict(islice(counts.items(), count))
        if channel.role == "relation":
            leading = {_spelled_out(term, example.pair): value for term, value in leading.items()}
        chart = bars(leading, ROLE_COLOURS[channel.role], ".0f")
        charts.append(chart_heading(channel, example.pair) + (chart or "None found."))
    st.html(terms_html(charts, _mined_from(view, example)))


def terms_html(charts: Iterable[str], note: str) -> str:
    columns = "".join(f"<div>{chart}</div>" for chart in charts)
    return f'<div class="relsim-columns relsim-terms">{columns}</div><div class="relsim-caption">{escape(note)}</div>'


def chart_heading(channel: Channel, pair: Pair) -> str:
    title, about = _ABOUT[channel.kind]
    return heading_html(title if channel.role == "relation" else f"{title} of {channel.key(pair)}", tooltip=about)


def _mine(source: Source, example: Example) -> dict[Channel, dict[str, float]]:
    with st.spinner("Mining. The first new example loads the language model."), progress_bar() as progress:
        evidence = source.evidence([example], progress)
    for noun in unknown_nouns(source, example):
        notice(unknown_note(noun), "warning")
    return {channel: evidence.vector(channel, example) for channel in CHANNELS}


def _spelled_out(paraphrase: str, pair: Pair) -> str:
    """For coffee and guy, `V:make` gives `guy make coffee`, and `RP:from` gives `coffee from guy`."""
    kind, _, words = paraphrase.partition(":")
    first, second = (pair.modifier, pair.head) if kind.startswith("R") else (pair.head, pair.modifier)
    return f"{first} {words.removesuffix(SEEN)} {second}{SEEN if words.endswith(SEEN) else ''}"


def _mined_from(view: View, example: Example) -> str:
    return f"Mined from {source_title(view.source, example)}: {view.source.unit}."


def _charts(
    view: View, example: Example, vectors: dict[Channel, dict[str, float]], changes: dict[Channel, Change]
) -> None:
    pair, in_force = example.pair, strikes(view.workspace)
    struck = {
        channel: [term for kind, key, term in in_force if (kind, key) == (channel.kind, channel.key(pair))]
        for channel in CHANNELS
    }
    picked = _picked(pair, {channel: [*vectors[channel], *struck[channel]] for channel in CHANNELS})
    charts = [_chart(channel, pair, vectors[channel], struck[channel], changes.get(channel)) for channel in CHANNELS]
    note = _mined_from(view, example)
    if changes:
        note += f" ↑ ↓ Terms that the sentence raised and lowered;{SEEN} marks its own words."
    pickable(terms_html(charts, f"{note} Click a term to strike it or to see where it comes from."), "terms", _pick)
    if picked:
        channel, term = picked
        _term_panel(view, example, channel, term, term in struck[channel])


def _pick(term: str) -> None:
    url_state.put(term=None if term == url_state.get("term") else term, term_of=None)


def _picked(pair: Pair, terms: dict[Channel, list[str]]) -> tuple[Channel, str] | None:
    """A picked term belongs to the noun or pair that it was first shown for, and goes when another is shown."""
    name, _, term = url_state.get("term").partition(":")
    for channel in CHANNELS:
        owner = _owner(channel, pair)
        if channel.name == name and term in terms[channel] and url_state.get("term_of", owner) == owner:
            url_state.put(term_of=owner)
            return channel, term
    url_state.put(term=None, term_of=None)
    return None


def _owner(channel: Channel, pair: Pair) -> str:
    return channel.key(pair).replace("\t", ", ")


def _chart(channel: Channel, pair: Pair, counts: dict[str, float], struck: list[str], change: Change | None) -> str:
    def pick(term: str) -> str:
        return f"{channel.name}:{term}"

    rows = [
        f'<div class="relsim-bar"{attributes(pick(term), tooltip="Struck")}><s>{escape(term)}</s></div>'
        for term in struck
    ]
    kept = {term: count for term, count in counts.items() if term not in struck}
    tooltips = (
        {term: f"{term}: {change.general.get(term, 0):g} without the sentence" for term in kept} if change else {}
    )
    rows.append(bars(kept, ROLE_COLOURS[channel.role], pick=pick, selected=url_state.get("term"), tooltips=tooltips))
    chart = scrolling(rows, 160, f"No evidence: nothing was found for {_owner(channel, pair)}.")
    return chart_heading(channel, pair) + chart + (_change_html(change) if change else "")


def _change_html(change: Change) -> str:
    lines = []
    for name, arrow, terms in (("raised", "↑", change.raised), ("lowered", "↓", change.lowered)):
        if listed := escape(", ".join(terms)):
            marks = f'class="relsim-caption relsim-{name}" title="The sentence {name} {listed}"'
            lines.append(f"<div {marks}>{arrow} {listed}</div>")
    return "".join(lines)


def _term_panel(view: View, example: Example, channel: Channel, term: str, struck: bool) -> None:
    change = partial(restore if struck else strike, channel.kind, channel.key(example), term, view.workspace)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            heading(f"“{term}” among the {channel.title} of {_owner(channel, example.pair)}")
            st.button(
                "Restore this term" if struck else "Strike this term",
                key=f"strike-{channel.name}-{channel.key(example)}-{term}",
                on_click=correcting.correction(change),
                help="A struck term is left out wherever this noun or pair occurs, until you restore it.",
            )
            st.button("Close", on_click=lambda: url_state.put(term=None, term_of=None))
        _origin(plain(view.source), channel, example.pair, term)


def _origin(source: Source, channel: Channel, pair: Pair, term: str) -> None:
    """The sentences that counted for one term, or why there are none."""
    corpus = source.second if isinstance(source, CombinedSource) else source
    if term.endswith(SEEN):
        caption("These words connect the two nouns in the sentence itself.")
    elif not isinstance(corpus, CorpusSource):
        caption("The language model can cite no sentences. Choose a corpus on the Data page to see some.")
    elif citations := corpus.sentences(channel, pair, term):
        caption(f"From {counted(len(citations), 'sentence')} of the corpus")
        show_citations(citations)
    else:
        origin = "" if corpus is source else " It comes from the language model alone."
        caption(f"No sentence of the corpus gives “{term}”.{origin}")
