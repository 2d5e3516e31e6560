"""Choose and mine a corpus, and show the sentences behind a term."""

from html import escape
from pathlib import Path

import pandas as pd
import streamlit as st
from rich import filesize

from relsim_core.data.dataset import Pair
from relsim_core.evaluation.tables import Table
from relsim_core.mining.combined import CombinedSource, Coverage, coverage, is_mined
from relsim_core.mining.corpus import Citation, CorpusSource, save_corpus, saved_corpus
from relsim_core.mining.corpus.settings import keep_upload
from relsim_core.mining.evidence import Channel, Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.ui import url_state
from relsim_core.ui.frame import guarded
from relsim_core.ui.shared import progress_bar
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import caption, heading, notice
from relsim_core.ui.view import View
from relsim_core.wording import counted, some

_NOUNS_LISTED = 30
_SOURCE_TITLES = {"model": "Model", "corpus": "Corpus", "both": "Both"}


def corpus_panel(view: View) -> None:
    """The form on the left; on the right, what the saved corpus covers of the open data."""
    choosing, showing = st.columns(2, gap="large")
    with choosing, guarded():
        _choose(view)
    with showing, guarded():
        if corpus := saved_corpus():
            _report(view, corpus)
        else:
            heading("Count in real text")
            caption(
                "The language model knows general English and can cite nothing. A corpus gives counts from your "
                "own field, with the sentences behind each term. It is read where it lies, and what is found "
                "is cached, so a new file or a new noun costs only itself."
            )


def _pairs(view: View) -> list[Pair]:
    return view.derived("corpus-pairs", lambda progress: sorted({example.pair for example in view.dataset.examples}))


def _choose(view: View) -> None:
    saved = saved_corpus() or CorpusSource(())
    with st.form("corpus", border=False):
        typed = st.text_area(
            "Files, folders or globs, one a line",
            "\n".join(saved.paths),
            height=90,
            placeholder="~/texts\n/data/c4/en/*.json.gz",
            help="Plain text, JSON Lines or Parquet, compressed or not, on the machine that runs RelSim.",
        )
        uploads = st.file_uploader("Or upload files", accept_multiple_files=True)
        more_patterns = st.checkbox(
            "More patterns",
            saved.more_patterns,
            help="Besides the paper's “such as NOUN and”: whole lists, “including”, “especially”, “and other” "
            "and “is a kind of”. They cover more nouns, and take longer.",
        )
        with st.expander("Cluster", expanded=bool(saved.scheduler)):
            about = "Its workers need RelSim, and the files at the same paths."
            scheduler = st.text_input("Dask scheduler address", saved.scheduler or "", help=about)
        submitted = st.form_submit_button("Save and mine", type="primary")
    if not submitted:
        return
    # File managers copy a path with quotes around it.
    paths = [line.strip().strip("\"'") for line in typed.splitlines() if line.strip()]
    paths += [keep_upload(upload.name, upload.getvalue()) for upload in uploads or ()]
    corpus = CorpusSource(tuple(dict.fromkeys(paths)), more_patterns, scheduler.strip() or None, saved.workers)
    corpus.shards()  # A mistyped path must not replace a corpus that works.
    save_corpus(corpus)
    _mine(view, corpus)
    st.rerun()  # The sidebar was drawn before there was a corpus to offer.


def _mine(view: View, source: Source) -> None:
    with progress_bar() as progress:
        source.evidence(_pairs(view), progress)


def _report(view: View, corpus: CorpusSource) -> None:
    with guarded():
        shards = corpus.shards()
        size = filesize.decimal(sum(shard.size for shard in shards))
        heading(f"{counted(len(shards), 'file')}, {size} on disk")
        if corpus.is_mined(_pairs(view)):
            _coverage(view, corpus)
        else:
            notice("This corpus is not yet mined for all of this data's nouns.")
            if st.button("Mine it"):
                _mine(view, corpus)
                st.rerun()
    st.button("Forget this corpus", on_click=_forget, help="Your files and the cache stay as they are.")


def _forget() -> None:
    save_corpus(None)
    url_state.put(source=None)


def _coverage(view: View, corpus: CorpusSource) -> None:
    pairs, model = _pairs(view), MaskedSource(view.recipe.model)

    def covered(source: Source) -> Coverage:
        key = ("coverage", corpus, source.title)
        return view.derived(key, lambda progress: coverage(source.evidence(pairs, progress), pairs))

    sources: dict[str, Source] = {"corpus": corpus}
    if is_mined(model, pairs):
        sources = {"model": model, "corpus": corpus, "both": CombinedSource(model, corpus)}
    rows = [(_SOURCE_TITLES[name], *_percentages(covered(source))) for name, source in sources.items()]
    frame = pd.DataFrame(rows, columns=["Evidence", "Hypernyms", "Co-hyponyms", "Paraphrases"])
    note = f"The percentage of this data's nouns, or for paraphrases of its {len(pairs):,} pairs, with any term."
    show_table(Table("coverage", "Coverage", frame, note=note), downloads=False)
    if len(sources) == 1 and st.button("Mine with the model too, to compare"):
        _mine(view, model)
        st.rerun()
    if nouns := covered(corpus).nouns_without:
        caption(f"The corpus has no hypernym or co-hyponym for {some(nouns, _NOUNS_LISTED)}.")
    with st.container(horizontal=True):
        for name, title in _SOURCE_TITLES.items():
            in_use = url_state.get("source", "model") == name
            label = f"{'Using' if in_use else 'Use'} {title.lower()}"
            st.button(label, disabled=in_use, on_click=url_state.put, kwargs={"source": name})


def _percentages(covered: Coverage) -> tuple[float, float, float]:
    return covered.hypernyms, covered.cohyponyms, covered.paraphrases


def term_sentences(source: Source, channel: Channel, pair: Pair, term: str) -> None:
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
    marks = [(span, f'<mark class="relsim-{role}" title="{role}">', "</mark>") for role, span in citation.nouns]
    html, position = "", 0
    for (start, end), opening, closing in sorted([*marks, (citation.term, "<b>", "</b>")]):
        html += escape(citation.text[position:start]) + opening + escape(citation.text[start:end]) + closing
        position = end
    file = f'<span class="relsim-caption" title="{escape(citation.file)}">{escape(Path(citation.file).name)}</span>'
    return f"{html}{escape(citation.text[position:])} {file}"
