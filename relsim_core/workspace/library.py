"""The datasets that a workspace keeps. Each has an id for life; its name and content may change."""

import sqlite3
import uuid
from collections.abc import Sequence
from typing import NamedTuple

from relsim_core.caching import digest
from relsim_core.data.dataset import Dataset
from relsim_core.data.releases import RELEASES
from relsim_core.errors import RelSimError
from relsim_core.workspace.database import reading, writing
from relsim_core.workspace.events import Event, Log, insert, now
from relsim_core.workspace.snapshots import Snapshot, decode
from relsim_core.workspace.store import Workspace

SAMPLE_NAMES = ("sample", "sample-multiway", "sample-documents")
"""Also their ids, as a benchmark's name is its id."""
_MAX_NAME_BYTES = 80


class Entry(NamedTuple):
    id: str
    name: str
    edition: str = ""
    """Changes whenever the content does."""
    is_project: bool = False
    """Started in RelSim: its annotations are its data, not corrections of a source."""
    path: str = ""
    """The file or folder that finds it, if it was annotated by its path."""
    stamp: str = ""
    """The state of those files when they were last taken in."""
    removed: str = ""
    """When it went to the trash."""


class Outdated(RelSimError):
    """Another tab or process changed the dataset first."""


def entries(workspace: Workspace) -> list[Entry]:
    """All that can be read, those in the trash too."""
    with reading(workspace) as database:
        return _entries(database)


def _entries(database: sqlite3.Connection) -> list[Entry]:
    rows = database.execute("SELECT * FROM datasets WHERE id IN (SELECT dataset FROM contents) ORDER BY rowid")
    return [Entry(*row) for row in rows]


def find(workspace: Workspace, **wanted: str) -> Entry | None:
    """The dataset with this `id`, `name` or `path`, unless it is in the trash."""
    ((field, value),) = wanted.items()
    return next((e for e in entries(workspace) if not e.removed and getattr(e, field) == value), None)


def imported_names(workspace: Workspace) -> list[str]:
    return sorted((e.name for e in entries(workspace) if not e.removed and e.id not in RELEASES), key=str.casefold)


def trash(workspace: Workspace) -> list[Entry]:
    """The removed datasets, the latest first."""
    return sorted((e for e in entries(workspace) if e.removed), key=lambda entry: entry.removed, reverse=True)


def snapshot_of(workspace: Workspace, entry: Entry) -> Snapshot:
    with reading(workspace) as database:
        row = database.execute("SELECT snapshot FROM contents WHERE dataset = ?", (entry.id,)).fetchone()
    if row is None:
        raise RelSimError(f"{entry.name} has been deleted.")
    return decode(row[0], entry.name)


def read(workspace: Workspace, entry: Entry) -> Dataset:
    """The dataset as its source had it, without anything from the log."""
    return snapshot_of(workspace, entry).dataset(entry.name, entry.id)


def free_name(workspace: Workspace, wanted: str) -> str:
    """A name like the wanted one under which a dataset can be saved."""
    return _free_name(entries(workspace), wanted)


def _free_name(kept: Sequence[Entry], wanted: str) -> str:
    printable = "".join(c if c.isprintable() and c not in "/\\" else " " for c in wanted)
    base = " ".join(printable.split()).lstrip(".- ").encode()[:60].decode(errors="ignore").strip() or "my-data"
    name, number = base, 1
    while _is_taken(kept, name):
        number += 1
        name = f"{base}-{number}"
    return name


def _is_taken(kept: Sequence[Entry], name: str) -> bool:
    names = (*SAMPLE_NAMES, *RELEASES, *(entry.name for entry in kept if not entry.removed))
    return name.casefold() in {other.casefold() for other in names}


def _check_name(kept: Sequence[Entry], name: str) -> None:
    if not name or name != name.strip() or name[0] in ".-" or not name.isprintable() or {*"/\\"} & {*name}:
        raise RelSimError(f"{name!r} cannot name a dataset: start with a letter or digit, and use no slash.")
    if len(name.encode()) > _MAX_NAME_BYTES:
        raise RelSimError(f"That name is too long for a dataset: keep it to {_MAX_NAME_BYTES} plain letters.")
    if _is_taken(kept, name):
        raise RelSimError(f"There is already a dataset named {name!r}. Choose another name, or update that one.")


def add(workspace: Workspace, entry: Entry, snapshot: Snapshot, events: Sequence[Event] = ()) -> Entry:
    """Keep a new dataset, with the first events of its log, all or nothing."""
    content = snapshot.encode()
    with writing(workspace) as database:
        if entry.id not in RELEASES and not entry.removed:
            _check_name(_entries(database), entry.name)
        return _add(database, entry, content, events)


def _add(database: sqlite3.Connection, entry: Entry, content: bytes, events: Sequence[Event]) -> Entry:
    entry = entry._replace(id=entry.id or uuid.uuid4().hex, edition=uuid.uuid4().hex)
    database.execute("INSERT INTO datasets VALUES (?, ?, ?, ?, ?, ?, ?)", entry)
    database.execute("INSERT INTO contents VALUES (?, ?)", (entry.id, content))
    insert(database, entry.id, events)
    return entry


