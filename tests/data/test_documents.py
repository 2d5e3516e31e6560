"""Annotated documents: each format's reader, the pairs that they give, and the way back."""

import json
from collections import Counter
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relsim_core.data import limits
from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import derive, documented, relabelled, with_pairing
from relsim_core.data.documents import Change, Document, Mention, Relation, pair_id
from relsim_core.data.parts import only_part, stratified_split
from relsim_core.data.writing import export
from relsim_core.errors import RelSimError
from relsim_core.workspace.loading import load_dataset
from tests.data.layouts import ANNOTATED, MENTIONS, OF_CONCEPTS, SAMPLES, SENTENCES, WEBANNO
from tests.data.uploads import links, read_uploads

SAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "blank lines round it": lambda text: f"\n\n{text}\n \n".encode(),
    "code fence": lambda text: f"```text\n{text}```\n".encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
}


def brat(text, *lines, name="a"):
    return [(f"{name}.txt", text.encode()), (f"{name}.ann", "\n".join(lines).encode())]


def marked(text, *words):
    return [f"T{i}\tThing {text.index(word)} {text.index(word) + len(word)}\t{word}" for i, word in enumerate(words, 1)]


def pairs(dataset):
    return [(e.modifier, e.head, e.label) for e in dataset.examples]


@pytest.mark.parametrize("format", ANNOTATED)
def test_each_format_gives_the_same_examples(read, format):
    assert {(e.text, e.modifier, e.head, e.types, e.label) for e in read(ANNOTATED[format]).examples} == {
        (SENTENCES[0], "Water mills", "flour", ("PLACE", "GOOD"), "makes"),
        (SENTENCES[0], "flour", "Water mills", ("GOOD", "PLACE"), "no_relation"),
        (SENTENCES[1], "it", "Bakers", ("GOOD", "PERSON"), "sold_to"),
        (SENTENCES[1], "Bakers", "it", ("PERSON", "GOOD"), "no_relation"),
    }


@pytest.mark.parametrize("format", SAMPLES)
def test_the_same_documents_however_saved(read, format):
    plain = read(SAMPLES[format]).documents
    assert [name for name, save in SAVINGS.items() if read(save(SAMPLES[format])).documents != plain] == []


@pytest.mark.parametrize("format", OF_CONCEPTS)
def test_a_relation_between_concepts_labels_no_pair(read, format, caplog):
    dataset = read(OF_CONCEPTS[format])
    (document,) = dataset.documents
    assert sorted((document.text[slice(*m.span)], m.type) for m in document.mentions) == sorted(MENTIONS)
    assert (document.relations, dataset.tasks[0].train) == ((), ())
    assert ("Water mills", "flour", (("concept relation", "makes"),)) in [
        (e.modifier, e.head, e.notes) for e in dataset.examples
    ]
    assert "1 relation between concepts" in caplog.text


def test_webanno_stacks_sub_tokens_and_emoji(read):
    header = "#FORMAT=WebAnno TSV 3.3\n#T_SP=c.S|value\n#T_RL=c.R|value|BT_c.S\n\n\n"
    rows = [
        "#Text=😊 oak doorframes",
        "1-1\t10-12\t😊\t_\t_\t_",
        "1-2\t13-16\toak\tA[1]|B\\|C[2]\tof|in\t1-2[2_1]|1-3.1[0_2]",
        "1-3\t17-27\tdoorframes\tA[1]\t_\t_",
        "1-3.1\t17-21\tdoor\tD\t_\t_",
    ]
    related = [e for e in read(header + "\n".join(rows)).examples if e.label != "no_relation"]
    assert [(e.modifier, e.head, e.types, e.label) for e in related] == [
        ("oak", "oak doorframes", ("B|C", "A"), "of"),
        ("door", "oak", ("D", "B|C"), "in"),
    ]


def test_a_bad_webanno_row_has_its_line(problems):
    assert problems(WEBANNO.replace("17-22", "16-21"))[0][0] == "line 11"


def test_prodigy_takes_only_what_was_accepted(read, caplog):
    task = json.loads(ANNOTATED["Prodigy"])
    dataset = read("\n".join(json.dumps(task | {"answer": answer}) for answer in ("reject", "accept", "ignore")))
    assert len(dataset.documents) == 1 and "2 tasks whose answer is reject or ignore" in caplog.text


def test_doccano_offsets_from_a_script_may_count_characters(triples):
    entities = [{"id": 1, "start_offset": 3, "end_offset": 8}, {"id": 2, "start_offset": 12, "end_offset": 16}]
    record = {"text": "🌾🌾 Honey in jars today", "entities": entities, "relations": [{"from_id": 1, "to_id": 2}]}
    assert triples(record)[0][:2] == ("Honey", "jars")


