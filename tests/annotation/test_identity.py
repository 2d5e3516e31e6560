"""Labels stay with their dataset and their example through what users do to their files."""

import json
from pathlib import Path

import pytest

from relsim_core.annotation.actions import commit
from relsim_core.annotation.decisions import rename_labels, settle, undo
from relsim_core.annotation.tags import set_note
from relsim_core.data.markup import tagged
from relsim_core.data.parts import stratified_split
from relsim_core.data.writing import FORMATS
from relsim_core.errors import RelSimError
from relsim_core.workspace import library
from relsim_core.workspace.corrections import changes, corrected
from relsim_core.workspace.importing import import_dataset, keep_as, update_dataset
from relsim_core.workspace.loading import dataset_stamp, load_corrected, load_dataset
from tests.annotation.tasks import column, exported, read_rows, run, set_label, toy_rows, write_rows

pytestmark = pytest.mark.usefixtures("here")
MINE = ["Cause(e1,e2)", "Cause(e2,e1)", "Part(e1,e2)", "Other"]


def label_the_blanks(workspace, data):
    dataset = load_dataset(data)
    for number, example in enumerate(dataset.tasks[0].unlabelled):
        set_label(workspace, dataset, example, MINE[number % 4])
    return dataset


def test_a_label_renamed_in_the_file_is_renamed_in_the_annotations(workspace):
    rows = toy_rows(40, 60)
    label_the_blanks(workspace, write_rows("mine.csv", rows))
    write_rows("mine.csv", [row | {"label": row["label"].replace("Cause", "Effect")} for row in rows])
    assert column(exported("mine.csv"))[40:] == [label.replace("Cause", "Effect") for label in MINE * 15]


def test_fixed_labels_saved_under_a_new_name_update_the_dataset(workspace):
    rows = toy_rows(40, 60)
    label_the_blanks(workspace, write_rows("mine.csv", rows))
    for row in rows[:3]:
        row["label"] = "Other"
    assert "Labels stay with their dataset (mine)" in run("export", write_rows("v2.csv", rows), "out.csv")
    assert "0 added, 3 changed, 0 removed" in run("import", "v2.csv", "--name", "mine", "--update")
    for data in ("mine", "mine.csv"):
        assert column(exported(data)) == column(rows[:40]) + MINE * 15


def test_a_first_label_typed_into_the_file_loses_none(workspace):
    rows = toy_rows(0, 60)
    label_the_blanks(workspace, write_rows("mine.csv", rows))
    rows[0]["label"] = "Typed"
    write_rows("mine.csv", rows)
    out = exported("mine.csv", "--history")
    assert column(out) == ["Typed", *(MINE * 15)[1:]]
    assert column(out, "label source")[:2] == ["source", "annotator"]
    assert [(step["action"], step["label"]) for step in json.loads(out[0]["history"])] == [
        ("label", MINE[0]),
        ("update", "Typed"),
    ]


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize(("typo", "fixed"), [("The", "Then the"), ("caused", "causes"), ("thing8", "things8")])
def test_a_typo_is_fixed_while_rows_move(workspace, ids, typo, fixed):
    rows = toy_rows(8, 4, ids)
    label_the_blanks(workspace, write_rows("mine.csv", rows))
    rows[8]["sentence"] = rows[8]["sentence"].replace(typo, fixed)
    write_rows("mine.csv", [*toy_rows(0, 1, ids, start=50), *rows[2:]])
    out = exported("mine.csv")
    assert column(out) == ["", *column(rows[2:8]), *MINE]
    assert fixed in out[7]["sentence"]


@pytest.mark.parametrize(
    "other",
    [
        "A <e1>wheel</e1> fell off my <e2>cart</e2> yesterday.",
        "The <e2>thing8</e2> caused the <e1>item8</e1>.",
        "<e1>The</e1> thing8 caused the <e2>item8</e2>.",
    ],
)
@pytest.mark.parametrize("ids", [False, True])
def test_another_example_in_a_rows_place_does_not_get_its_label(workspace, ids, other):
    rows = toy_rows(8, 4, ids)
    label_the_blanks(workspace, write_rows("mine.csv", rows))
    write_rows("mine.csv", [*rows[:8], rows[8] | {"sentence": other}, *rows[9:]])
    assert column(exported("mine.csv"))[8:] == ["", *MINE[1:]]
    assert [(row["sentence"], row["label"]) for row in exported("mine.csv", "--removed")] == [
        (rows[8]["sentence"], MINE[0])
    ]
    write_rows("mine.csv", rows)
    assert column(exported("mine.csv"))[8:] == MINE


