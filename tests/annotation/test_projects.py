import json
from dataclasses import replace

import pytest

from relsim_core.annotation.actions import commit
from relsim_core.annotation.export import annotated
from relsim_core.annotation.label_set import label_set, parse_relations
from relsim_core.annotation.labels import corrected, settle, undo
from relsim_core.annotation.projects import add_sentences, load_project, project_of, start_project
from relsim_core.annotation.remarks import set_note
from relsim_core.data.dataset import Dataset
from relsim_core.data.writing import FORMATS, export
from relsim_core.errors import RelSimError
from relsim_core.workspace.library import imported_names, remove_dataset
from relsim_core.workspace.loading import load_dataset
from tests.annotation.tasks import make_task, set_label

RELATIONS = parse_relations("Cause: X causes Y\nOther", directed=True)
SENTENCES = ["🔥 The cafe\u0301 fire left thick smoke.", "Rain brings floods.", "Nothing here."]


def start(name="mine"):
    return start_project(name, RELATIONS, "\r\n\r\n".join(SENTENCES))


def act(project, token, kind, **fields):
    return commit([{"token": token, "scope": project.scope, "annotator": "me", "kind": kind, "key": "", **fields}])


def test_marked_sentences_become_a_dataset_and_undo_takes_them_back():
    project = start()
    act(project, "a", "mark", text=SENTENCES[0], words=[[5, 6], [2, 3]], label="Cause(e2,e1)")
    act(project, "b", "mark", text=SENTENCES[1], words=[[0, 0], [2, 2]])
    (task,) = load_dataset("mine").tasks
    assert [(e.modifier, e.head, e.label) for e in task.examples] == [
        ("thick smoke", "cafe\u0301 fire", "Cause(e2,e1)"),
        ("Rain", "floods", None),
    ]
    assert (project_of(task).unmarked, label_set(task)) == ((2,), RELATIONS)
    assert annotated(load_dataset("mine")).notices == ["Left out, with no arguments marked: 1 sentence."]
    act(project, "c", "undo", key="a")
    act(project, "d", "mark", text=SENTENCES[0], words=[[5, 6], [2, 3]])
    assert [e.label for e in load_dataset("mine").examples] == [None, None]


def test_a_skipped_sentence_goes_to_the_back():
    project = start()
    act(project, "a", "pass", text=SENTENCES[0])
    assert load_project(project.scope).unmarked == (1, 2, 0)


def test_a_second_import_adds_no_duplicates_and_tags_count_as_marks():
    project = add_sentences(start(), f"{SENTENCES[1]}\n<e1>Tea</e1> in a <e2>pot</e2>.")
    assert project.sentences == (*SENTENCES, "Tea in a pot.")
    assert [e.id for e in project.task.unlabelled] == ["4"]


def test_projects_on_the_same_sentences_are_separate():
    first, second = start("one"), start("two")
    act(first, "a", "mark", text=SENTENCES[1], words=[[0, 0], [2, 2]], label="Other")
    act(second, "b", "mark", text=SENTENCES[1], words=[[0, 0], [2, 2]])
    assert corrected(load_dataset("two").tasks[0]).train == ()
    remove_dataset("one")
    assert start("one").task.examples == load_dataset("one").examples == ()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("sample", "A b.", "already"),
        (" ", "A b.", "name"),
        ("x", " \n", "some sentences"),
        ("x", "Fine.\n<e1>A</e1> b.", "Line 2"),
        ("x", "a " * 3000, "Line 1"),
    ],
)
def test_a_refused_project_leaves_nothing_behind(name, text, message):
    with pytest.raises(RelSimError, match=message):
        start_project(name, RELATIONS, text)
    assert imported_names() == []


def test_an_action_from_another_workspace_is_not_confirmed():
    assert act(replace(start(), scope="elsewhere"), "a", "skip") == []


def test_export_tells_who_said_what():
    task = make_task()
    example = task.train[0]
    undo(task, set_label(task, example, "A", "ann"))
    set_label(task, example, "B", "ann")
    set_label(task, example, "C", "bob")
    settle(task, example, "C", "cy")
    set_note(task, example, "hard")
    dataset = Dataset("toy", (task,))
    assert annotated(dataset).dataset.examples[0] == replace(example, label="C", notes=(("note", "hard"),))
    notes = dict(annotated(dataset, annotators=True, history=True).dataset.examples[0].notes)
    history = [(step["annotator"], step["label"], step["undone"]) for step in json.loads(notes.pop("history"))]
    assert history == [("ann", "A", True), ("ann", "B", False), ("bob", "C", False), ("cy", "C", False)]
    assert notes == {
        "note": "hard",
        "annotator": "bob, cy",
        "original label": example.label,
        "label by ann": "B",
        "label by bob": "C",
    }


@pytest.mark.parametrize("format", FORMATS)
def test_every_export_reads_back_with_its_labels(format, tmp_path):
    task = make_task(test=0)
    set_label(task, task.train[0], "Other")
    set_label(task, task.unlabelled[0], "Other")
    written = export(annotated(Dataset("toy", (task,)), annotators=True, history=True).dataset, format)
    (path := tmp_path / f"out{written.suffix}").write_bytes(written.content)
    read = [(e.id, e.modifier, e.label) for e in load_dataset(path).examples]
    assert read == [(e.id, e.modifier, e.label) for e in corrected(task).examples]


def test_the_command_exports_a_renamed_file_and_never_overwrites_it(relsim, tmp_path):
    source, out = tmp_path / "first.csv", tmp_path / "out.jsonl"
    source.write_bytes(content := export(Dataset("toy", (make_task(),)), "csv").content)
    (task,) = load_dataset(source).tasks
    set_label(task, task.train[0], "Other", "ann")
    source = source.rename(tmp_path / "second.csv")
    relsim("export", source, out, "--annotators")
    record = json.loads(out.read_text().splitlines()[0])
    assert (record["relation"], record["annotator"]) == ("Other", "ann")
    assert "overwritten" in relsim("export", source, source, check=False).stderr
    assert source.read_bytes() == content
