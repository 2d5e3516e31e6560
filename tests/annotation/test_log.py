import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from relsim_core.errors import RelSimError
from relsim_core.workspace.database import VERSION, database_path
from relsim_core.workspace.events import Event, Log


@pytest.fixture
def log(workspace):
    return Log(workspace, "d")


def test_reading_creates_nothing_and_each_write_changes_the_revision(log):
    revisions = [log.revision()]
    assert not log.workspace.root.exists()
    for _ in range(3):
        log.append(Event("note", "k", "the same"))
        revisions.append(log.revision())
    assert len(set(revisions)) == 4
    Log(log.workspace, "another").append(Event("note", "k", "elsewhere"))
    assert (log.revision(), len(log.events())) == (revisions[-1], 3)


def test_an_event_sent_twice_is_stored_once(log):
    for value in ("first", "second"):
        log.append(Event("label", "k", value, token="t"))
        log.append(Event("label", "other", value))
    assert [event.value for event in log.events()] == ["first", "first", "second"]


@pytest.mark.parametrize("statement", ["UPDATE events SET value = '1'", "DELETE FROM events"])
def test_the_log_is_append_only(log, statement):
    log.append(Event("label", "k", "x"))
    with (
        closing(sqlite3.connect(database_path(log.workspace))) as db,
        pytest.raises(sqlite3.Error, match="append-only"),
    ):
        db.execute(statement)


def test_a_newer_or_damaged_log_is_refused_and_left_alone(log):
    log.append(Event("label", "k", "x"))
    with closing(sqlite3.connect(database_path(log.workspace))) as db:
        db.execute(f"PRAGMA user_version = {VERSION + 1}")
    for content, message in [
        (database_path(log.workspace).read_bytes(), "newer RelSim"),
        (b"not a log" * 99, "could not"),
    ]:
        database_path(log.workspace).write_bytes(content)
        for use in (log.events, lambda: log.append(Event("label", "k", "y"))):
            with pytest.raises(RelSimError, match=message):
                use()
        assert database_path(log.workspace).read_bytes() == content


def test_a_restored_backup_is_read_afresh(log, tmp_path):
    log.append(Event("label", "k", "kept"))
    shutil.copy(database_path(log.workspace), tmp_path / "backup")
    log.append(Event("label", "k", "lost"))
    assert len(log.events()) == 2
    shutil.copy(tmp_path / "backup", database_path(log.workspace))
    log.append(Event("label", "k", "new"))
    assert [event.value for event in log.events()] == ["kept", "new"]


def test_processes_writing_at_once_lose_nothing(log):
    script = (
        "import sys; from relsim_core.workspace.events import Event, Log, Workspace\n"
        "for i in range(40): Log(Workspace.default(), 'd').append(Event('label', str(i), 'x', sys.argv[1]))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    written = sorted((event.annotator, int(event.key)) for event in log.events())
    assert written == [(name, i) for name in "abc" for i in range(40)]