def test_ids_that_were_counted_afresh_do_not_move_labels(workspace):
    rows = toy_rows(8, 4, ids=True)
    label_the_blanks(workspace, write_rows("mine.csv", rows))
    shifted = [*rows[1:11], *toy_rows(0, 2, True, start=40)]
    write_rows("mine.csv", [row | {"id": str(number)} for number, row in enumerate(shifted)])
    assert column(exported("mine.csv"))[7:] == [*MINE[:3], "", ""]


def test_the_newer_edit_wins_after_a_trip_through_a_spreadsheet(workspace):
    import_dataset(write_rows("mine.csv", toy_rows()))
    dataset = label_the_blanks(workspace, "mine")
    (task,) = dataset.tasks
    set_label(workspace, dataset, task.train[0], "Other")
    rows = exported("mine")
    rows[0]["label"], rows[8]["label"] = task.train[0].label, "Other"
    set_label(workspace, dataset, task.unlabelled[1], "Later")
    write_rows("edited.csv", rows)
    plan = json.loads(run("import", "edited.csv", "--name", "mine", "--update", "--dry-run", "--json"))
    assert [(row["label"], row["yours"], row["kept"]) for row in plan["details"]["disagreements"]] == [
        (task.train[0].label, "Other", "the file's"),
        ("Other", MINE[0], "the file's"),
        (MINE[1], "Later", "yours"),
    ]
    assert load_dataset("mine").examples == dataset.examples

    import_dataset("edited.csv", "fresh")
    assert column(exported("fresh")) == column(rows)
    for _ in range(2):
        update_dataset("edited.csv", "mine")
        assert column(exported("mine")) == [*column(rows[:9]), "Later", *MINE[2:]]


def test_a_rename_holds_through_updates_from_the_old_file_and_from_an_export(workspace):
    dataset = import_dataset(write_rows("mine.csv", toy_rows(8, 0)))
    rename_labels(workspace, dataset, ["Cause"], "Effect")
    rename_labels(workspace, dataset, ["Part"], "Cause")
    expected = ["Effect(e1,e2)", "Effect(e2,e1)", "Cause(e1,e2)", "Other"] * 2
    for file in ("mine.csv", "out.csv"):
        assert column(exported("mine")) == expected
        update_dataset(file, "mine")
    assert column(exported("mine")) == expected


def test_two_tasks_in_one_file_keep_their_labels_apart(workspace):
    shared = [row | {"label": "false"} for row in toy_rows(20, 0)] + toy_rows(0, 30, start=20)
    rows = [row | {"task": task} for task in ("causes", "parts") for row in shared]
    dataset = load_dataset(write_rows("both.csv", rows))
    for example in dataset.task("causes").unlabelled:
        set_label(workspace, dataset, example, "true")
    for order in (rows, rows[::-1]):
        out = exported(write_rows("both.csv", order))
        assert [row["task"] for row in out if row["label"] == "true"] == ["causes"] * 30


def test_labelling_a_copy_of_the_test_sentences_leaves_the_sample_alone(workspace):
    sample = load_dataset("sample")
    label_the_blanks(workspace, write_rows("copy.csv", [{"sentence": tagged(e)} for e in sample.tasks[0].test]))
    assert corrected(workspace, sample) is sample
    assert changes(workspace, load_dataset("copy.csv")).added == len(sample.tasks[0].test)


def test_a_removed_dataset_neither_haunts_its_name_nor_loses_its_labels(workspace):
    import_dataset(write_rows("mine.csv", toy_rows()))
    old = label_the_blanks(workspace, "mine")
    exported("mine")
    library.remove_dataset(workspace, "mine")
    new = import_dataset("out.csv", "mine", test=write_rows("test.csv", toy_rows(4, 0, start=50)))
    stale = {"token": "t", "dataset": old.id, "annotator": "me", "kind": "label", "key": "1/1", "label": "X"}
    assert commit(workspace, [stale]) == []
    set_label(workspace, new, new.examples[0], "Other")
    assert (load_dataset("mine"), len(new.tasks[0].test), changes(workspace, new).total) == (new, 4, 1)
    assert library.restore_dataset(workspace, old.id) == "mine-2"
    assert column(exported("mine-2"))[8:] == MINE


