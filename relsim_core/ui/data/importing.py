"""Upload files, settle their columns and bad records, and keep them as a dataset."""

import uuid
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from relsim_core.data.dataset import Dataset
from relsim_core.data.files import stem
from relsim_core.data.formats.columns import ROLES, ColumnChoice
from relsim_core.data.formats.recognise import FORMAT_NAMES
from relsim_core.data.importing import Batch, Imported, assemble, read_files, with_test
from relsim_core.data.parts import stratified_split
from relsim_core.data.records import Layout, Problem
from relsim_core.progress import Progress
from relsim_core.ui import url_state
from relsim_core.ui.data.pairing import choose_pairing, has_mentions
from relsim_core.ui.data.summary import Summary, show_rows, show_summary, sizes, summarise
from relsim_core.ui.guard import guarded
from relsim_core.ui.shared import Shared
from relsim_core.ui.text import caption, heading, notice, show_lines
from relsim_core.ui.upload import file_uploader
from relsim_core.wording import counted, some
from relsim_core.workspace import library
from relsim_core.workspace.importing import keep_as, paired
from relsim_core.workspace.store import Workspace

Uploads = Sequence[UploadedFile]
Choices = dict[str, ColumnChoice]

_batches, _imports, _summaries = Shared(6), Shared(2), Shared(2)
_UNNAMED = "the upload"
_ROLE_HELP = {
    "sentence": "With <e1> and <e2> tags, or plain. Tags win over the two argument columns.",
    "modifier": "The relation's first argument: e1, or the subject.",
    "head": "The relation's second argument: e2, or the object.",
    "task": "Makes a separate classification problem of each value.",
    "split": "train, dev, test or unlabelled.",
}


def uploaders(purpose: str, label: str) -> tuple[Uploads, Uploads]:
    """The data files and the test files."""
    key = f"{purpose}-{url_state.get(f'{purpose}s')}"
    left, right = st.columns(2)
    with left:
        data = file_uploader(label, accept_multiple_files=True, key=f"upload-data-{key}", help=FORMAT_NAMES)
    with right:
        test = file_uploader("A test part (optional)", accept_multiple_files=True, key=f"upload-test-{key}")
    return data, test


def empty_uploaders(purpose: str) -> None:
    """A new key is the only way."""
    url_state.put(**{f"{purpose}s": uuid.uuid4().hex[:4]})


class Review(NamedTuple):
    imported: Imported
    formats: str
    accepted: bool
    """Whether there is no bad record, or the user chose to go on without them."""
    key: str


def review_uploads(data: Uploads, test: Uploads = ()) -> Review | None:
    """Let the user settle the columns and the bad records. None until something can be read."""
    sides = [data, test] if test else [data]
    choices = _pick_columns(sides)
    batches = [_read(uploads, chosen) for uploads, chosen in zip(sides, choices, strict=True)]
    readings = [reading for batch in batches for reading in batch.readings]
    if any(reading.layout and not reading.layout.complete for reading in readings):
        notice("Pick the column of tagged sentences, or the columns of both the modifier and the head.", "warning")
        return None
    key = repr(([_ids(uploads) for uploads in sides], choices))
    imported = _imports.get(key, lambda progress: with_test(*(assemble(_UNNAMED, batch) for batch in batches)))
    accepted = not imported.problems or _accept_problems(imported.problems, key, bool(imported.dataset.tasks))
    formats = some(dict.fromkeys(reading.format for reading in readings))
    return Review(imported, formats, accepted, key) if imported.dataset.tasks else None


def import_form(workspace: Workspace, data: Uploads, test: Uploads) -> str | None:
    """Show what the uploads hold. Returns the dataset's name on the run that saves it."""
    if not (review := review_uploads(data, test)):
        return None
    imported, formats, accepted, key = review
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", _suggested_name(workspace, data), width=260).strip()
        pairing = choose_pairing(imported.dataset, key) if has_mentions(imported.dataset) else None
        split = _choose_split(imported.dataset)
        pressed = st.button("Import", type="primary", disabled=not accepted)

    def prepare(progress: Progress) -> tuple[Dataset, Summary]:
        ready = paired(imported.dataset, *pairing) if pairing else imported.dataset
        ready = stratified_split(ready, *split) if split else ready
        return ready, summarise(ready)

    dataset, summary = _summaries.get((key, pairing, split), prepare)
    if pressed and accepted:
        with guarded():
            keep_as(workspace, dataset, name)
            empty_uploaders("import")
            return name
    heading(f"Read as {formats}. {sizes(dataset)}")
    on_reading = [remark for remark in imported.remarks if remark not in imported.dataset.remarks]
    show_lines([*on_reading, *dataset.remarks], "info")
    show_summary(dataset, summary)
    return None


