"""Load a dataset by name or path: the one way in for pages, commands and the Python API."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from relsim_core.caching import digest
from relsim_core.data.checks import label_findings
from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import with_pairing
from relsim_core.data.formats.recognise import Choices
from relsim_core.data.importing import Imported, with_test
from relsim_core.data.records import BadRecords
from relsim_core.data.releases import RELEASES
from relsim_core.errors import RelSimError
from relsim_core.wording import counted
from relsim_core.workspace import library
from relsim_core.workspace.corrections import Changes, changes, corrected
from relsim_core.workspace.events import Log
from relsim_core.workspace.library import SAMPLE_NAMES, Entry, Outdated
from relsim_core.workspace.migration import labels_from_version_1
from relsim_core.workspace.sources import files_stamp, read_path, read_sample, with_id
from relsim_core.workspace.store import Workspace
from relsim_core.workspace.updating import apply_update, plan_update

_log = logging.getLogger("relsim")
_NOTHING_READ = Imported(Dataset("", ()), [], [])


def available_datasets(workspace: Workspace) -> list[str]:
    """The names that load now: the samples, fetched benchmarks and imported datasets."""
    fetched = [name for name in RELEASES if library.is_kept(workspace, name)]
    return [*SAMPLE_NAMES, *fetched, *library.imported_names(workspace)]


def load_dataset(
    name_or_path: str | Path,
    test: str | Path | None = None,
    skip_bad: bool = False,
    choices: Choices | None = None,
    unlinked: str | None = None,
    symmetric: Sequence[str] = (),
    workspace: Workspace | None = None,
) -> Dataset:
    """Load a named dataset, or a file, folder or archive in any format.

    `test` becomes the test part. Bad records raise `BadRecords`, unless `skip_bad` leaves them out.
    They, and remarks on how the files were read, are then logged as warnings.
    """
    workspace = workspace or Workspace.default()
    base = _load(workspace, name_or_path, skip_bad, choices, unlinked, symmetric)
    extra = _load(workspace, test, skip_bad, choices, unlinked) if test else None
    return accepted(with_test(base, extra), skip_bad)


def load_corrected(
    name_or_path: str | Path,
    test: str | Path | None = None,
    skip_bad: bool = False,
    unlinked: str | None = None,
    symmetric: Sequence[str] = (),
    workspace: Workspace | None = None,
) -> tuple[Dataset, Changes]:
    """As `load_dataset`, with the user's corrections of the data and of the test file, and their count."""
    workspace = workspace or Workspace.default()
    base = _load(workspace, name_or_path, skip_bad, None, unlinked, symmetric)
    count = changes(workspace, base.dataset)
    extra = _load(workspace, test, skip_bad, None, unlinked) if test else None
    if extra:
        more = changes(workspace, extra.dataset)
        identity = digest(count.digest, more.digest) if more.digest else count.digest
        count = count._replace(test=more.total, digest=identity)
        extra = replace(extra, dataset=corrected(workspace, extra.dataset))
    return accepted(with_test(replace(base, dataset=corrected(workspace, base.dataset)), extra), skip_bad), count


def source_of(workspace: Workspace, dataset: Dataset) -> Dataset:
    """What a loaded dataset is without its log. Only a project loads with its log applied."""
    entry = library.find(workspace, id=dataset.id)
    return library.read(workspace, entry) if entry and entry.is_project else dataset


def dataset_stamp(name_or_path: str | Path, workspace: Workspace) -> str:
    """Changes when what `load_dataset` gives does, without reading it."""
    try:
        entry, path = locate(workspace, name_or_path)
        if entry is None:
            return digest(files_stamp(path), library.id_for_path(workspace, str(path.resolve()))) if path else "shipped"
        revision = Log(workspace, entry.id).revision() if entry.is_project else ""
        return digest(entry.id, entry.name, entry.edition, revision, files_stamp(path) if path else "")
    except (RelSimError, OSError):
        return "missing"