def test_a_file_is_kept_at_its_first_label_and_starts_afresh_once_removed(workspace):
    write_rows("mine.csv", toy_rows())
    stamps = [dataset_stamp("mine.csv", workspace)]
    assert load_dataset("mine.csv").examples and not workspace.root.exists()
    first = label_the_blanks(workspace, "mine.csv")
    stamps.append(dataset_stamp("mine.csv", workspace))
    assert library.imported_names(workspace) == ["mine"]
    assert column(exported(Path("mine.csv").resolve()))[8:] == MINE
    library.remove_dataset(workspace, "mine")
    stamps.append(dataset_stamp("mine.csv", workspace))
    assert (column(exported("mine.csv"))[8:], len(set(stamps))) == ([""] * 4, 3)
    with pytest.raises(RelSimError, match="restore"):
        settle(workspace, first, first.examples[0], "Other")
    library.restore_dataset(workspace, first.id)
    assert column(exported("mine.csv"))[8:] == MINE
    library.remove_dataset(workspace, "mine")
    library.delete_dataset(workspace, first.id)
    assert library.trash(workspace) == [] and b"thing3" not in workspace.path("workspace.sqlite").read_bytes()


def test_a_reading_from_before_an_edit_cannot_label_another_row(workspace):
    stale = load_dataset(write_rows("mine.csv", toy_rows()))
    label_the_blanks(workspace, write_rows("mine.csv", toy_rows()[1:]))
    with pytest.raises(RelSimError, match="has changed"):
        settle(workspace, stale, stale.examples[0], "Other")


def test_an_edit_between_reading_a_file_and_its_first_label_is_not_missed(workspace):
    stale = load_dataset(write_rows("mine.csv", toy_rows()))
    write_rows("mine.csv", toy_rows()[1:])
    settle(workspace, stale, stale.examples[8], "Mine")
    assert column(exported("mine.csv"))[7:] == ["Mine", "", "", ""]


def test_a_bad_record_in_an_annotated_file_is_refused_and_loses_nothing(workspace):
    rows = toy_rows()
    label_the_blanks(workspace, write_rows("mine.csv", rows))
    write_rows("mine.csv", [*rows[:-1], {"sentence": "The <e1>broken one.", "label": ""}])
    for _ in range(2):
        with pytest.raises(RelSimError, match="bad record"):
            load_dataset("mine.csv")
        assert len(load_dataset("mine.csv", skip_bad=True).examples) == 11
    assert column(exported(write_rows("mine.csv", rows)))[8:] == MINE


def test_blank_test_and_dev_rows_stay_in_their_parts_once_labelled(workspace):
    write_rows("data/train.csv", toy_rows(8, 0))
    write_rows("data/dev.csv", toy_rows(1, 1, start=20))
    write_rows("data/test.csv", toy_rows(2, 3, start=30))
    label_the_blanks(workspace, "data")
    dataset, count = load_corrected("data")
    assert ([len(part) for part in dataset.tasks[0].parts.values()], count.added) == ([8, 2, 5, 0], 4)


def test_a_split_made_on_import_outlasts_updates(workspace):
    whole = load_dataset(write_rows("mine.csv", toy_rows(20, 0)))
    (before,) = keep_as(workspace, stratified_split(whole, 0.2), "split").tasks
    exported("split")
    for file in ("mine.csv", "out.csv"):
        assert update_dataset(file, "split").changed == []
    assert [e.uid for e in load_dataset("split").tasks[0].test] == [e.uid for e in before.test] != []


