"""The append-only SQLite log that holds everything users say about their data."""

import json
import sqlite3
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from relsim_core.errors import RelSimError
from relsim_core.paths import data_dir

SCHEMA_VERSION = 1
PART = "+"
"""An event with the token `abc+x` is part of the event `abc`, and is undone with it."""
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS events (
    id INTEGER PRIMARY KEY,
    token TEXT NOT NULL UNIQUE,
    time TEXT NOT NULL,
    scope TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    annotator TEXT NOT NULL,
    value TEXT NOT NULL
);
CREATE TRIGGER IF NOT EXISTS never_update BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER IF NOT EXISTS never_delete BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


class Event(NamedTuple):
    scope: str
    """The question that was being answered; see `scopes`."""
    kind: str
    key: str
    """What it is about: an example's key or, for `undo`, the token of the event taken back."""
    value: Any = None
    annotator: str = ""
    token: str = ""
    """Unique, so that an event sent twice is stored once."""
    time: str = ""


_reading = threading.Lock()
_read: dict[Path, tuple[Event, ...]] = {}


def log_path() -> Path:
    return data_dir() / "annotations.sqlite"


@contextmanager
def _connection() -> Iterator[sqlite3.Connection]:
    path = log_path()
    try:
        with closing(sqlite3.connect(path, timeout=30, isolation_level="IMMEDIATE")) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > SCHEMA_VERSION:
                raise RelSimError(
                    f"{path} was written by a newer RelSim (format {version}; this one reads "
                    f"{SCHEMA_VERSION}). Upgrade RelSim to open it."
                )
            if version == 0:
                connection.executescript(_SCHEMA)
            connection.execute("PRAGMA synchronous = FULL")
            yield connection
    except sqlite3.Error as error:
        raise RelSimError(f"The annotation log {path} could not be used: {error}.") from error


def append(*new: Event) -> list[str]:
    """Commit the events, all or none, and return their tokens once they are on disk."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    rows = [(e.token or uuid.uuid4().hex, now, e.scope, e.kind, e.key, e.annotator, json.dumps(e.value)) for e in new]
    with _connection() as connection, connection:
        connection.executemany(
            "INSERT INTO events (token, time, scope, kind, key, annotator, value) "
            "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (token) DO NOTHING",
            rows,
        )
    return [row[0] for row in rows]


def events() -> tuple[Event, ...]:
    """The whole log, oldest first. Only what is new since the last call is read from disk."""
    path = log_path()
    if not path.exists():
        return ()
    with _reading, _connection() as connection:
        known = _read.get(path, ())
        last = connection.execute("SELECT token FROM events WHERE id = ?", (len(known),)).fetchone()
        if known and last != (known[-1].token,):  # the file was replaced, say by a backup
            known = ()
        rows = connection.execute(
            "SELECT scope, kind, key, value, annotator, token, time FROM events WHERE id > ? ORDER BY id",
            (len(known),),
        )
        _read[path] = known + tuple(
            Event(scope, kind, key, json.loads(value), *rest) for scope, kind, key, value, *rest in rows
        )
        return _read[path]


def revision() -> str:
    """Changes with every write, by any tab or process: a key for caches."""
    log = events()
    return log[-1].token if log else ""


def in_force(log: Iterable[Event]) -> list[Event]:
    """The events that were not undone."""
    log = list(log)
    undone = {event.key for event in log if event.kind == "undo"}
    if not undone:
        return log
    return [event for event in log if event.kind != "undo" and event.token.partition(PART)[0] not in undone]
