import json
import re
import shutil
from collections import Counter

import pytest

from relsim_core.data.answers import read_answers, write_answers
from relsim_core.data.checks import findings
from relsim_core.data.metric import relation_of
from relsim_core.data.writing import export
from relsim_core.workspace.loading import load_dataset
from tests.data.uploads import links, read_uploads

# Table 3 of Nakov and Kozareva: positive share and size, in training and in test.
TABLE_3 = {
    "Cause-Effect": (52.14, 140, 51.25, 80),
    "Instrument-Agency": (50.71, 140, 48.71, 78),
    "Product-Producer": (60.71, 140, 66.67, 93),
    "Origin-Entity": (38.57, 140, 44.44, 81),
    "Theme-Tool": (41.43, 140, 40.84, 71),
    "Part-Whole": (46.43, 140, 36.11, 72),
    "Content-Container": (46.43, 140, 51.35, 74),
}


@pytest.mark.parametrize("path", ["semeval2007", "SemEval2007-Task4.tar.gz"])
def test_semeval2007_matches_the_paper(shared_data, path):
    dataset = load_dataset(shared_data / path)
    assert dataset.benchmark == "semeval2007"
    assert [task.name for task in dataset.tasks] == list(TABLE_3)
    for task in dataset.tasks:
        figures = []
        for part in (task.train, task.test):
            figures += [100 * sum(e.label == "true" for e in part) / len(part), len(part)]
        assert figures == pytest.approx(TABLE_3[task.name], abs=0.011)
        assert not task.unlabelled
    assert dataset.tasks[0].train[0].pair == ("therapy", "shrinkage")


def test_semeval2010_matches_its_key(shared_data):
    dataset = load_dataset(shared_data / "semeval2010")
    (task,) = dataset.tasks
    assert (dataset.benchmark, len(task.train), len(task.labels)) == ("semeval2010", 8000, 19)
    key = read_answers(shared_data / "semeval2010/SemEval2010_task8_testing_keys/TEST_FILE_KEY.TXT")
    assert {e.id: relation_of(e.label) for e in task.test} == key  # the key has no directions
    assert "train-test overlap" in [finding.kind for finding in findings(dataset)]


def test_a_benchmark_is_known_by_content(shared_data, tmp_path):
    folder = shared_data / "semeval2010"
    train = folder / "SemEval2010_task8_training/TRAIN_FILE.TXT"
    test = folder / "SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT"
    assert load_dataset(train).benchmark is None
    assert load_dataset(train, test).benchmark == "semeval2010"
    (tmp_path / "edited").write_bytes(test.read_bytes().replace(b"\nOther", b"\nMessage-Topic(e1,e2)", 1))
    assert load_dataset(train, tmp_path / "edited").benchmark is None


def test_a_file_added_to_a_release_is_read_too(shared_data, tmp_path):
    shutil.copytree(shared_data / "semeval2010", tmp_path / "d", copy_function=shutil.copyfile)
    (tmp_path / "d").chmod(0o700)
    (tmp_path / "d/more.txt").write_text('20000\t"<e1>a</e1> <e2>b</e2>"\nOther\n')
    dataset = load_dataset(tmp_path / "d")
    assert (dataset.benchmark, len(dataset.tasks[0].train)) == (None, 8001)


def test_a_key_file_labels_the_test_file(shared_data, tmp_path):
    for name in ("TRAIN_FILE.TXT", "TEST_FILE.txt"):
        shutil.copy(next((shared_data / "semeval2010").rglob(name)), tmp_path)
    test = load_dataset(shared_data / "semeval2010").tasks[0].test
    write_answers(tmp_path / "answers.txt", {e.id: e.label for e in test})
    assert load_dataset(tmp_path).benchmark == "semeval2010"


def tagged_words(line):
    return tuple(re.search(f"<{tag}>(.*)</{tag}>", line)[1].strip() for tag in ("e1", "e2"))


def test_label_first_tsv(shared_data):
    path = shared_data / "formats/label-first.tsv"
    expected = [(*tagged_words(line), line.split("\t")[0]) for line in path.read_text("utf-8").splitlines()]
    assert [(e.modifier, e.head, e.label) for e in load_dataset(path).examples] == expected


