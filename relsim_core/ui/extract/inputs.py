"""What the Extract page asks for: the text, and how to find mentions in it."""

from pathlib import Path

import streamlit as st

from relsim_core.errors import RelSimError
from relsim_core.extraction.finders import LEARNED, NOUNS
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.terms import TermLists
from relsim_core.extraction.texts import Text, pasted_texts, uploaded_texts
from relsim_core.ui import url_state
from relsim_core.ui.text import asset, caption
from relsim_core.ui.upload import file_uploader
from relsim_core.ui.view import View

SAMPLE = "sample-documents"
MAX_CHARACTERS = 2_000_000
_OPENING_SENTENCES = 5


def choose_finders(training: MarkedSentences) -> tuple[TermLists, tuple[str, ...]]:
    with st.popover("Mentions"):
        finders = url_state.several(
            "Find mentions by",
            (LEARNED, NOUNS),
            "finders",
            format_func={LEARNED: "Learning from the data", NOUNS: "Noun phrases"}.get,
            help="With neither chosen: learning where the data marks all its mentions, and otherwise noun phrases.",
        )
        files = file_uploader("Term lists", accept_multiple_files=True, key="extract-terms")
        names = f" ({', '.join(training.types)})" if training.types else ""
        caption(f"A term on each line, and a file for each type, named after it{names}.")
    return TermLists.read((Path(file.name).stem, file.name, file.getvalue()) for file in files), tuple(finders)


def choose_files() -> list[tuple[str, bytes]]:
    with st.popover("Upload text"):
        files = file_uploader("Documents", accept_multiple_files=True, key="extract-files")
        caption("Plain text with a paragraph a line, or JSON Lines, Parquet or CSV with a field named text.")
    return [(file.name, file.getvalue()) for file in files]


def typed_text(view: View, disabled: bool) -> str:
    """It outlasts a visit to another page."""
    kept = f"extract-text-{view.data}"
    if kept not in st.session_state:
        st.session_state[kept] = _opening_text(view)
    box = f"{kept}-box"
    st.session_state.setdefault(box, st.session_state[kept])
    st.session_state[kept] = st.text_area(
        "Text", key=box, height=135, disabled=disabled, placeholder="Paste text here.", **url_state.UNLABELLED
    )
    return st.session_state[kept]


def texts_of(typed: str, files: list[tuple[str, bytes]]) -> list[Text]:
    texts = uploaded_texts(files, MAX_CHARACTERS) if files else pasted_texts(typed)
    if sum(len(text.text) for text in texts) > MAX_CHARACTERS:
        raise RelSimError(
            f"This page takes up to {MAX_CHARACTERS:,} characters. For more, run `relsim train` and `relsim extract`, "
            "which has no limit and resumes if it is stopped."
        )
    return texts


def _opening_text(view: View) -> str:
    """Sentences that the extractor has not learned from, where the data has any."""
    if view.data == SAMPLE:
        return asset("extract/sample.txt").strip()
    task = view.dataset.tasks[0]
    unseen = dict.fromkeys(example.text for example in task.test or task.unlabelled if example.has_sentence)
    return "\n".join(list(unseen)[:_OPENING_SENTENCES])
