"""The Data page: bring data in, check it, and take it out again."""

import streamlit as st

from relsim_core.data import limits
from relsim_core.data.formats.recognise import FORMAT_NAMES
from relsim_core.data.parts import PARTS, only_part
from relsim_core.data.releases import RELEASES
from relsim_core.mining.coverage import coverage
from relsim_core.ui import url_state
from relsim_core.ui.data.corpus import corpus_panel
from relsim_core.ui.data.importing import import_form, uploaders
from relsim_core.ui.data.predict import predict_panel
from relsim_core.ui.data.summary import show_summary, sizes, summarise
from relsim_core.ui.download import choose_format, download_dataset
from relsim_core.ui.fetch import fetch_button
from relsim_core.ui.frame import link_to
from relsim_core.ui.guard import guarded
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.text import caption, heading, notice, show_lines, title
from relsim_core.ui.view import View
from relsim_core.workspace import library
from relsim_core.workspace.downloads import is_fetched

_TAB, _CHECK, _TO_MINE = "data-tab", "Check and export", "data-to-mine"
_SHAPES = """sentence,label
The <e1>honey</e1> is in the <e2>jar</e2>.,container

sentence,modifier,head,label
The honey is in the jar.,honey,jar,container

modifier,head,label
honey,jar,container"""


def draw(view: View) -> None:
    title("Data", view.data)
    panels = {"Import": _import, _CHECK: _check, "Predict": predict_panel, "Corpus": corpus_panel}
    name, tab = url_state.tabs(list(panels), _TAB)
    with tab:
        panels[name](view)


def _open(name: str) -> None:
    select_data(name)
    url_state.put(**{_TAB: _CHECK})


def _import(view: View) -> None:
    data, test = uploaders()
    if data:
        if name := import_form(data, test):
            _open(name)
            st.session_state[_TO_MINE] = name if view.recipe.system != "maxent" else None
            st.rerun()
        return
    if test:
        notice("Add the training data under “Your data”.")
    shapes, kept = st.columns(2)
    with shapes:
        heading("A table can have any of these shapes")
        st.code(_SHAPES, language=None)
        caption(
            f"Formats are recognised by content: {FORMAT_NAMES}; also in a zip or tar archive. A file may have "
            f"{limits.MAX_FILE_BYTES // limits.MEGABYTE} MB, and a sentence {limits.MAX_SENTENCE_CHARS:,} characters."
        )
    with kept:
        _benchmarks()
        _imported()


def _benchmarks() -> None:
    heading("Benchmarks")
    for name, release in RELEASES.items():
        if is_fetched(name):
            st.button(f"Open {release.title}", on_click=_open, args=(name,), help=release.credit)
        elif fetch_button(name):
            _open(name)
            st.rerun()


def _imported() -> None:
    heading("Imported datasets")
    if not (names := library.imported_names()):
        caption("None yet. What you import is kept on this computer until you remove it.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Imported dataset", names, label_visibility="collapsed")
        st.button("Open it", on_click=_open, args=(name,))
        with st.popover("Remove", key=f"remove-{len(names)}"):
            notice(f"Remove RelSim's copy of {name}? This cannot be undone, so export it first if it is the only one.")
            if st.button("Remove for good", type="primary", key=f"remove-for-good-{name}"):
                library.remove_dataset(name)
                if url_state.get("data") == name:
                    select_data("sample")
                st.rerun()


def _check(view: View) -> None:
    dataset = view.dataset
    heading(f"{dataset.name}. {sizes(dataset)}")
    if dataset.credit:
        caption(dataset.credit)
    if not dataset.examples:
        link_to("Annotate", "Add examples on the Annotate page")
        return
    mining, exporting = st.columns([2, 3], gap="medium")
    with exporting:
        _export(view)
    show_summary(dataset, view.derived("summary", lambda progress: summarise(dataset)))
    with mining, guarded():  # last, so that the rest can be read while it runs
        _mine(view)


def _export(view: View) -> None:
    dataset = view.dataset
    parts = [part for part in PARTS if any(getattr(task, part) for task in dataset.tasks)]
    with st.container(horizontal=True, vertical_alignment="center"):
        format = choose_format()
        part = st.selectbox(
            "Part",
            [None, *parts],
            format_func=lambda part: f"{part} part" if part else "all parts",
            label_visibility="collapsed",
            disabled=len(parts) < 2,
        )
        chosen = view.derived(("part", part), lambda progress: only_part(dataset, part)) if part else dataset
        lost = download_dataset(chosen, format, f"{dataset.name}-{part}" if part else dataset.name)
    show_lines(lost, "warning")


def _mine(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Mine evidence", help="Pages mine what they need when opened. This mines it all now."):
            st.session_state[_TO_MINE] = view.data
        link_to("Tune" if view.task.train else "Annotate")
    if st.session_state.get(_TO_MINE) != view.data:
        return
    pairs = view.dataset.pairs
    covered = view.derived("coverage of all", lambda progress: coverage(view.source.evidence(pairs, progress), pairs))
    notice(
        f"Mined {len(pairs):,} pairs: {covered.paraphrases:.0f}% have paraphrases, and "
        f"{covered.hypernyms:.0f}% of their nouns have hypernyms.",
        "success",
    )