def _suggested_name(workspace: Workspace, uploads: Uploads) -> str:
    name = stem(uploads[0].name)
    return library.free_name(workspace, "my data" if name.lower() in ("train", "dev", "val", "test") else name)


def _ids(uploads: Uploads) -> tuple[str, ...]:
    return tuple(upload.file_id for upload in uploads)


def _read(uploads: Uploads, choices: Choices) -> Batch:
    def read(progress: Progress) -> Batch:
        return read_files([(upload.name, upload.getvalue()) for upload in uploads], choices)

    with st.spinner("Reading"):
        return _batches.get((_ids(uploads), repr(choices)), read)


def _pick_columns(sides: list[Uploads]) -> list[Choices]:
    """For each side, the choices that differ from the guess. Tables with the same columns share a picker."""
    groups: dict[tuple[str, ...], list[tuple[int, str, Layout]]] = defaultdict(list)
    for side, uploads in enumerate(sides):
        for reading in _read(uploads, {}).readings:
            if reading.layout:
                groups[reading.layout.names].append((side, reading.file, reading.layout))
    choices: list[Choices] = [{} for _ in sides]
    if not groups:
        return choices
    in_doubt = not all(layout.sure and layout.complete for tables in groups.values() for *_, layout in tables)
    with st.expander("Columns", expanded=in_doubt):
        for number, tables in enumerate(groups.values()):
            side, file, layout = tables[0]
            if len(groups) > 1:
                caption(some(file for _, file, _ in tables))
            if choice := _picker(sides[side], file, layout, f"columns-{number}-{_ids(sides[side])}"):
                for side, file, _ in tables:
                    choices[side][file] = choice
    return choices


def _picker(uploads: Uploads, file: str, guess: Layout, key: str) -> ColumnChoice | None:
    layout = guess
    has_header = st.checkbox("The first row names the columns", guess.has_header, key=key)
    if has_header != guess.has_header:
        readings = _read(uploads, {file: ColumnChoice({}, has_header)}).readings
        layout = next(reading.layout for reading in readings if reading.file == file and reading.layout)
    width = len(layout.names)
    show_rows(pd.DataFrame([(row + [""] * width)[:width] for row in layout.first_rows], columns=layout.names), 2)
    roles = {}
    for role, place in zip(ROLES, st.columns(len(ROLES)), strict=True):
        column = place.selectbox(
            role.capitalize(),
            [*range(width), -1],
            layout.roles.get(role, width),
            lambda column: layout.names[column] if column >= 0 else "(none)",
            key=f"{key}-{has_header}-{role}",
            help=_ROLE_HELP.get(role),
        )
        if column >= 0:
            roles[role] = column
    if (roles, has_header) == (guess.roles, guess.has_header):
        return None
    return ColumnChoice({role: layout.names[roles[role]] if role in roles else "" for role in ROLES}, has_header)


def _accept_problems(problems: list[Problem], key: str, any_good: bool) -> bool:
    count = counted(len(problems), "bad record")
    notice(f"{count}. Fix and upload again{', or go on without' if any_good else ': no record is good'}.", "error")
    show_rows(pd.DataFrame(problems), 4)
    return any_good and st.checkbox(f"Go on without the {count}", key=f"skip-{key}")


def _choose_split(dataset: Dataset) -> tuple[float, int] | None:
    """The test share and the seed."""
    if not any(task.train and not task.test for task in dataset.tasks):
        return None
    about = "The same share of each label; no sentence goes to both parts. Without it, scores are cross-validated."
    if not st.checkbox("Split off a test part", help=about):
        return None
    return st.number_input("Test %", 5, 50, 20, 5, width=130) / 100, st.number_input("Seed", 0, value=0, width=130)
