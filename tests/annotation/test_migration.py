"""A workspace that release 0.2.0 wrote, with what it exported in `expected/`."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from relsim_core.workspace import library
from relsim_core.workspace.events import Log
from relsim_core.workspace.importing import import_dataset
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.loading import load_dataset
from tests.annotation.tasks import column, exported, read_rows, run, write_rows

OLD = Path(__file__).parent / "workspace-v1"
OPEN = "from relsim_core.workspace import loading, library\n{}\nprint(len(loading.load_dataset('mine').examples))"


@pytest.fixture(autouse=True)
def old(workspace, here):
    shutil.copytree(OLD / "data", workspace.root)
    shutil.copy(OLD / "never-imported.csv", here)


def assert_exports_as_before(data):
    expected = read_rows(OLD / "expected" / f"{data.removesuffix('.csv')}.csv")
    found = exported(data, "--annotators", "--history")
    # A file's own table comes back now, without the columns that 0.2.0 made up for it.
    names = expected[0].keys() - ({"id", "modifier", "head"} if data.endswith(".csv") else set())
    assert [{name: row[name] for name in names} for row in found] == [{n: row[n] for n in names} for row in expected]


def old_files(workspace):
    return {path: workspace.path(path).read_bytes() for path in ("annotations.sqlite", "datasets/mine.json")}


def add_old_events(workspace, *events):
    with closing(sqlite3.connect(workspace.path("annotations.sqlite"))) as database, database:
        for number, (like, kind, annotator, value) in enumerate(events):
            database.execute(
                "INSERT INTO events SELECT NULL, ?, time, scope, ?, key, ?, ? FROM events WHERE id = ?",
                (f"added-{number}", kind, annotator, json.dumps(value), like),
            )


def test_everything_exports_as_before_and_the_old_files_stay(workspace):
    before = old_files(workspace)
    for data in ("mine", "from-sentences", "sample", "never-imported.csv") * 2:
        assert_exports_as_before(data)
    assert old_files(workspace) == before
    assert library.imported_names(workspace) == ["from-sentences", "mine", "never-imported"]
    assert [e.value for e in Log(workspace).events() if e.kind == "strike"] == [["hypernyms", "guy", "gender"]]


def test_saved_settings_give_their_score():
    printed = run("evaluate", "sample", "--settings", "even", "--source", "model", "--json")
    assert json.loads(printed[printed.index("{") :])["score"] == pytest.approx(63.49, abs=0.01)


def test_a_project_trains_on_its_labels_without_being_asked():
    (task,) = load_dataset("from-sentences").tasks
    assert (len(task.train), len(task.unlabelled)) == (12, 6)


def test_old_labels_go_to_their_file_by_import_too_and_to_no_edited_copy(workspace):
    import_dataset("never-imported.csv", "kept")
    expected = read_rows(OLD / "expected/never-imported.csv")
    assert column(exported("kept")) == column(expected)
    rows = exported("mine")
    rows[2]["label"] = "Changed"
    assert column(exported(write_rows("mine.csv", rows))) == column(rows)


def test_a_removed_project_is_in_the_trash_and_a_damaged_dataset_stops_nothing(workspace, caplog):
    workspace.path("datasets/from-sentences.json").unlink()
    workspace.path("datasets/broken.json").write_text("{")
    (entry,) = library.trash(workspace)
    assert "broken.json is damaged" in caplog.text
    assert_exports_as_before(library.restore_dataset(workspace, entry.id))


def test_a_label_that_had_replaced_a_settlement_still_stands(workspace):
    add_old_events(workspace, (26, "label", "first", "Other"))
    assert list(judgements(workspace, load_dataset("mine")).settled.values()) == ["Other"]


def test_a_kill_midway_and_two_processes_at_once_do_no_harm(workspace):
    die_after_one = "import os; add = library.add; library.add = lambda *given: (add(*given), os._exit(9))"
    assert subprocess.run([sys.executable, "-c", OPEN.format(die_after_one)]).returncode == 9
    assert not workspace.path("workspace.sqlite").exists()
    both = [subprocess.Popen([sys.executable, "-c", OPEN.format("")], stdout=subprocess.PIPE) for _ in range(2)]
    assert [int(process.communicate()[0]) for process in both] == [len(read_rows(OLD / "expected/mine.csv"))] * 2
    assert library.imported_names(workspace) == ["from-sentences", "mine"]
    assert_exports_as_before("mine")
