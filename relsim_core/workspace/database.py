"""`workspace.sqlite`, the one file that holds a workspace's datasets and everything said about them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from relsim_core.errors import RelSimError
from relsim_core.workspace.store import Workspace

VERSION = 2
VERSION_1_FILES = ("annotations.sqlite", "datasets/*.json", "benchmarks/*.json")
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS datasets (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    edition TEXT NOT NULL,
    is_project INTEGER NOT NULL,
    path TEXT NOT NULL,
    stamp TEXT NOT NULL,
    removed TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS contents (dataset TEXT PRIMARY KEY, snapshot BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY,
    dataset TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    annotator TEXT NOT NULL,
    token TEXT NOT NULL,
    time TEXT NOT NULL,
    UNIQUE (token, dataset)
);
CREATE INDEX IF NOT EXISTS events_of_dataset ON events (dataset, id);
CREATE TRIGGER IF NOT EXISTS never_update BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER IF NOT EXISTS never_delete BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
PRAGMA user_version = {VERSION};
COMMIT;
"""


def database_path(workspace: Workspace) -> Path:
    return workspace.path("workspace.sqlite")


@contextmanager
def reading(workspace: Workspace) -> Iterator[sqlite3.Connection]:
    """A consistent view. A workspace that was never written to reads as empty, and is not created."""
    path = _upgraded(workspace)
    with _connection(path if path.exists() else ":memory:") as database:
        database.execute("BEGIN")
        yield database


@contextmanager
def writing(workspace: Workspace) -> Iterator[sqlite3.Connection]:
    """One transaction, which is on disk when the block ends. Other writers wait for it."""
    _upgraded(workspace)
    workspace.folder()
    with _connection(database_path(workspace)) as database:
        database.execute("PRAGMA synchronous = FULL")
        database.execute("BEGIN IMMEDIATE")
        yield database
        database.execute("COMMIT")


@contextmanager
def _connection(path: Path | str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise RelSimError(
                    f"{path} was written by a newer RelSim (format {version}; this one reads {VERSION}). "
                    "Upgrade RelSim to open it."
                )
            if version == 0:
                database.executescript(_SCHEMA)
            yield database
    except (sqlite3.Error, UnicodeEncodeError) as error:
        raise RelSimError(f"The workspace {path} could not be used: {error}.") from error


def _upgraded(workspace: Workspace) -> Path:
    """The file to read, after carrying over what release 0.2.0 left in the workspace."""
    path = database_path(workspace)
    if path.exists() or not any(any(workspace.root.glob(pattern)) for pattern in VERSION_1_FILES):
        return path
    # Not at the top: the migration fills the new file through the modules that stand on this one.
    from relsim_core.workspace.migration import migrate, migrated_copy

    if not os.access(workspace.root, os.W_OK):
        return database_path(migrated_copy(workspace))
    migrate(workspace)
    return path
