"""An output of a user's table has their rows, order, headers and cells."""

import csv
import io

import pytest

from relsim_core.data.deriving import relabelled
from relsim_core.data.documents import Change
from relsim_core.data.parts import stratified_split
from relsim_core.data.writing import export
from tests.data.uploads import read_uploads

TABLE = [
    ["Confidence", "Text", "split", "", "Class", "x", "x"],
    ["high", "<e1>a</e1> <e2>b</e2>", "1st", "", "", "007", "p "],
    ["low", "<E1> c </E1> <e2>d</e2>", "2nd", "free", "In", "", "q"],
    ["", "<e1>e</e1> <e2>f</e2>", "", "", "in", "'=1+1", ""],
    ["", "<e1>g</e1> <e2>h</e2>", "", "", "in", "", ""],
]


def saved(rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue().encode()


def given_back(dataset, columns=None):
    return list(csv.reader(io.StringIO(export(dataset, "csv", columns).content.decode("utf-8-sig"), newline="")))


def uid(dataset, modifier):
    return next(e.uid for e in dataset.examples if e.modifier == modifier)


def test_an_unchanged_table_comes_back_as_it_was(read):
    assert given_back(read(saved(TABLE))) == TABLE


def test_only_changed_labels_are_rewritten_and_added_columns_collide_with_none(read):
    dataset = read(saved(TABLE))
    changes = {uid(dataset, "a"): Change("on", "model"), uid(dataset, "g"): Change("by")}
    header, *rows = given_back(relabelled(dataset, changes), {uid(dataset, "a"): {"confidence": "71.0"}})
    assert header == [*TABLE[0], "label source", "model label", "relsim confidence"]
    assert [row[:4] + row[5:7] for row in rows] == [row[:4] + row[5:] for row in TABLE[1:]]
    assert [[row[4], *row[7:]] for row in rows] == [
        ["on", "model", "on", "71.0"],
        ["In", "source", "", ""],
        ["in", "source", "", ""],
        ["by", "annotator", "", ""],
    ]


@pytest.mark.parametrize("format", ["csv", "xlsx", "opennre"])
def test_a_second_export_renews_its_own_columns(read, format):
    def predicted(dataset, confidence):
        changed = relabelled(dataset, {uid(dataset, "a"): Change("on", "model")})
        return read(export(changed, format, {uid(dataset, "a"): {"confidence": confidence}}).content)

    example = next(e for e in predicted(predicted(read(saved(TABLE)), "71.0"), "93.0").examples if e.modifier == "a")
    confidences = {name: value for name, value in example.notes if "confidence" in name.lower()}
    assert (example.given_by, confidences) == ("model", {"Confidence": "high", "relsim confidence": "93.0"})


def test_a_models_label_edited_in_a_spreadsheet_is_not_the_models(read):
    dataset = read(saved(TABLE))
    rows = given_back(relabelled(dataset, {uid(dataset, "a"): Change("on", "model")}))
    rows[1][4] = "under"
    assert given_back(read(saved(rows)))[1][4:] == ["under", "007", "p ", "source", ""]


def test_a_table_gets_the_columns_it_needs_to_read_back(read):
    dataset = read("".join(f"<e1>a{i}</e1> <e2>b</e2>\n" for i in range(4)))
    split = stratified_split(relabelled(dataset, {e.uid: Change("x") for e in dataset.examples}), 0.25)
    assert given_back(split)[0] == ["sentence", "label", "split", "label source"]
    assert [(e.text, e.part) for e in read(saved(given_back(split))).examples] == [
        (e.text, e.part) for e in split.examples
    ]


def test_a_split_beside_the_users_own_split_column_reads_back(read):
    split = stratified_split(read(saved(TABLE)), 0.34)
    assert given_back(split)[0][-1] == "relsim split"
    assert [e.text for e in read(saved(given_back(split))).tasks[0].test] == [e.text for e in split.tasks[0].test] != []


FOLDER = [
    ("train.csv", b"modifier,head,label\na,b,x\nc,d,y\n"),
    ("pool.csv", b"e1,e2\ne,f\n"),
    ("dev.csv", b"modifier,head,label\ng,h,x\n"),
    ("held-out.csv", b"head,modifier,relation,page\nj,i,,4\nl,k,y,5\n"),
]


@pytest.mark.parametrize(("format", "as_given"), [("csv", True), ("csv", False), ("opennre", True), ("tacred", True)])
def test_a_folder_without_ids_keeps_its_parts_once_labelled(read, format, as_given, caplog):
    dataset = read_uploads(FOLDER)
    assert "Parts: train: pool.csv, train.csv; dev: dev.csv; test: held-out.csv." in caplog.text
    labelled = relabelled(dataset, {e.uid: Change("z") for e in dataset.tasks[0].unlabelled})
    (task,) = read(export(labelled, format, as_given=as_given).content).tasks
    assert [sorted(e.modifier + e.head + e.label for e in part) for part in task.parts.values()] == [
        ["abx", "cdy", "efz"],
        ["ghx"],
        ["ijz", "kly"],
        [],
    ]
    assert len({e.id for e in task.examples}) == 6


def test_a_blank_test_row_stays_in_the_test_part(read):
    (task,) = read(export(read_uploads(FOLDER), "opennre").content).tasks
    assert {e.modifier: e.part for e in task.unlabelled} == {"e": "train", "i": "test"}
