"""What the Extract page asks for: the text, and how to find mentions in it."""

from collections.abc import Callable, Iterable
from pathlib import Path

import streamlit as st

from relsim_core.errors import RelSimError
from relsim_core.extraction.finders import LEARNED, NOUNS
from relsim_core.extraction.terms import TermLists
from relsim_core.extraction.texts import Text, pasted_texts, uploaded_texts
from relsim_core.ui import url_state
from relsim_core.ui.intake import take_uploads
from relsim_core.ui.text import asset, caption, notice
from relsim_core.ui.view import View
from relsim_core.wording import some

SAMPLE = "sample-documents"
MAX_CHARACTERS = 2_000_000
_OPENING_SENTENCES = 5
_TEXTS, _TERMS = "extract-files", "extract-terms"

Files = dict[str, bytes]


def choose_finders() -> tuple[TermLists, tuple[str, ...]]:
    with st.popover("Mentions"):
        finders = url_state.several(
            "Find mentions by",
            (LEARNED, NOUNS),
            "finders",
            format_func={LEARNED: "Learning from the data", NOUNS: "Noun phrases"}.get,
            help="With neither chosen: learning where the data marks all its mentions, and otherwise noun phrases.",
        )
        files = _collect("Term lists", _TERMS)
        caption("A term on each line, and a file for each mention type, named after it: Drug.txt.")
    _show_collected("Term lists", _TERMS)
    return TermLists.read((Path(name).stem, name, content) for name, content in files.items()), tuple(finders)


def choose_text(name: str, opening: Callable[[], str]) -> Files | str:
    """The uploaded files, or else what is typed for the model of this name. Both outlast a visit to another page."""
    typing = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Upload text"):
            files = _collect("Documents", _TEXTS)
            caption("Plain text with a paragraph a line, or CSV, JSON Lines or Parquet with a text or abstract field.")
        _show_collected("Reading", _TEXTS)
    if files:
        return files
    kept, box = f"extract-text-{name}", f"extract-box-{name}"
    if kept not in st.session_state:
        st.session_state[kept] = opening()
    st.session_state.setdefault(box, st.session_state[kept])
    st.session_state[kept] = typing.text_area(
        "Text", key=box, height=100, placeholder="Paste text here.", **url_state.UNLABELLED
    )
    return st.session_state[kept]


def texts_of(given: Files | str) -> list[Text]:
    texts = pasted_texts(given) if isinstance(given, str) else uploaded_texts(given.items(), MAX_CHARACTERS)
    if sum(len(text.text) for text in texts) > MAX_CHARACTERS:
        raise RelSimError(
            f"This page takes up to {MAX_CHARACTERS:,} characters. For more, download the model and run "
            "`relsim extract`, which has no limit and resumes if it is stopped."
        )
    return texts


def _collect(label: str, key: str) -> Files:
    """All that this tab has uploaded here. A file that comes again, as after an edit, replaces its old version."""
    files: Files = st.session_state.setdefault(key, {})

    def take(name: str, content: bytes) -> None:
        files[name] = content
        url_state.put(**{key: some(files)})

    take_uploads(label, key, take)
    return files


def _show_collected(label: str, key: str) -> None:
    """The files live in the server's memory. The URL has their names, so that their loss is not silent."""
    files = st.session_state[key]

    def clear() -> None:
        files.clear()
        url_state.put(**{key: None})

    if files or url_state.get(key):
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            if files:
                caption(f"{label}: {some(files)}")
            else:
                notice(f"Upload {url_state.get(key)} again: a reload or restart ends an upload.", "warning")
            st.button("Clear", key=f"{key}-clear", type="tertiary", on_click=clear)


def unseen_text(view: View) -> str:
    """Sentences that the extractor has not learned from, where the data has any."""
    if view.data == SAMPLE:
        return asset("extract/sample.txt").strip()
    task = view.dataset.tasks[0]
    return first_sentences(example.text for example in task.test or task.unlabelled if example.has_sentence)


def first_sentences(texts: Iterable[str]) -> str:
    return "\n".join(list(dict.fromkeys(texts))[:_OPENING_SENTENCES])