def locate(workspace: Workspace, name_or_path: str | Path) -> tuple[Entry | None, Path | None]:
    """The dataset that is kept under a name or path, and the path if that is what was given; neither for a sample.

    A name wins over a path that is spelled the same, unless RelSim itself made it up for an annotated file.
    """
    spelled = os.path.expanduser(name_or_path)  # noqa: PTH111 - pathlib raises on an unknown user or a long name
    is_path = os.path.exists(spelled)  # noqa: PTH110
    if isinstance(name_or_path, str):
        if name_or_path in SAMPLE_NAMES:
            return None, None
        entry = library.find(workspace, name=name_or_path)
        if entry and not (entry.path and is_path):
            return entry, None
    if is_path:
        return library.find(workspace, path=str(Path(spelled).resolve())), Path(spelled)
    if name_or_path in RELEASES:
        raise RelSimError(
            f"{name_or_path} has not been fetched yet. Run `relsim fetch {name_or_path}`, "
            "or press its download button on the Data page."
        )
    names = ", ".join(available_datasets(workspace))
    raise RelSimError(f"There is no file, folder or dataset named {str(name_or_path)!r}. Datasets: {names}.")


def _load(
    workspace: Workspace,
    name_or_path: str | Path,
    skip_bad: bool,
    choices: Choices | None,
    unlinked: str | None,
    symmetric: Sequence[str] = (),
) -> Imported:
    entry, path = locate(workspace, name_or_path)
    if path and choices:  # read with other columns, it is not the dataset that was annotated
        return read_path(path, choices, unlinked, symmetric)
    if path and not entry:
        return _unkept(workspace, path, unlinked, symmetric)
    found = _in_step(workspace, entry, path, skip_bad, unlinked) if entry and path else _NOTHING_READ
    dataset = library.read(workspace, entry) if entry else read_sample(str(name_or_path))
    if entry and entry.is_project:
        dataset = corrected(workspace, dataset)
    return replace(found, dataset=with_pairing(dataset, unlinked, symmetric))


def _unkept(workspace: Workspace, path: Path, unlinked: str | None, symmetric: Sequence[str]) -> Imported:
    resolved, stamp = str(path.resolve()), files_stamp(path)
    imported = read_path(path, None, unlinked, symmetric)
    dataset = replace(with_id(imported.dataset, library.id_for_path(workspace, resolved)), path=resolved)
    if not imported.problems:  # else the next load must read the file, and find them again
        dataset = replace(dataset, stamp=stamp)
    was_never_kept = dataset.id.endswith("-0")
    if was_never_kept and not imported.problems:
        with labels_from_version_1(workspace, dataset) as events:
            if events:
                library.keep(workspace, dataset, events)
    return replace(imported, dataset=dataset)


def _in_step(workspace: Workspace, entry: Entry, path: Path, skip_bad: bool, unlinked: str | None) -> Imported:
    """Take in what has changed in the files of a dataset that was annotated by its path."""
    stamp = files_stamp(path)
    if stamp == entry.stamp:
        return _NOTHING_READ
    imported = read_path(path, None, unlinked)
    if imported.problems and not (skip_bad and imported.dataset.tasks):
        return imported
    # With bad records left out, the next load must find them again.
    update = plan_update(workspace, entry._replace(stamp="" if imported.problems else stamp), imported.dataset)
    with suppress(Outdated):  # another process has just done the same
        apply_update(workspace, update)
    if not (update.added or update.removed or update.changed):
        return imported
    summary = " ".join(update.summary())
    return replace(imported, remarks=[*imported.remarks, f"{path} has changed since it was annotated: {summary}"])


def accepted(imported: Imported, skip_bad: bool) -> Dataset:
    """The dataset, unless it has bad records that may not be skipped. Its remarks are logged as warnings."""
    dataset, problems = imported.dataset, imported.problems
    if problems and not dataset.tasks:
        raise BadRecords(problems, "No record is good, so there is nothing to load.")
    if problems and not skip_bad:
        raise BadRecords(problems, "Fix them, or go on without them with --skip-bad.")
    if problems:
        _log.warning("Left out %s:\n  %s", counted(len(problems), "bad record"), "\n  ".join(map(str, problems)))
    for remark in imported.remarks:
        _log.warning("%s", remark)
    for task in dataset.tasks:
        for finding in label_findings(task):
            if finding.kind in ("test-only labels", "similar labels"):  # the others are fine for some uses
                _log.warning("%s: %s", task.name, finding.message)
    return dataset
