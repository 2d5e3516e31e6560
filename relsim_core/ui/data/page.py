"""The Data page: bring data in, check it, and take it out again."""

import streamlit as st

from relsim_core.annotation.export import Annotated
from relsim_core.data import limits
from relsim_core.data.formats.recognise import FORMAT_NAMES
from relsim_core.data.parts import only_part
from relsim_core.data.releases import RELEASES
from relsim_core.mining.coverage import coverage
from relsim_core.progress import Progress
from relsim_core.ui import long_jobs, url_state
from relsim_core.ui.data.corpus import corpus_panel
from relsim_core.ui.data.importing import import_form, uploaders
from relsim_core.ui.data.library import library_panel
from relsim_core.ui.data.pairing import Pairing, choose_pairing, has_mentions
from relsim_core.ui.data.predict import predict_panel
from relsim_core.ui.data.summary import show_summary, sizes, summarise
from relsim_core.ui.data.updating import update_panel
from relsim_core.ui.download import choose_format, download_dataset
from relsim_core.ui.fetch import fetch_button
from relsim_core.ui.frame import go_to, link_to
from relsim_core.ui.guard import callback, guarded
from relsim_core.ui.sidebar import select_data
from relsim_core.ui.text import caption, heading, notice, show_lines, title
from relsim_core.ui.view import View
from relsim_core.wording import counted
from relsim_core.workspace import library
from relsim_core.workspace.events import Log
from relsim_core.workspace.importing import own_entry, set_pairing
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.store import Workspace
from relsim_core.workspace.updating import record_export

_TAB, _CHECK, _TO_MINE = "data-tab", "Check and export", "data-to-mine"
_SHAPES = """sentence,label
The <e1>honey</e1> is in the <e2>jar</e2>.,container

sentence,modifier,head,label
The honey is in the jar.,honey,jar,container

modifier,head,label
honey,jar,container"""


def draw(view: View) -> None:
    title("Data", view.data)
    panels = {
        "Import": _import,
        _CHECK: _check,
        "Update from a file": update_panel,
        "Predict": predict_panel,
        "Corpus": corpus_panel,
    }
    name, tab = url_state.tabs(list(panels), _TAB)
    with tab:
        panels[name](view)


def _open(name: str) -> None:
    select_data(name)
    url_state.put(**{_TAB: _CHECK})


def _import(view: View) -> None:
    data, test = uploaders("import", "Your data")
    if data:
        if name := import_form(view.workspace, data, test):
            _open(name)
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
        link_to("Mark", "For plain text with nothing marked, start a project on the Mark page")
    with kept:
        _benchmarks(view.workspace)
        library_panel(view, _open)


def _benchmarks(workspace: Workspace) -> None:
    heading("Benchmarks")
    for name in RELEASES:
        if fetch_button(name, workspace):
            _open(name)
            st.rerun()


def _check(view: View) -> None:
    dataset = view.dataset
    heading(f"{dataset.name}. {sizes(dataset)}")
    if dataset.credit:
        caption(dataset.credit)
    if has_mentions(dataset):
        _pairing(view)
    show_lines(dataset.remarks, "info")
    if not dataset.examples:
        link_to("Mark", "There is no pair yet. Mark some")
        return
    _disagreements(view)
    mining, exporting = st.columns([2, 3], gap="medium")
    with exporting:
        _export(view)
    show_summary(dataset, view.derived("summary", lambda progress: summarise(dataset)))
    with mining, guarded():  # last, so that the rest can be read while it runs
        _mine(view)


def _pairing(view: View) -> None:
    dataset = view.original_dataset
    entry = library.find(view.workspace, id=dataset.id)
    if entry and entry.is_project:
        return  # its schema is set where it is marked
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = choose_pairing(dataset, f"{dataset.id}-{entry.edition if entry else ''}")

        def save() -> None:
            library.keep(view.workspace, dataset)
            set_pairing(view.workspace, own_entry(view.workspace, view.data), *chosen)

        st.button("Apply", disabled=chosen == Pairing.of(dataset), on_click=callback(save))


def _disagreements(view: View) -> None:
    said = judgements(view.workspace, view.original_dataset)
    if annotators := {name for votes in said.votes.values() if len(votes) > 1 for name in votes}:
        about = f"{counted(len(annotators), 'annotator')}, with {counted(len(said.disputed), 'open disagreement')}"
        if st.button(f"{about}: see their agreement", type="tertiary"):
            go_to("Annotate", step="Agreement")


def _export(view: View) -> None:
    dataset = view.dataset

    def note_export() -> None:
        if url_state.get("labels") != "original":
            record_export(view.workspace, dataset)

    parts = list(dict.fromkeys(part for task in dataset.tasks for part, rows in task.parts.items() if rows))
    with st.container(horizontal=True, vertical_alignment="center"):
        format = choose_format()
        part = st.selectbox(
            "Part",
            [None, *parts],
            format_func=lambda part: f"{part} part" if part else "all parts",
            label_visibility="collapsed",
            disabled=len(parts) < 2,
        )

        def prepare(progress: Progress) -> Annotated:
            return Annotated(only_part(dataset, part) if part else dataset, {}, []).for_format(format)

        chosen, _, notices = view.derived(("export", part, format, Log(view.workspace, dataset.id).revision()), prepare)
        name = f"{dataset.name}-{part}" if part else dataset.name
        lost = download_dataset(chosen, format, name, on_download=note_export)
    show_lines([*notices, *lost], "warning")


def _mine(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if view.whole_task.train:
            link_to("Results", "Score it")
        else:
            link_to("Annotate", "Label it")
        if st.button("Mine evidence", help="Pages mine what they need when opened. This mines it all now."):
            st.session_state[_TO_MINE] = view.data
            long_jobs.allow(long_jobs.MINING)
    if st.session_state.get(_TO_MINE) != view.data:
        return
    examples = view.dataset.examples
    covered = view.derived(
        "coverage of all", lambda progress: coverage(view.source.evidence(examples, progress), examples)
    )
    notice(
        f"Mined {counted(len(examples), 'example')}: {covered.paraphrases:.0f}% have paraphrases, and "
        f"{covered.hypernyms:.0f}% of their nouns have hypernyms.",
        "success",
    )
