import gzip
import io
import json
import tarfile
import zipfile
from collections import Counter
from dataclasses import replace

import pytest

from relsim_core.caching import digest
from relsim_core.data import limits
from relsim_core.data.checks import findings, label_counts
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.parts import stratified_split
from relsim_core.errors import RelSimError
from relsim_core.workspace import library
from relsim_core.workspace.loading import available_datasets, dataset_stamp, load_dataset
from relsim_core.workspace.snapshots import decode
from relsim_core.workspace.store import Workspace
from tests.data.uploads import read_uploads


def table(*rows):
    return "\n".join(["modifier,head,label", *rows]).encode()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(files):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_file_names_give_the_parts(read, pack, caplog):
    files = {
        "d/my_train.csv.gz": gzip.compress(table("a,b,x")),
        "d/dev.csv": table("c,d,y"),
        "d/test/contest.csv": table("e,f,x"),
        "d/rel2id.json": b'{"x": 0, "y": 1}',
        "d/._test.csv": b"\0\5",
    }
    (task,) = read(pack(files)).tasks
    assert [[e.modifier for e in part] for part in task.parts.values()] == [["a"], ["c"], ["e"], []]
    assert "rel2id.json" in caplog.text


def test_a_lone_file_is_training_data_whatever_its_name(read):
    assert len(read(table("a,b,x"), name="test.csv").tasks[0].train) == 1


def test_a_test_file_may_count_from_one_and_hold_new_labels(caplog):
    (task,) = read_uploads([("a.csv", table("a,b,x", "c,d,y"))], [("b.csv", table("e,f,z", "g,h,"))]).tasks
    assert [(e.id, e.label) for e in task.examples] == [("1", "x"), ("2", "y"), ("1", "z"), ("2", None)]
    assert "No training example is labelled z" in caplog.text


def test_a_test_file_must_fit_the_tasks(tmp_path):
    (tmp_path / "t.csv").write_bytes(table("a,b,true"))
    with pytest.raises(RelSimError, match="none of the tasks"):
        load_dataset("sample", tmp_path / "t.csv")