def test_kbp37(shared_data):
    path = shared_data / "formats/kbp37.txt"
    lines = [line for line in path.read_text("utf-8").splitlines() if line]
    expected = [(*tagged_words(line), label) for line, label in zip(lines[::2], lines[1::2], strict=True)]
    assert [(e.modifier, e.head, e.label) for e in load_dataset(path).examples] == expected


def test_fewrel(shared_data):
    path = shared_data / "formats/fewrel.json"
    records = [(label, r) for label, group in json.loads(path.read_bytes()).items() for r in group]
    for example, (label, record) in zip(load_dataset(path).examples, records, strict=True):
        assert example.label == label
        for argument, side in ((example.modifier, "h"), (example.head, "t")):
            assert argument in [" ".join(record["tokens"][i] for i in m).strip() for m in record[side][2]]


def test_doccano(shared_data):
    examples = load_dataset(shared_data / "formats/doccano.jsonl").examples
    assert [(e.modifier_span, e.head_span, e.label) for e in examples if e.label != "no_relation"] == [
        ((0, 6), (22, 39), "foundedAt"),
        ((0, 6), (44, 54), "foundedBy"),
        ((0, 6), (59, 70), "foundedBy"),
    ]


@pytest.mark.parametrize(("name", "counts"), [("conll04", [1283, 343, 422]), ("scierc", [3219, 455, 974])])
def test_relation_counts(shared_data, name, counts):
    (task,) = load_dataset(shared_data / name).tasks
    assert [sum(e.label != "no_relation" for e in part) for part in (task.train, task.dev, task.test)] == counts
    assert task.metric.description == "micro-F1 without no_relation"
    assert task.symmetric == ({"COMPARE", "CONJUNCTION"} if name == "scierc" else set())
    assert len({e.uid for e in task.examples}) == len(task.examples)


def test_conll04_has_every_ordered_pair(shared_data):
    expected = Counter()
    for record in json.loads((shared_data / "conll04/test.json").read_bytes()):
        words = [" ".join(record["tokens"][e["start"] : e["end"]]) for e in record["entities"]]
        words = [word.replace("-LRB-", "(").replace("-RRB-", ")") for word in words]
        labels = {(r["head"], r["tail"]): r["type"] for r in record["relations"]}
        pairs = [(a, b) for a in range(len(words)) for b in range(len(words)) if a != b]
        expected.update((words[a], words[b], labels.get((a, b), "no_relation")) for a, b in pairs)
    examples = load_dataset(shared_data / "conll04/test.json").examples
    assert Counter((e.modifier, e.head, e.label) for e in examples) == expected


@pytest.mark.parametrize("format", ["brat", "spert", "doccano", "labelstudio"])
@pytest.mark.parametrize("name", ["scierc/dev.json", "formats/brat-bionlp", "formats/prodigy.jsonl"])
def test_real_documents_round_trip(shared_data, name, format):
    dataset = load_dataset(shared_data / name)
    assert links(read_uploads([("back", export(dataset, format).content)])) == links(dataset)


def test_tratz_keeps_its_three_parts(shared_data):
    (task,) = load_dataset(shared_data / "tratz-fine-lexical").tasks
    for examples, file in ((task.train, "train"), (task.dev, "val"), (task.test, "test")):
        rows = (shared_data / f"tratz-fine-lexical/{file}.tsv").read_text("utf-8").splitlines()
        assert [f"{e.modifier}\t{e.head}\t{e.label}" for e in examples] == rows


def test_chemprot(shared_data):
    path = shared_data / "formats/chemprot.jsonl"
    records = map(json.loads, path.read_text("utf-8").splitlines())
    for example, record in zip(load_dataset(path).examples, records, strict=True):
        assert f"<< {example.modifier} >>" in record["text"] and f"[[ {example.head} ]]" in record["text"]


@pytest.mark.parametrize(("name", "documents", "facts"), [("pubtator.txt", 50, 124), ("docred.json", 11, 419)])
def test_relations_between_concepts_label_no_pair(shared_data, name, documents, facts):
    dataset = load_dataset(shared_data / "formats" / name)
    assert (len(dataset.documents), sum(len(d.concept_relations) for d in dataset.documents)) == (documents, facts)
    assert {example.label for example in dataset.examples} == {None}
