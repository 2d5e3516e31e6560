"""Small files that are easily misread, each with its right values."""

import io
import json
import zipfile

import pytest

from relsim_core import RelSimError, load_dataset
from relsim_core.data.writing import export
from tests.data.uploads import FAULTS


def related(name):
    return [(e.modifier, e.head, e.label) for e in load_dataset(FAULTS / name).examples if e.label != "no_relation"]


def as_brat(name):
    archive = zipfile.ZipFile(io.BytesIO(export(load_dataset(FAULTS / name), "brat").content))
    return archive.read("a.ann").decode()


@pytest.mark.parametrize(
    "name", ["doccano-emoji.jsonl", "doccano-unlinked.jsonl", "brat-unlinked", "labelstudio-type-as-choice.json"]
)
def test_one_relation_among_negatives(name, caplog):
    assert related(name) == [("flour", "wheat", "made_from")]
    assert "no_relation: 11 unlinked pairs" in caplog.text
    records = json.loads(export(load_dataset(FAULTS / name), "tacred").content)
    assert (len(records), records[0]["subj_type"], records[0]["obj_type"]) == (12, "GOOD", "GOOD")


@pytest.mark.parametrize("markers", ["angles", "brackets", "e11", "start"])
def test_other_markers(markers):
    assert related(f"markers-{markers}.tsv") == [("mill", "flour", "makes"), ("oven", "bread", "makes")]
    assert load_dataset(FAULTS / f"markers-{markers}.tsv").examples[0].text == "The mill makes flour."


def test_a_file_for_each_annotator(caplog):
    (document,) = load_dataset(FAULTS / "doccano-per-annotator").documents
    assert [(relation.label, relation.votes) for relation in document.relations] == [
        ("made_from", (("ann1", "made_from"), ("ann2", "made_from"))),
        (None, (("ann1", "makes"), ("ann2", "uses"))),
    ]
    assert "agreement is 50%" in caplog.text


def test_two_annotations_of_one_task():
    (disputed,) = load_dataset(FAULTS / "labelstudio-two-annotators.json").tasks[0].unlabelled
    assert dict(disputed.notes) == {"label by annotator 1": "makes", "label by annotator 2": "uses"}


def test_mentions_only_are_ready_to_label():
    (task,) = load_dataset(FAULTS / "doccano-mentions-only.jsonl").tasks
    assert (len(task.train), len(task.unlabelled)) == (0, 24)


def test_a_discontinuous_mention_keeps_its_fragments(caplog):
    assert "T1\tGOOD 0 3;14 19\tRye flour\n" in as_brat("brat-discontinuous")
    assert "models read the whole stretch" in caplog.text
    assert "discontinuous" in " ".join(export(load_dataset(FAULTS / "brat-discontinuous"), "doccano").losses)


def test_attributes_and_notes_stay_with_their_relation():
    assert load_dataset(FAULTS / "brat-negated").examples[0].notes == (("Negated", "true"), ("note", "check this"))
    assert as_brat("brat-negated") == (FAULTS / "brat-negated/a.ann").read_text()


def test_predictions_are_suggestions():
    (task,) = load_dataset(FAULTS / "labelstudio-predictions.json").tasks
    suggested = [(e.modifier, e.head, e.notes) for e in task.unlabelled if e.notes]
    assert not task.train and suggested == [("flour", "wheat", (("suggestion", "made_from"),))] * 2


def test_links_without_labels_are_one_relation(caplog):
    assert related("labelstudio-unlabelled-links.json") == [("flour", "wheat", "related"), ("mill", "flour", "related")]
    assert "read as one relation" in caplog.text


def test_a_link_of_words_to_themselves_is_named(caplog):
    assert related("labelstudio-same-span.json") == [("flour", "mill", "made_at")]
    assert "also_is on 'mill'" in caplog.text
    assert len(load_dataset(FAULTS / "labelstudio-same-span.json").examples) == 2


def test_webanno():
    assert related("webanno.tsv") == [("Mills", "flour", "makes")]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("opennre-inclusive-end.jsonl", "`name` and `pos` disagree"),
        ("opennre-character-offsets.jsonl", "`name` and `pos` disagree"),
        ("labelstudio-path-for-text.json", "holds no text"),
        ("labelstudio-json-min.json", "JSON-MIN export, which has no relations"),
    ],
)
def test_refusals(name, message):
    with pytest.raises(RelSimError, match=message):
        load_dataset(FAULTS / name, skip_bad=True)