def test_a_document_with_a_broken_link_gives_no_false_negative():
    text = "Mills make flour."
    good, broken = (
        brat(text, *marked(text, "Mills", "flour"), f"R1\tr Arg1:T1 Arg2:T{n}", name=str(n)) for n in (2, 9)
    )
    assert {e.document for e in read_uploads(good + broken, skip_bad=True).examples} == {"2"}


def test_unlinked_and_symmetric():
    text = "Tea beats coffee and milk."
    dataset = read_uploads(brat(text, *marked(text, "Tea", "coffee", "milk"), "R1\tWith Arg1:T3 Arg2:T2"))
    assert Counter(label for *_, label in pairs(dataset)) == {"With": 1, "no_relation": 5}
    assert pairs(with_pairing(dataset, "skip")) == [("milk", "coffee", "With")]
    assert len(with_pairing(dataset, "unlabelled").tasks[0].unlabelled) == 5
    either = with_pairing(dataset, symmetric=["with"])
    assert set(pairs(dataset)) - set(pairs(either)) == {("coffee", "milk", "no_relation")}
    assert with_pairing(read_uploads([("z", export(either, "brat").content)])).tasks[0].symmetric == {"With"}
    with pytest.raises(RelSimError, match=r"no relation named 'Wit'.*With"):
        with_pairing(dataset, symmetric=["Wit"])
    with pytest.raises(RelSimError, match="negative, unlabelled, skip"):
        with_pairing(dataset, "drop")


def test_a_relation_across_sentences_is_kept_and_counted(caplog):
    text = "It rained. Mills stood still. So flour ran out. The end."
    (example,) = read_uploads(brat(text, *marked(text, "Mills", "flour"), "R1\tmakes Arg1:T1 Arg2:T2")).examples
    assert (example.text, example.offset, example.head) == ("Mills stood still. So flour ran out.", 11, "flour")
    assert "1 relation across sentences" in caplog.text


def test_nested_mentions_are_examples_in_every_format():
    text = "The oak door shut."
    dataset = read_uploads(brat(text, *marked(text, "oak", "oak door"), "R1\tof Arg1:T2 Arg2:T1"))
    for format in ("csv", "opennre", "tacred", "semeval", "spert"):
        back = read_uploads([("back", export(dataset, format).content)])
        assert pairs(back) == [("oak door", "oak", "of"), ("oak", "oak door", "no_relation")]


def test_a_crowded_sentence_keeps_only_its_links(caplog, monkeypatch):
    text = "Tea beats coffee and milk."
    files = brat(text, *marked(text, "Tea", "coffee", "milk"), "R1\tbeats Arg1:T1 Arg2:T2")
    monkeypatch.setattr(limits, "MAX_UNLINKED_PAIRS", 4)
    with pytest.raises(RelSimError, match="--unlinked skip"):
        read_uploads(files)
    monkeypatch.setattr(limits, "MAX_SENTENCE_MENTIONS", 2)
    assert pairs(read_uploads(files)) == [("Tea", "coffee", "beats")]
    assert "1 sentence of over 2 mentions" in caplog.text


def test_a_folder_without_relations_is_not_all_negatives():
    text = "Mills make flour."
    mentions = marked(text, "Mills", "flour")
    files = brat(text, *mentions, "R1\tmakes Arg1:T1 Arg2:T2", name="train/a") + brat(
        f"{text}.", *mentions, name="train/b"
    )
    (task,) = read_uploads(files + brat(text, *mentions, name="test/c")).tasks
    assert (len(task.train), len(task.test), [e.part for e in task.unlabelled]) == (4, 0, ["test", "test"])


def test_a_title_does_not_choose_the_part_and_a_types_case_does_not_count():
    text = "Mills make flour."
    first, second = marked(text, "Mills", "flour")
    files = brat(text, first, second, name="Key West") + brat(text, first.replace("Thing", "THING"), name="test_7")
    dataset = read_uploads(files + brat(text, first, name="A test of time"))
    assert {d.name: d.part for d in dataset.documents} == {
        "Key West": "train",
        "A test of time": "train",
        "test_7": "test",
    }
    assert dataset.schema.mention_types == ("Thing",)


def test_annotators_folders_vote():
    text = "Mills make flour."
    link = "R1\tmakes Arg1:T1 Arg2:T2"
    files = brat(text, *marked(text, "Mills", "flour"), link, name="ann/a")
    files += brat(text, *marked(text, "flour", "Mills"), "R7\tmakes Arg1:T2 Arg2:T1", name="bo/a")
    files += brat(text, *marked(text, "flour", "Mills"), link, name="cy/a")
    (document,) = read_uploads(files).documents
    assert [(r.id, r.label, [label for _, label in r.votes]) for r in document.relations] == [
        ("T1>T2", "makes", ["makes", "makes", "no_relation"]),
        ("T2>T1", "no_relation", ["no_relation", "no_relation", "makes"]),
    ]


