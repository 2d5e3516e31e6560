"""The append-only log of everything that users say about a dataset."""

import json
import sqlite3
import threading
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from cachetools import LRUCache

from relsim_core.workspace.database import reading, writing
from relsim_core.workspace.store import Workspace

PART = "+"
"""An event with the token `abc+x` is part of the event `abc`, and is undone with it."""


class Event(NamedTuple):
    kind: str
    key: str = ""
    """What it is about: an example's uid, a document's id or, for `undo`, the token of the event taken back."""
    value: Any = None
    annotator: str = ""
    token: str = ""
    """Unique, so that an event sent twice is stored once."""
    time: str = ""


class _Read(NamedTuple):
    last_row: int = 0
    events: tuple[Event, ...] = ()


_reading = threading.Lock()
_read: "LRUCache[Log, _Read]" = LRUCache(16)


@dataclass(frozen=True)
class Log:
    workspace: Workspace
    dataset: str = ""
    """A dataset's id. Without one, this is the log of what holds for all datasets."""

    def append(self, *events: Event) -> list[str]:
        """Commit the events, all or none, and return their tokens once they are on disk."""
        with writing(self.workspace) as database:
            return insert(database, self.dataset, events)

    def events(self) -> tuple[Event, ...]:
        """All of them, oldest first. Only what is new since the last call is read from disk."""
        with reading(self.workspace) as database, _reading:
            known = _read.get(self, _Read())
            last = database.execute("SELECT token FROM events WHERE id = ?", (known.last_row,)).fetchone()
            if known.events and last != (known.events[-1].token,):  # the file was replaced, say by a backup
                known = _Read()
            rows = database.execute(
                "SELECT id, kind, key, value, annotator, token, time FROM events "
                "WHERE dataset = ? AND id > ? ORDER BY id",
                (self.dataset, known.last_row),
            ).fetchall()
            if rows:
                new = tuple(Event(kind, key, json.loads(value), *rest) for _, kind, key, value, *rest in rows)
                known = _Read(rows[-1][0], known.events + new)
            _read[self] = known
            return known.events

    def revision(self) -> str:
        """Changes with everything that is said, by any tab or process: a key for caches."""
        with reading(self.workspace) as database:
            last = database.execute(
                "SELECT token FROM events WHERE dataset = ? AND kind != 'export' ORDER BY id DESC LIMIT 1",
                (self.dataset,),
            ).fetchone()
        return last[0] if last else ""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def insert(database: sqlite3.Connection, dataset: str, events: Iterable[Event]) -> list[str]:
    """`Log.append` as one step of a larger transaction."""
    time = now()
    rows = [
        (e.token or uuid.uuid4().hex, dataset, e.kind, e.key, json.dumps(e.value), e.annotator, e.time or time)
        for e in events
    ]
    database.executemany(
        "INSERT INTO events (token, dataset, kind, key, value, annotator, time) VALUES (?, ?, ?, ?, ?, ?, ?) "
        "ON CONFLICT (token, dataset) DO NOTHING",
        rows,
    )
    return [row[0] for row in rows]


def in_force(events: Sequence[Event]) -> Sequence[Event]:
    """The events that were not undone."""
    undone = {event.key for event in events if event.kind == "undo"}
    if not undone:
        return events
    return [event for event in events if event.kind != "undo" and event.token.partition(PART)[0] not in undone]