def test_a_test_file_brings_its_own_labels_and_takes_none_from_the_data(workspace):
    rows = [row | {"split": split} for row, split in zip(toy_rows(4, 4), ["train"] * 4 + ["test"] * 4, strict=True)]
    label_the_blanks(workspace, write_rows("train.csv", rows))
    test = load_dataset(write_rows("other.csv", toy_rows(0, 8, start=30)))
    set_label(workspace, test, test.examples[0], "Other")
    set_note(workspace, test, test.examples[0], "mine")
    dataset, count = load_corrected("train.csv", "other.csv")
    assert ([e.modifier for e in dataset.tasks[0].test], count.test) == (["thing30"], 1)
    out = exported("train.csv", "--test", "other.csv", "--part", "test")
    assert [(row["label"], row["note"]) for row in out if row["label"]] == [("Other", "mine")]


def test_a_correction_of_a_models_label_is_not_the_models(workspace, monkeypatch):
    monkeypatch.setattr("relsim_core.annotation.fallback.MOST_ACCURATE", "maxent")
    rows = exported(write_rows("mine.csv", toy_rows(12, 3)), "--predict")
    assert column(rows, "label source")[11:] == ["source", "model", "model", "model"]
    rows[13]["label"] = "By hand"
    dataset = import_dataset(write_rows("edited.csv", rows))
    set_label(workspace, dataset, dataset.examples[12], "Other")
    out = exported("edited")[12:]
    assert column(out, "label source") == ["annotator", "source", "model"]
    assert [(row["predicted by"], bool(row["confidence"])) for row in out] == [("", False)] * 2 + [("maxent", True)]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "txt"])
def test_an_export_of_files_without_ids_reads_back(workspace, suffix):
    write_rows("data/a.csv", toy_rows(4, 2))
    write_rows("data/b.csv", toy_rows(4, 2, start=20))
    label_the_blanks(workspace, "data")
    run("export", "data", f"out.{suffix}")
    again, expected = load_dataset(f"out.{suffix}"), load_corrected("data")[0]
    assert {(e.text, e.label) for e in again.examples} == {(e.text, e.label) for e in expected.examples}


def test_an_export_gives_back_the_table_and_tells_who_said_what(workspace):
    rows = [{"note": f"theirs {i}", **row, "annotator": "x"} for i, row in enumerate(toy_rows(2, 2)[::-1])]
    dataset = load_dataset(write_rows("mine.csv", rows))
    example = dataset.tasks[0].train[0]
    undo(workspace, dataset, set_label(workspace, dataset, example, "A", "ann"))
    set_label(workspace, dataset, example, "B", "ann")
    set_label(workspace, dataset, example, "C", "bob")
    settle(workspace, dataset, example, "C", "cy")
    set_note(workspace, dataset, example, "hard")
    out = exported("mine.csv", "--annotators", "--history")
    rows[2]["label"] = "C"
    assert [list(row.items())[:4] for row in out] == [list(row.items()) for row in rows]
    added = dict(list(out[2].items())[4:])
    history = [(step["annotator"], step["label"], step["undone"]) for step in json.loads(added.pop("history"))]
    assert history == [("ann", "A", True), ("ann", "B", False), ("bob", "C", False), ("cy", "C", False)]
    assert added == {
        "label source": "settlement",
        "relsim note": "hard",
        "relsim annotator": "bob, cy",
        "original label": example.label,
        "label by ann": "B",
        "label by bob": "C",
    }


@pytest.mark.parametrize("format", FORMATS)
def test_every_export_updates_its_own_dataset_without_loss(workspace, format):
    import_dataset(write_rows("mine.csv", toy_rows()))
    label_the_blanks(workspace, "mine")
    before = {(e.uid, e.label) for e in load_corrected("mine")[0].examples}
    out = f"out{FORMATS[format].suffix}"
    run("export", "mine", out, "--to", format, "--annotators", "--history")
    update = update_dataset(out, "mine")
    assert (update.removed, update.disagreements) == ([], [])
    assert before <= {(e.uid, e.label) for e in load_corrected("mine")[0].examples}


def write_brat(text, annotations):
    Path("brat").mkdir(exist_ok=True)
    Path("brat/a.txt").write_text(text)
    mentions = [f"{id}\tThing {text.index(word)} {text.index(word) + len(word)}\t{word}" for id, word in annotations]
    Path("brat/a.ann").write_text("\n".join([*mentions, "R1\tin Arg1:T1 Arg2:T2"]))


