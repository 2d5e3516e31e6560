"""The sentences behind a term, from a corpus or the web."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

import streamlit as st

from relsim_core.mining.corpus import Citation
from relsim_core.ui.text import marked_html


def show_citations(citations: Sequence[Citation]) -> None:
    items = "".join(f'<li style="margin-bottom: 0.45rem">{_citation_html(citation)}</li>' for citation in citations)
    st.html(
        '<ul class="relsim-citations" tabindex="0" aria-label="Sentences" style="max-height: 16rem; '
        f'overflow-y: auto; overflow-wrap: anywhere; list-style: none; padding: 0; margin: 0">{items}</ul>'
    )


def _citation_html(citation: Citation) -> str:
    marks = [(span, role) for role, span in citation.nouns] + [(citation.term, "term")]
    file = f'<span class="relsim-caption" title="{escape(citation.file)}">{escape(Path(citation.file).name)}</span>'
    return f"{marked_html(citation.text, marks)} {file}"
