import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from relsim_core import RelSimError, load_dataset
from relsim_core.data.prediction_files import read_predictions
from relsim_core.evaluation.matching import answers_in_order, dataset_labels, match_answers

DATA = "id,modifier,head,label,split\n" + "".join(
    f'{id},a{part}{id},b{id},"{label}",{part}\n'
    for part in ("train", "test")
    for id, label in (("1", "A(e1,e2)"), ("2", "B"), ("3", "Other"))
)
ANSWERS = ["A(e1,e2)", "Other", "Other"]


@pytest.fixture
def dataset(tmp_path):
    (tmp_path / "data.csv").write_text(DATA)
    return load_dataset(tmp_path / "data.csv")


def matched(dataset, content, name="mine.txt"):
    content = content.encode() if isinstance(content, str) else content
    return match_answers(read_predictions(name, content, dataset_labels(dataset)), dataset, name)


def saved(write):
    file = io.BytesIO()
    getattr(pd.DataFrame({"ID": [1, 2, 3], "Prediction": ANSWERS}), write)(file, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "1\tA(e1,e2)\n2\tOther\n3\tOther\n",
        "3\tother\r\n\r\n1\ta(e1, e2)\r\n2\tOTHER \r\n".encode("utf-16"),
        "\ufeffid,label\n1,A(e1,e2)\n2,Other\n3,Other\n,\n",
        "guid\tpred\n1\tA(e1,e2)\n2\tOther\n3\tOther\n",
        "My results\n\nId;Label;Predicted label\n1;A(e1,e2);A(e1,e2)\n2;B;Other\n3;Other;Other\n",
        "".join(json.dumps({"id": n, "prediction": label}) + "\n" for n, label in enumerate(ANSWERS, 1)),
        json.dumps(dict(zip("123", ANSWERS, strict=True))),
        saved("to_excel"),
        saved("to_parquet"),
    ],
    ids=range(9),
)
def test_labels_however_they_were_saved(dataset, content):
    found = matched(dataset, content)
    assert found.predictions.select([x.uid for x in dataset.tasks[0].test]).labels == ANSWERS
    assert (found.remarks, found.predictions.probabilities) == ([], None)


@pytest.mark.parametrize(
    "content",
    [
        "1\tA(e1,e2)\t0.8\n2\tOther\t0.6\n",
        "id;prediction;confidence\n1;A(e1,e2);80,0\n2;Other;60\n",
        "id\tprediction\tprobability\n1\tA(e1,e2)\t80%\n2\tOther\t60%\n",
        'id,Other,B,"A(e1,e2)"\n1,.1,.1,.8\n2,.6,.2,.2\n',
        "id\tlabel\tp(A(e1,e2))\tprob_B\tp_Other\n1\tA(e1,e2)\t8\t1\t1\n2\tOther\t2\t2\t6\n",
        "id\tA(e1,e2)\tB\tOther\n1\t-0.22314\t-2.30259\t-2.30259\n2\t-1.60944\t-1.60944\t-0.51083\n",
        '{"id": 1, "probs": {"A(e1,e2)": 0.8, "B": 0.1, "Other": 0.1}}\n'
        '{"id": 2, "probs": {"A(e1,e2)": 0.2, "B": 0.2, "Other": 0.6}}\n',
    ],
    ids=range(7),
)
def test_probabilities_however_they_were_saved(dataset, content):
    predictions = matched(dataset, content).predictions
    assert predictions.labels == ANSWERS[:2]
    assert predictions.probabilities == pytest.approx(np.array([[0.8, 0.1, 0.1], [0.2, 0.2, 0.6]]), abs=1e-4)


def test_missing_extra_and_repeated_ids_are_reported(dataset):
    found = matched(dataset, "1\tB\n1\tB\n2\tC\n9\tB\n3\t\n")
    assert (found.missing, found.extra, found.repeated, found.unknown_labels) == (["3"], ["9"], ["1"], ["C"])
    assert len(found.remarks) == 4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1\tB\n2\tB\n1\tOther\n", "line 3: the id '1' is repeated with 'Other', and has 'B' on line 1"),
        ("7\tB\n8\tB\n", "No id in mine.txt.*has 7, 8; the data has 1, 2, 3"),
        ("1\t0\n2\t2\n", "No label in mine.txt"),
        ("B\nOther\nOther\n", "no column of ids"),
        ("id,a,b\n1,2,3\n", "no column named prediction"),
        ("id,prediction,confidence\n1,B,high\n", "line 2: expected a probability"),
        ("id,prediction,confidence\n1,B,nan\n", "expected a probability"),
        ("id,label,B,Other\n2,B,0.1,0.9\n3,Other,0.1,0.9\n", "are the gold ones"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_matched_names_its_cause(dataset, content, message):
    with pytest.raises(RelSimError, match=message):
        matched(dataset, content)


def test_ids_that_fit_the_unlabelled_examples_best_go_to_those(dataset):
    task = dataset.tasks[0]
    new = tuple(replace(task.test[0], id=str(n), document=f"new{n}", label=None) for n in range(1, 9))
    dataset = replace(dataset, tasks=(replace(task, unlabelled=new),))
    assert tuple(matched(dataset, "".join(f"{n}\tB\n" for n in range(1, 9))).examples) == new
    assert tuple(matched(dataset, "1\tB\n2\tB\n3\tB\n4\tB\n").examples[:3]) == task.test


def test_a_file_with_exactly_the_dev_parts_ids_is_for_that_part(dataset):
    task = dataset.tasks[0]
    dev = tuple(replace(task.test[0], id=str(n), document=f"dev{n}") for n in range(1, 5))
    dataset = replace(dataset, tasks=(replace(task, dev=dev),))
    assert tuple(matched(dataset, "1\tB\n2\tB\n3\tB\n4\tB\n").examples) == dev


def test_bare_labels_go_by_their_order_only_if_there_is_one_for_each_example(dataset):
    answers = answers_in_order("mine.txt", b'Prediction\r\n"A(e1,e2)"\r\nother\r\nOther\r\n\r\n', dataset)
    found = match_answers(answers, dataset, "mine.txt")
    assert (tuple(found.examples), found.predictions.labels) == (dataset.tasks[0].test, ANSWERS)
    assert answers_in_order("mine.txt", b"1\tB\n2\tB\n3\tB\n", dataset) is None
    with pytest.raises(RelSimError, match=r"each of the 3 examples .* it has 2"):
        answers_in_order("mine.txt", b"B\nB\n", dataset)
    with pytest.raises(RelSimError, match="no one order"):
        answers_in_order("mine.txt", b"true\n", load_dataset("sample"))


def test_several_tasks_go_by_a_prefix_or_a_column():
    sample = load_dataset("sample")
    rows = [(task.name, x.id) for task in sample.tasks for x in task.test]
    prefixed = matched(sample, "".join(f"{task}:{id}\ttrue\n" for task, id in rows))
    by_column = matched(sample, "task,id,prediction\n" + "".join(f"{task},{id},true\n" for task, id in rows))
    assert prefixed.examples == by_column.examples == [x for task in sample.tasks for x in task.test]
