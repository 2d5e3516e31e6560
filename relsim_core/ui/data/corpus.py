"""Choose and mine a corpus."""

from pathlib import Path

import pandas as pd
import streamlit as st
from rich import filesize

from relsim_core.errors import RelSimError
from relsim_core.evaluation.tables import Table
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.corpus.reading import read_blocks
from relsim_core.mining.corpus.saved import keep_upload, save_corpus, saved_corpus
from relsim_core.mining.coverage import Coverage, NotMined, cached_evidence, coverage
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.mining.sources import DEFAULT_SOURCE, SOURCE_NAMES, choose_source
from relsim_core.ui import long_jobs, url_state
from relsim_core.ui.guard import callback, guarded
from relsim_core.ui.paging import paged
from relsim_core.ui.shared import progress_bar
from relsim_core.ui.tables import show_table
from relsim_core.ui.text import caption, heading, notice
from relsim_core.ui.upload import file_uploader
from relsim_core.ui.view import View
from relsim_core.wording import counted

_NOUNS_LISTED = 30
_COMPARED = ("model", "corpus", "both")


def corpus_panel(view: View) -> None:
    """The form on the left; on the right, what the saved corpus covers of the open data."""
    choosing, showing = st.columns(2, gap="large")
    with choosing, guarded():
        _choose(view)
    with showing, guarded():
        if corpus := saved_corpus(view.workspace):
            _report(view, corpus)
        else:
            heading("Count in real text")
            caption(
                "The language model knows general English and can cite nothing. A corpus gives counts from your "
                "own field, with the sentences behind each term. It is read where it lies, and what is found "
                "is cached, so a new file or a new noun costs only itself."
            )


def _choose(view: View) -> None:
    saved = saved_corpus(view.workspace) or CorpusSource(())
    with st.form("corpus", border=False):
        typed = st.text_area(
            "Files, folders or globs, one a line",
            "\n".join(saved.paths),
            height=90,
            placeholder="~/texts\n/data/c4/en/*.json.gz",
            help="Plain text, JSON Lines or Parquet, compressed or not, on the machine that runs RelSim.",
        )
        uploads = file_uploader("Or upload files", key="corpus-files", accept_multiple_files=True)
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
    uploaded = [keep_upload(view.workspace, upload.name, upload.getvalue()) for upload in uploads or ()]
    corpus = CorpusSource(
        tuple(dict.fromkeys(paths + uploaded)), more_patterns, scheduler.strip() or None, saved.workers
    )
    # Saved only once it has been read, so that a mistyped path or a broken file replaces nothing.
    corpus.shards()
    for path in uploaded:
        _check_has_text(path)
    _mine(view, corpus)
    save_corpus(view.workspace, corpus)
    st.rerun()  # The sidebar was drawn before there was a corpus to offer.


def _check_has_text(path: str) -> None:
    try:
        has_text = any(block.strip() for block in read_blocks(path))
    except RelSimError as error:
        raise RelSimError(f"Cannot read {Path(path).name}: {error}") from error
    if not has_text:
        raise RelSimError(f"{Path(path).name} holds no text.")


def _mine(view: View, source: Source) -> None:
    with progress_bar() as progress:
        source.evidence(view.dataset.pairs, progress)


def _report(view: View, corpus: CorpusSource) -> None:
    with guarded():
        shards = corpus.shards()
        size = filesize.decimal(sum(shard.size for shard in shards))
        heading(f"{counted(len(shards), 'file')}, {size} on disk")
        if covered := _covered(view, corpus):
            _coverage(view, corpus, covered)
        else:
            notice("This corpus is not yet mined for all of this data's nouns.")
            if st.button("Mine it"):
                _mine(view, corpus)
                st.rerun()
    about = "Your files and the cache stay as they are."
    st.button("Forget this corpus", on_click=callback(lambda: _forget(view)), help=about)


def _forget(view: View) -> None:
    save_corpus(view.workspace, None)
    url_state.put(source=None)


def _covered(view: View, source: Source) -> Coverage | None:
    """None until it is mined."""
    pairs = view.dataset.pairs
    try:
        return view.derived(("coverage", source), lambda progress: coverage(cached_evidence(source, pairs), pairs))
    except NotMined:
        return None


def _coverage(view: View, corpus: CorpusSource, covered: Coverage) -> None:
    found = {name: _covered(view, choose_source(name, view.config.model, corpus)) for name in _COMPARED}
    rows = [(name.title(), c.hypernyms, c.cohyponyms, c.paraphrases) for name, c in found.items() if c]
    frame = pd.DataFrame(rows, columns=["Evidence", "Hypernyms", "Co-hyponyms", "Paraphrases"])
    pairs = counted(len(view.dataset.pairs), "pair")
    note = f"The percentage of this data's nouns, or for paraphrases of its {pairs}, with any term."
    show_table(Table("coverage", "Coverage", frame, note=note), downloads=False)
    if not found["model"] and st.button("Mine with the model too, to compare"):
        long_jobs.allow(long_jobs.MINING)
        _mine(view, MaskedSource(view.config.model))
        st.rerun()
    if covered.nouns_without:
        nouns = paged(covered.nouns_without, "uncovered-nouns", _NOUNS_LISTED)
        caption(f"The corpus has no hypernym or co-hyponym for {', '.join(nouns)}.")
    with st.container(horizontal=True):
        for name in SOURCE_NAMES:
            in_use = url_state.get("source", DEFAULT_SOURCE) == name
            label = f"{'Using' if in_use else 'Use'} {name}"
            st.button(label, disabled=in_use, on_click=url_state.put, kwargs={"source": name})
