"""Keep data under a name: the work behind `relsim import` and the Data page."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec.structs import replace as with_fields

from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive, pairing_chosen
from relsim_core.data.formats.recognise import Choices
from relsim_core.data.importing import Imported, with_test
from relsim_core.errors import RelSimError
from relsim_core.workspace import library
from relsim_core.workspace.library import SAMPLE_NAMES, Entry
from relsim_core.workspace.loading import accepted, load_dataset, locate
from relsim_core.workspace.migration import labels_from_version_1
from relsim_core.workspace.snapshots import Snapshot
from relsim_core.workspace.sources import read_path
from relsim_core.workspace.store import Workspace
from relsim_core.workspace.updating import Update, apply_update, plan_update

_log = logging.getLogger("relsim")


def import_dataset(
    path: str | Path,
    name: str | None = None,
    test: str | Path | None = None,
    skip_bad: bool = False,
    choices: Choices | None = None,
    unlinked: str | None = None,
    symmetric: Sequence[str] = (),
    workspace: Workspace | None = None,
) -> Dataset:
    """Keep a copy of a file, folder or archive as a new dataset, by default under a name like the file's."""
    workspace = workspace or Workspace.default()
    dataset = _read(workspace, path, test, skip_bad, choices, unlinked, symmetric)
    if annotated := library.find(workspace, path=str(Path(path).expanduser().resolve())):
        _log.warning("The labels that you gave to %s stay with the dataset %s.", path, annotated.name)
    return keep_as(workspace, dataset, library.free_name(workspace, dataset.name) if name is None else name)


def update_dataset(
    path: str | Path,
    name: str,
    test: str | Path | None = None,
    skip_bad: bool = False,
    choices: Choices | None = None,
    unlinked: str | None = None,
    symmetric: Sequence[str] = (),
    dry_run: bool = False,
    workspace: Workspace | None = None,
) -> Update:
    """Make a file the new edition of the dataset `name`. Returns what changed or, in a `dry_run`, what would."""
    workspace = workspace or Workspace.default()
    entry = own_entry(workspace, name)
    update = plan_update(
        workspace, entry, _read(workspace, path, test, skip_bad, choices, unlinked, symmetric), unlinked
    )
    if not dry_run:
        apply_update(workspace, update)
    return update


def keep_as(workspace: Workspace, dataset: Dataset, name: str) -> Dataset:
    snapshot = Snapshot.of(dataset)
    with labels_from_version_1(workspace, dataset) as events:
        entry = library.add(workspace, Entry("", name), snapshot, events)
    return snapshot.dataset(entry.name, entry.id)


def own_entry(workspace: Workspace, name_or_path: str) -> Entry:
    """A dataset that its user may change, by its name or by the path under which it was annotated."""
    entry, _ = locate(workspace, name_or_path)
    if name_or_path in SAMPLE_NAMES or (entry and entry.name not in library.imported_names(workspace)):
        raise RelSimError(f"{name_or_path} stays as it was published. Export it, and import that under a new name.")
    if entry is None:
        raise RelSimError(f"{name_or_path} is a file that is not kept as a dataset yet. Import it first.")
    return entry


def paired(dataset: Dataset, unlinked: str, symmetric: Sequence[str]) -> Dataset:
    """With that choice for its unlinked pairs, and with just these relations holding in either order."""
    if (unlinked, set(symmetric)) == (dataset.schema.unlinked, dataset.schema.symmetric):
        return dataset
    directed = tuple(relation._replace(symmetric=False) for relation in dataset.schema.relations)
    return derive(
        pairing_chosen(replace(dataset, schema=dataset.schema._replace(relations=directed)), unlinked, symmetric)
    )


def set_pairing(workspace: Workspace, entry: Entry, unlinked: str, symmetric: Sequence[str]) -> None:
    stored = library.snapshot_of(workspace, entry)
    schema = paired(stored.dataset(entry.name, entry.id), unlinked, symmetric).schema
    library.replace_content(workspace, entry, with_fields(stored, schema=schema))


def _read(
    workspace: Workspace,
    source: str | Path,
    test: str | Path | None,
    skip_bad: bool,
    choices: Choices | None,
    unlinked: str | None = None,
    symmetric: Sequence[str] = (),
) -> Dataset:
    """A path gives the file as it is now, without what was annotated under that path."""

    def as_it_is(name_or_path: str | Path, symmetric: Sequence[str] = ()) -> Imported:
        _, path = locate(workspace, Path(name_or_path) if Path(name_or_path).is_file() else name_or_path)
        if path:
            return read_path(path, choices, unlinked, symmetric)
        return Imported(load_dataset(name_or_path, unlinked=unlinked, symmetric=symmetric, workspace=workspace), [], [])

    return accepted(with_test(as_it_is(source, symmetric), as_it_is(test) if test else None), skip_bad)