def test_annotators_tables_merge_but_a_chance_repeat_does_not():
    def table(*rows):
        return "\n".join(["modifier,head,label", *rows]).encode()

    ann = ("ann.csv", table("a,b,x", "c,d,x", "e,f,x"))
    assert pairs(read_uploads([ann, ("bo.csv", table("c,d,y", "a,b,x"))])) == [
        ("a", "b", "x"),
        ("e", "f", "x"),
        ("c", "d", None),
    ]
    assert len(read_uploads([ann, ("more.csv", table("a,b,x", "g,h,x", "i,j,y"))]).examples) == 6


@st.composite
def documents(draw, id):
    """Up to three sentences, with nested mentions, emoji and CRLF, and links within and across the sentences."""
    text, words, sentences = "", [], []
    for _ in range(draw(st.integers(1, 3))):
        start = len(text)
        for word in draw(st.lists(st.sampled_from(["tea", "Café", "🌾", "(", "A-1"]), min_size=2, max_size=4)):
            words.append((len(text), len(text) + len(word)))
            text += f"{word} "
        sentences.append((start, len(text) + 1))
        text += ".\r\n"
    inside = [(a, d) for a, _ in words for _, d in words if a < d and "\n" not in text[a:d]]
    spans = draw(st.lists(st.sampled_from(inside), min_size=2, max_size=5, unique=True))
    mentions = [Mention(f"m{i}", (span,), draw(st.sampled_from("AB"))) for i, span in enumerate(spans)]
    linked = draw(st.lists(st.sampled_from(list(permutations(mentions, 2))), min_size=1, max_size=3, unique=True))
    relations = [Relation(pair_id(a.id, b.id), a.id, b.id, draw(st.sampled_from("xy"))) for a, b in linked]
    part = draw(st.sampled_from(["train", "dev", "test"])) if id != "1" else "train"
    return Document(id, text, tuple(mentions), tuple(relations), part, id, True, True, tuple(sentences), name=id)


datasets = st.tuples(documents("1"), documents("2")).map(lambda two: derive(Dataset("d", (), documents=two)))


@given(datasets)
def test_examples_are_the_links_and_every_other_pair_of_a_sentence(dataset):
    expected = set()
    for d in dataset.documents:
        labels = {(r.modifier, r.head): r.label for r in d.relations}
        for a, b in permutations(d.mentions, 2):
            together = any(start <= a.span[0] < end and start <= b.span[0] < end for start, end in d.sentences)
            if together or (a.id, b.id) in labels:
                expected.add((d.id, d.part, a.span, b.span, labels.get((a.id, b.id), "no_relation")))
    found = [
        (e.document, part, *(tuple(e.offset + x for x in span) for span in (e.modifier_span, e.head_span)), e.label)
        for part, examples in dataset.tasks[0].parts.items()
        for e in examples
    ]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("format", ["brat", "spert", "doccano", "labelstudio"])
@settings(max_examples=15)
@given(datasets)
def test_mentions_and_relations_round_trip(format, dataset):
    written = export(dataset, format)
    back = read_uploads([("back", written.content)])
    assert links(back) == links(dataset)
    if format != "spert":
        assert written.losses == []
        assert [(d.text, [m.span for m in d.mentions]) for d in back.documents] == [
            (d.text, [m.span for m in d.mentions]) for d in dataset.documents
        ]


@given(datasets, st.data())
def test_a_label_lands_on_its_example_alone(dataset, data):
    chosen = data.draw(st.sampled_from(dataset.examples))
    after = relabelled(dataset, {chosen.uid: Change("new"), "gone/T1>T2": Change("x")})
    expected = {e.uid: (e.label, e.given_by, e.part) for e in dataset.examples}
    expected[chosen.uid] = ("new", "annotator", chosen.part)
    assert {e.uid: (e.label, e.given_by, e.part) for e in after.examples} == expected


def test_parts_move_by_whole_documents(read):
    task = json.loads(ANNOTATED["doccano"])
    records = [task | {"text": f"{task['text']} No {i}.", "split": "train" if i else "dev"} for i in range(11)]
    dataset = read("\n".join(map(json.dumps, records)))
    split = stratified_split(dataset, 0.2)
    assert Counter(d.part for d in split.documents) == {"train": 8, "test": 2, "dev": 1}
    assert [len(part) for part in split.tasks[0].parts.values()] == [32, 4, 8, 0]
    assert len(only_part(split, "dev").documents) == 1


@pytest.mark.parametrize("name", ["sample", "sample-multiway"])
def test_plain_tasks_become_documents(name):
    dataset = load_dataset(name)
    again = documented(replace(dataset, documents=()))
    assert again == dataset and [e.uid for e in again.examples] == [e.uid for e in dataset.examples]
    assert len({e.uid for e in again.examples}) == len(again.examples)
