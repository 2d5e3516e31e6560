import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from relsim_core.errors import RelSimError
from relsim_core.workspace import log
from relsim_core.workspace.log import Event


def test_reading_creates_nothing_and_each_write_changes_the_revision():
    revisions = [log.revision()]
    assert not log.log_path().exists()
    for _ in range(3):
        log.append(Event("s", "note", "k", "the same"))
        revisions.append(log.revision())
    assert len(set(revisions)) == 4


def test_an_event_sent_twice_is_stored_once():
    for value in ("first", "second"):
        log.append(Event("s", "label", "k", value, token="t"))
        log.append(Event("s", "label", "other", value))
    assert [event.value for event in log.events()] == ["first", "first", "second"]


@pytest.mark.parametrize("statement", ["UPDATE events SET value = '1'", "DELETE FROM events"])
def test_the_log_is_append_only(statement):
    log.append(Event("s", "label", "k", "x"))
    with closing(sqlite3.connect(log.log_path())) as db, pytest.raises(sqlite3.Error, match="append-only"):
        db.execute(statement)


def test_a_newer_or_damaged_log_is_refused_and_left_alone():
    log.append(Event("s", "label", "k", "x"))
    with closing(sqlite3.connect(log.log_path())) as db:
        db.execute(f"PRAGMA user_version = {log.SCHEMA_VERSION + 1}")
    for content, message in [(log.log_path().read_bytes(), "newer RelSim"), (b"not a log" * 99, "could not")]:
        log.log_path().write_bytes(content)
        for use in (log.events, lambda: log.append(Event("s", "label", "k", "y"))):
            with pytest.raises(RelSimError, match=message):
                use()
        assert log.log_path().read_bytes() == content


def test_a_restored_backup_is_read_afresh(tmp_path):
    log.append(Event("s", "label", "k", "kept"))
    shutil.copy(log.log_path(), tmp_path / "backup")
    log.append(Event("s", "label", "k", "lost"))
    assert len(log.events()) == 2
    shutil.copy(tmp_path / "backup", log.log_path())
    log.append(Event("s", "label", "k", "new"))
    assert [event.value for event in log.events()] == ["kept", "new"]


def test_processes_writing_at_once_lose_nothing():
    script = (
        "import sys; from relsim_core.workspace import log\n"
        "for i in range(40): log.append(log.Event('s', 'label', str(i), 'x', sys.argv[1]))"
    )
    writers = [subprocess.Popen([sys.executable, "-c", script, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    written = sorted((event.annotator, int(event.key)) for event in log.events())
    assert written == [(name, i) for name in "abc" for i in range(40)]