def save_dataset(dataset: Dataset, workspace: Workspace) -> Dataset:
    """Keep a copy under the dataset's name, with a new id and so an empty log. Returns the copy."""
    snapshot = Snapshot.of(dataset)
    entry = add(workspace, Entry("", dataset.name), snapshot)
    return snapshot.dataset(entry.name, entry.id)


def replace_content(workspace: Workspace, entry: Entry, snapshot: Snapshot, events: Sequence[Event] = ()) -> None:
    """Store a new edition, with `entry`'s stamp. Raises `Outdated` unless `entry` has the present one."""
    content = snapshot.encode()
    with writing(workspace) as database:
        changed = database.execute(
            "UPDATE datasets SET edition = ?, stamp = ? WHERE id = ? AND edition = ? AND removed = ''",
            (uuid.uuid4().hex, entry.stamp, entry.id, entry.edition),
        )
        if not changed.rowcount:
            raise Outdated(f"{entry.name} was changed elsewhere in the meantime. Nothing was saved; try again.")
        database.execute("UPDATE contents SET snapshot = ? WHERE dataset = ?", (content, entry.id))
        insert(database, entry.id, events)


def id_for_path(workspace: Workspace, path: str) -> str:
    """The id that a file will have once it is kept. One whose dataset was removed starts afresh."""
    prefix = f"file-{digest(path)}-"
    with reading(workspace) as database:
        (earlier,) = database.execute("SELECT count(*) FROM datasets WHERE id LIKE ?", (f"{prefix}%",)).fetchone()
    return f"{prefix}{earlier}"


def is_kept(workspace: Workspace, id: str) -> bool:
    return id in SAMPLE_NAMES or find(workspace, id=id) is not None


def keep(workspace: Workspace, dataset: Dataset, events: Sequence[Event] = ()) -> Log:
    """The dataset's log, to write to. A file opened by its path is kept now, with these first events."""
    log = Log(workspace, dataset.id)
    if dataset.path:
        if not log.revision():
            _keep_file(workspace, dataset, [Event("kept", value=dataset.stamp), *events])
        # Until a file is kept, nothing carries its ids through an edit: they hold for one reading alone.
        if log.events()[0].value != dataset.stamp:
            raise RelSimError(f"{dataset.path} has changed since it was read. Open it again.")
    if not is_kept(workspace, dataset.id):
        raise RelSimError(f"{dataset.name} is not in this workspace. Import it, or restore it on the Data page.")
    return log


def _keep_file(workspace: Workspace, dataset: Dataset, events: Sequence[Event]) -> None:
    content = Snapshot.of(dataset).encode()
    with writing(workspace) as database:
        if not database.execute("SELECT 1 FROM datasets WHERE id = ?", (dataset.id,)).fetchone():
            name = _free_name(_entries(database), dataset.name)
            _add(
                database,
                Entry(dataset.id, name, path=dataset.path, stamp=dataset.stamp),
                content,
                events,
            )


def _imported(kept: Sequence[Entry], name: str) -> Entry:
    for entry in kept:
        if entry.name == name and not entry.removed and entry.id not in RELEASES:
            return entry
    raise RelSimError(f"There is no imported dataset named {name!r}.")


def rename_dataset(workspace: Workspace, name: str, new_name: str) -> None:
    with writing(workspace) as database:
        kept = _entries(database)
        entry = _imported(kept, name)
        _check_name([other for other in kept if other != entry], new_name)
        database.execute("UPDATE datasets SET name = ? WHERE id = ?", (new_name, entry.id))


def remove_dataset(workspace: Workspace, name: str) -> str:
    """Move it to the trash, which frees its name. Returns its id, for `restore_dataset`."""
    with writing(workspace) as database:
        entry = _imported(_entries(database), name)
        database.execute("UPDATE datasets SET removed = ? WHERE id = ?", (now(), entry.id))
    return entry.id


def restore_dataset(workspace: Workspace, id: str) -> str:
    """Take it out of the trash, with all its annotations. Returns its name: a new one if the old was taken."""
    with writing(workspace) as database:
        kept = _entries(database)
        entry = next((entry for entry in kept if entry.id == id and entry.removed), None)
        if entry is None:
            raise RelSimError("That dataset is no longer in the trash.")
        name = _free_name(kept, entry.name) if _is_taken(kept, entry.name) else entry.name
        path_is_taken = any(other.path == entry.path and not other.removed for other in kept)
        path = "" if path_is_taken else entry.path
        database.execute("UPDATE datasets SET removed = '', name = ?, path = ? WHERE id = ?", (name, path, id))
    return name


def delete_dataset(workspace: Workspace, id: str) -> None:
    """Erase the texts of a dataset in the trash, for good. Its events stay, since the log is append-only."""
    with writing(workspace) as database:
        database.execute("PRAGMA secure_delete = ON")
        database.execute(
            "DELETE FROM contents WHERE dataset IN (SELECT id FROM datasets WHERE id = ? AND removed != '')", (id,)
        )