def test_limits(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", limits.MEGABYTE)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2 * limits.MEGABYTE)
    monkeypatch.setattr(limits, "MAX_RECORDS", 2)
    filler = {f"{i}.csv": b" " * limits.MEGABYTE for i in range(3)}
    nested = table("a,b,x")
    for _ in range(4):
        nested = zipped({"inner.zip": nested})
    for content, message in [
        (b" " * (limits.MEGABYTE + 1), "1 MB a file"),
        (zipped(filler), "limit of 2 MB"),
        (tarred(filler), "limit of 2 MB"),
        (zipped({name: gzip.compress(content) for name, content in filler.items()}), "limit of 2 MB"),
        (nested, "nested"),
        (table(*["a,b,x"] * 3), "2 records"),
    ]:
        with pytest.raises(RelSimError, match=message):
            read(content)


def test_an_archive_writes_nothing(read, tmp_path):
    assert len(read(tarred({str(tmp_path / "escaped.csv"): table("a,b,x")})).examples) == 1
    assert not (tmp_path / "escaped.csv").exists()


def test_names(tmp_path):
    assert available_datasets(Workspace.default()) == ["sample", "sample-multiway", "sample-documents"]
    assert len(load_dataset("sample").tasks) == 7
    assert "model-labelled" in load_dataset("sample-multiway").credit
    with pytest.raises(RelSimError, match="relsim fetch semeval2007"):
        load_dataset("semeval2007")
    with pytest.raises(RelSimError, match="no file, folder or dataset"):
        load_dataset(tmp_path / "absent.csv")


def test_the_library_keeps_a_dataset_whole():
    workspace, sample = Workspace.default(), load_dataset("sample")
    kept = library.save_dataset(replace(sample, name="Café: 50% *new*"), workspace)
    assert kept.name in available_datasets(workspace)
    loaded = load_dataset(kept.name)
    assert (loaded.tasks, loaded.documents, loaded.credit) == (sample.tasks, sample.documents, sample.credit)
    assert loaded.id == kept.id != sample.id
    stamp = dataset_stamp(kept.name, workspace)
    assert stamp == dataset_stamp(kept.name, workspace)
    library.rename_dataset(workspace, kept.name, "other")
    assert (load_dataset("other").id, dataset_stamp(kept.name, workspace)) == (kept.id, "missing")


@pytest.mark.parametrize("name", ["Mine", "sample", "semeval2010", "../up", "", "x" * 300])
def test_the_library_refuses_taken_and_unsafe_names(name):
    workspace = Workspace.default()
    library.save_dataset(Dataset("mine", ()), workspace)
    with pytest.raises(RelSimError):
        library.save_dataset(Dataset(name, ()), workspace)
    library.save_dataset(Dataset(library.free_name(workspace, name), ()), workspace)
    assert len(library.imported_names(workspace)) == 2


def test_the_stored_format_is_read_as_it_was_written():
    """Records are arrays, so a field may only ever be added at the end, with a default."""
    mentions = [["a", [[0, 3]], "Food", [], ""], ["b", [[4, 7]], "", [], ""]]
    relations = [["a>b", "a", "b", "in", "", [], "model", [["ann", "in"]], None, ""]]
    fields = {"id": "d", "text": "oil jar", "mentions": mentions, "relations": relations, "part": "dev"}
    fields |= {"has_sentence": False, "notes": [["k", "v"]], "name": "007", "single_pair": True}
    columns = {field: {"values": [value], "positions": [0]} for field, value in fields.items()}
    content = json.dumps({"documents": columns, "schema": [[], [["in", "", [], True]], "skip", "none", []]})
    (task,) = decode(content.encode(), "old").dataset("old", "id").tasks
    (found,) = task.dev
    assert (found.uid, found.id, found.modifier, found.head, found.types) == (
        "d/a>b",
        "007",
        "oil",
        "jar",
        ("Food", ""),
    )
    assert (found.label, found.given_by, found.has_sentence, task.symmetric) == ("in", "model", False, {"in"})
    assert found.notes == (("k", "v"), ("label by ann", "in"))
    with pytest.raises(RelSimError, match="damaged"):
        decode(b"{", "old")


def test_the_samples_keep_the_ids_that_users_labels_go_by():
    digests = [digest([(e.uid, e.text) for e in load_dataset(name).examples])[:8] for name in library.SAMPLE_NAMES]
    assert digests == ["3b60e6cf", "a3d8200c", "2e405eec"]


def test_findings():
    train = table("a,b,x", "a,b,x", "c,d,x", "c,d,y", "e,f,y")
    dataset = read_uploads([("a.csv", train)], [("b.csv", table("e,f,y", "g,h,x."))])
    assert {f.kind: [(part, e.id) for part, e in f.cases] for f in findings(dataset)} == {
        "duplicates": [("train", "1"), ("train", "2")],
        "conflicting labels": [("train", "3"), ("train", "4")],
        "train-test overlap": [("train", "5"), ("test", "1")],
        "test-only labels": [("test", "2")],
        "similar labels": [],
    }
    assert [row[1:] for row in label_counts(dataset)] == [("x", 3, 0), ("y", 2, 1), ("x.", 0, 1)]
    assert [f.kind for f in findings(read_uploads([("a.csv", table("a,b,x"))]))] == ["single class"]


def test_labels_in_another_letter_case_are_the_same_label(caplog):
    train = table("a,b,true", "c,d,True", "e,f,true", "g,h,false")
    (task,) = read_uploads([("a.csv", train)], [("b.csv", table("i,j,TRUE", "k,l,FALSE"))]).tasks
    assert [e.label for e in task.examples] == ["true", "true", "true", "false", "true", "false"]
    written = [dict(e.notes).get("label as written") for e in task.examples]
    assert written == [None, "True", None, None, "TRUE", "FALSE"]
    assert "'TRUE' as 'true'" in caplog.text


def test_a_data_file_is_not_taken_for_a_licence():
    files = [("licenses.csv", table("a,b,x")), ("patents.csv", table("c,d,y")), ("LICENSE.txt", b"Free, to all, ever")]
    assert [e.label for e in read_uploads(files).examples] == ["x", "y"]


def test_the_split_is_stratified_seeded_and_leaks_nothing():
    labels = ["x"] * 60 + ["y"] * 20 + ["rare"]
    items = [Example.from_pair(f"n{i // 2}", "thing", label, str(i)) for i, label in enumerate(labels)]

    def split(examples, seed):
        return stratified_split(Dataset("d", (Task("d", tuple(examples)),)), 0.2, seed).tasks[0]

    task = split(items, 1)
    assert Counter(e.label for e in task.test) == {"x": 12, "y": 4}
    assert set(task.examples) == set(items)
    assert not {e.text for e in task.train} & {e.text for e in task.test}
    assert set(split(items[::-1], 1).test) == set(task.test) != set(split(items, 2).test)
