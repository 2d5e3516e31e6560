"""Write a dataset in another format, and say what that format cannot hold."""

import io
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.deriving import documented, without_cycle_collection
from relsim_core.data.documents import MODEL, SOURCE
from relsim_core.data.formats import brat, doccano, label_studio, opennre, semeval, spert, tacred
from relsim_core.data.formats.output import affecting, tag_losses
from relsim_core.data.formats.table_writing import (
    Added,
    Cells,
    added_names,
    can_give_back,
    earlier_additions,
    standard_table,
    table_as_given,
)
from relsim_core.data.records import LABEL_SOURCE, MODEL_LABEL
from relsim_core.data.spreadsheet import rows_to_csv, rows_to_xlsx
from relsim_core.errors import RelSimError
from relsim_core.storage import write_whole
from relsim_core.wording import some

_XLSX_CELL_CHARS = 32_767


class Format(NamedTuple):
    title: str
    suffix: str
    mime: str
    write: Callable[[Dataset], bytes]
    losses: Callable[[Dataset], Iterable[str]]
    write_cells: Callable[[Cells], bytes] | None = None
    """Set for a table."""
    holds_documents: bool = False


class Export(NamedTuple):
    content: bytes
    losses: list[str]
    suffix: str
    mime: str


@without_cycle_collection()
def export(dataset: Dataset, format: str, columns: Added | None = None, as_given: bool = True) -> Export:
    """The dataset as one file, with notes and `columns` as extra columns or keys.

    A dataset that came from tables gets those back, unless `as_given` is false.
    """
    chosen = _format(format)
    added = _with_label_sources(dataset, columns or {})
    if chosen.write_cells and as_given and can_give_back(dataset):
        content, lost = chosen.write_cells(table_as_given(dataset, added)), list(chosen.losses(dataset))
    elif chosen.holds_documents:
        content, lost = chosen.write(documented(dataset)), losses(dataset, format)
        if names := dict.fromkeys(name for cells in (columns or {}).values() for name in cells if cells[name]):
            lost.append(f"These columns are left out: {some(names, 10)}.")
    else:
        noted = _with_notes(dataset, added)
        content, lost = chosen.write(noted), list(chosen.losses(noted))
    return Export(content, lost, chosen.suffix, chosen.mime)


def save(
    dataset: Dataset, out: Path, format: str | None = None, columns: Added | None = None, as_given: bool = True
) -> list[str]:
    """Export to a file or, for brat under a name that does not end in .zip, to a new folder. Returns the losses."""
    format = (format or format_for(out)).lower()
    as_folder = format == "brat" and out.suffix.lower() != ".zip"
    if as_folder and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise RelSimError(f"{out} is already there. brat's files need a new or empty folder, or a name ending in .zip.")
    if not as_folder and out.is_dir():
        raise RelSimError(f"{out} is a folder. Name a file to write, such as {out / f'out{_format(format).suffix}'}.")
    written = export(dataset, format, columns, as_given)
    if as_folder:
        _unpack_whole(written.content, out)
    else:
        write_whole(out, written.content)
    return written.losses


def _unpack_whole(archive: bytes, folder: Path) -> None:
    """The folder appears with all its files, or not at all."""
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(Path(scratch, "files"))
        if folder.exists():
            folder.rmdir()
        Path(scratch, "files").rename(folder)


def losses(dataset: Dataset, format: str) -> list[str]:
    chosen = _format(format)
    return list(chosen.losses(documented(dataset) if chosen.holds_documents else dataset))


def format_for(path: Path) -> str:
    by_suffix = {format.suffix: name for name, format in reversed(FORMATS.items())}
    if path.suffix.lower() in by_suffix:
        return by_suffix[path.suffix.lower()]
    choices = ", ".join(f"{suffix} ({FORMATS[name].title})" for suffix, name in sorted(by_suffix.items()))
    raise RelSimError(f"Cannot tell which format to write from the name {path.name!r}. End it in: {choices}.")


def _format(name: str) -> Format:
    if name.lower() not in FORMATS:
        raise RelSimError(f"Unknown format {name!r}. Choose from: {', '.join(FORMATS)}.")
    return FORMATS[name.lower()]


def _with_label_sources(dataset: Dataset, columns: Added) -> Added:
    """Who gave each label comes first among the added columns, unless there is nothing to tell."""
    examples = dataset.examples
    if not columns and not any(e.given_by != SOURCE or LABEL_SOURCE in dict(e.notes) for e in examples):
        return {}
    return {
        example.uid: {
            LABEL_SOURCE: "" if example.label is None else example.given_by,
            MODEL_LABEL: (example.label or "") if example.given_by == MODEL else "",
            **columns.get(example.uid, {}),
        }
        for example in examples
    }


def _with_notes(dataset: Dataset, added: Added) -> Dataset:
    if not added:
        return dataset
    note_names = {tuple(name for name, _ in example.notes) for example in dataset.examples}
    earlier = {
        name for names in (*note_names, *(t.header for t in dataset.tables)) for name in earlier_additions(names)
    }
    headers = added_names(added, {name for names in note_names for name in names} - earlier)

    def noted(example: Example) -> Example:
        new = {headers[name]: value for name, value in added[example.uid].items()}
        own = [note for note in example.notes if note[0] not in earlier]
        additions = {LABEL_SOURCE: ""} | {name: value for name, value in example.notes if name in earlier} | new
        kept = [note for note in additions.items() if note[1] or note[0] == LABEL_SOURCE]
        return replace(example, notes=(*own, *kept))

    tasks = []
    for task in dataset.tasks:
        parts: dict = {part: tuple(map(noted, examples)) for part, examples in task.parts.items()}
        tasks.append(replace(task, **parts))
    return replace(dataset, tasks=tuple(tasks))


def _xlsx_losses(dataset: Dataset) -> Iterator[str]:
    yield from tag_losses(dataset)
    long = (e.id for e in dataset.examples if any(len(value) > _XLSX_CELL_CHARS for _, value in e.notes))
    yield from affecting(long, f"Notes are cut to a cell's {_XLSX_CELL_CHARS:,} characters")


def _table(title: str, suffix: str, mime: str, write_cells: Callable[[Cells], bytes]) -> Format:
    lost = _xlsx_losses if suffix == ".xlsx" else tag_losses
    return Format(title, suffix, mime, lambda dataset: write_cells(standard_table(dataset)), lost, write_cells)


def _documents(title: str, suffix: str, mime: str, module: ModuleType) -> Format:
    return Format(title, suffix, mime, module.write, module.losses, holds_documents=True)


# Of formats with the same suffix, the first is what that suffix means.
FORMATS = {
    "csv": _table("CSV", ".csv", "text/csv", rows_to_csv),
    "tsv": _table("TSV", ".tsv", "text/tab-separated-values", partial(rows_to_csv, separator="\t")),
    "xlsx": _table(
        "Excel workbook", ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", rows_to_xlsx
    ),
    "opennre": Format("OpenNRE JSON Lines", ".jsonl", "application/jsonl", opennre.write, opennre.losses),
    "tacred": Format("TACRED JSON", ".json", "application/json", tacred.write, tacred.losses),
    "semeval": Format("SemEval", ".txt", "text/plain", semeval.write, semeval.losses),
    "brat": _documents("brat", ".zip", "application/zip", brat),
    "spert": _documents("SpERT JSON", ".json", "application/json", spert),
    "doccano": _documents("doccano JSON Lines", ".jsonl", "application/jsonl", doccano),
    "labelstudio": _documents("Label Studio JSON", ".json", "application/json", label_studio),
}