def labels_of(data):
    return {(e.modifier, e.head): e.label for e in load_corrected(data)[0].examples if e.label != "no_relation"}


def test_a_documents_pairs_keep_their_labels_when_text_and_mention_ids_change(workspace):
    write_brat("The tea is in the pot on the tabel.", [("T1", "tea"), ("T2", "pot"), ("T3", "tabel")])
    dataset = load_dataset("brat")
    settle(workspace, dataset, next(e for e in dataset.examples if (e.modifier, e.head) == ("pot", "tabel")), "on")
    text = "Now the tea is in the pot on the table by a jug."
    write_brat(text, [("T1", "tea"), ("T2", "pot"), ("T3", "jug"), ("T4", "table")])
    assert labels_of("brat") == {("tea", "pot"): "in", ("pot", "table"): "on"}
    write_brat(text, [("T1", "tea"), ("T2", "pot"), ("T3", "jug")])
    assert labels_of("brat") == {("tea", "pot"): "in"}
    assert [row["head"] for row in exported("brat", "--removed") if row["label"] == "on"] == ["table"]
    write_brat(text, [("T1", "tea"), ("T2", "pot"), ("T9", "table")])
    assert labels_of("brat") == {("tea", "pot"): "in", ("pot", "table"): "on"}


def test_a_table_of_pairs_relabels_documents_and_leaves_them_whole(workspace):
    write_brat("The tea is in the pot on the table. It is hot.", [("T1", "tea"), ("T2", "pot"), ("T3", "table")])
    before = import_dataset("brat", "docs")
    rows = [row | {"label": "on"} for row in exported("docs") if (row["modifier"], row["head"]) == ("pot", "table")]
    update = update_dataset(write_rows("some.csv", rows), "docs")
    assert (len(update.changed), update.added, update.removed) == (1, [], [])
    assert labels_of("docs") == {("tea", "pot"): "in", ("pot", "table"): "on"}
    assert load_dataset("docs").documents[0].text == before.documents[0].text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--name", "sample"], "already"),
        (["--name", "sample", "--update"], "as it was published"),
        (["--name", "absent", "--update"], "no file, folder or dataset"),
        (["--update"], "--name"),
    ],
)
def test_an_import_that_cannot_be_meant_is_refused(arguments, message):
    with pytest.raises(RelSimError, match=message):
        run("import", write_rows("mine.csv", toy_rows()), *arguments)


def predicted(training, rows, *options):
    run("predict", training, write_rows("new.csv", rows), "--out", "out.csv", "--system", "maxent", *options)
    return read_rows("out.csv")


def test_predictions_come_back_in_the_users_own_table():
    write_rows("train.csv", toy_rows(12, 0))
    splits = ["test", "train", "dev", "train"]
    rows = [
        {"confidence": f"high {i}", "sentence": row["sentence"], "split": split, "task": f"batch {i % 2}"}
        for i, (row, split) in enumerate(zip(toy_rows(0, 4, start=20), splits, strict=True))
    ]
    out = predicted("train.csv", rows)
    assert [list(row.items())[:4] for row in out] == [list(row.items()) for row in rows]
    assert (column(out), set(column(out, "label source"))) == (MINE, {"model"})
    assert all(0 < float(row["relsim confidence"]) <= 100 for row in out)

    out = predicted("train.csv", [row | {"label": "Theirs"} for row in rows])
    assert (column(out), column(out, "predicted")) == (["Theirs"] * 4, MINE)


def test_each_task_has_its_own_model():
    def asking(task, rows):
        return [row | {"task": task, "label": f"{task} {row['label'].startswith(task)}"} for row in rows]

    write_rows("train.csv", asking("Cause", toy_rows(12, 0)) + asking("Part", toy_rows(12, 0)))
    sentences = [{"sentence": row["sentence"]} for row in toy_rows(0, 3, start=20)]
    out = predicted("train.csv", [s | {"task": t} for s, t in zip(sentences, ["Part", "cause", "Tool"], strict=True)])
    assert column(out) == ["Part False", "Cause True", ""]
    out = predicted("train.csv", sentences)
    assert column(out, "Cause predicted") == ["Cause True", "Cause True", "Cause False"]
    assert column(out, "Part predicted") == ["Part False", "Part False", "Part True"]
