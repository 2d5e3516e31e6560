import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relsim_core.data.importing import assemble, read_files
from relsim_core.errors import RelSimError
from relsim_core.workspace.loading import load_dataset
from tests.data.layouts import SAMPLES
from tests.data.uploads import read_uploads

SEMEVAL_2007 = """001 "The <e1>smoke</e1> from the <e2>camp fires</e2>."
WordNet(e1) = "smoke%1:19:00::" WordNet(e2) = "?" , Cause-Effect(e2, e1) = "true", Query = "* from"
Comment: about <e1>

001 "A <e1>wheel</e1> of the <e2>cart</e2>."
WordNet(e1) = "wheel%1:06:00::, WordNet(e2) = "?", Part-Whole(e1,e2) = "?", Query = "of"
"""
SEMEVAL_2010 = '1\t"A "<e1>wheel</e1>" of the <e2>cart</e2>."\r\nPart (e1, e2)\r\nComment: fine\r\n\r\n'
TACRED = {
    "id": "e77",
    "token": ["Acme", "-LRB-", "of", "Ann", "Lee", "-RRB-"],
    **{"subj_start": 3, "subj_end": 4, "obj_start": 0, "obj_end": 0},
    "subj_type": "PERSON",
    "relation": "per:employee_of",
}
OPENNRE = {"text": "😀 Honey in jars", "h": {"name": "jars", "pos": [11, 15]}, "t": {"pos": [2, 7]}, "relation": "r"}


def lines(*records):
    return "\n".join(record if isinstance(record, str) else json.dumps(record) for record in records)


def test_semeval_2007(read):
    cause, part = read(SEMEVAL_2007).tasks
    (example,) = cause.train
    assert (cause.name, example.modifier, example.head, example.label) == (
        "Cause-Effect",
        "camp fires",
        "smoke",
        "true",
    )
    assert dict(example.notes) == {"head sense": "smoke%1:19:00::", "query": "* from", "comment": "about <e1>"}
    assert (part.name, part.unlabelled[0].modifier) == ("Part-Whole", "wheel")


def test_semeval_2010(read):
    (example,) = read(SEMEVAL_2010).examples
    assert (example.text, example.label) == ('A "wheel" of the cart.', "Part(e1,e2)")
    (task,) = read('8\t"A "<e1>b</e1>" <e2>c</e2>"\n9\t"<e1>d</e1> <e2>e</e2>"\n').tasks
    assert [(e.id, e.text) for e in task.unlabelled] == [("8", 'A "b" c'), ("9", "d e")]


def test_bad_semeval_records(problems):
    text = SEMEVAL_2010 * 2 + '3\t"No tags."\nOther\n\n4\t"<e1>a</e1> <e2>b</e2>"\nOther\nPart\n'
    found = problems(text)
    assert [place for place, _ in found] == ["line 5", "line 9", "line 12"]
    assert "already used on line 1" in found[0][1]


def test_tacred(read):
    (example,) = read([TACRED]).examples
    assert (example.id, example.text) == ("e77", "Acme ( of Ann Lee )")
    assert (example.modifier, example.head, example.types) == ("Ann Lee", "Acme", ("PERSON", ""))


def test_bad_tacred_records_have_a_line(problems):
    records = [
        TACRED,
        TACRED | {"id": "2", "subj_end": 6},
        TACRED | {"id": "3", "obj_start": 3, "obj_end": 4},
        {"obj_start": 1},
    ]
    assert problems("[\n" + ",\n".join(map(json.dumps, records)) + "]") == [
        ("line 3, record 2", "offsets 3 to 6 are out of range for a text of 6 tokens"),
        ("line 4, record 3", "the two arguments are the same words"),
        ("line 5, record 4", "the field 'token' is missing"),
    ]


def test_opennre(triples):
    tokens = {"token": ["Wild", "honey", "in", "jars"], "h": {"pos": [0, 2]}, "t": {"pos": [3, 4]}, "relation": 0}
    assert triples(lines(OPENNRE, tokens), name="x.txt") == [("jars", "Honey", "r"), ("Wild honey", "jars", "0")]


def test_opennre_may_hold_python_literals(triples):
    assert triples(f"{OPENNRE}\n" * 2) == [("jars", "Honey", "r")] * 2


def test_a_canonical_name_does_not_convict_the_offsets(triples):
    assert triples(lines(OPENNRE | {"h": {"name": "Mason jar", "pos": [11, 15]}})) == [("jars", "Honey", "r")]


def test_bad_json_lines(problems):
    shifted = OPENNRE | {"t": {"name": "Honey", "pos": [3, 8]}}
    found = problems(lines('{"text": "cut', OPENNRE, "", shifted, OPENNRE | {"text": "\ud83d Honey in jars"}))
    assert sorted(place for place, _ in found) == ["line 1", "line 4", "line 5"]


def test_fewrel_takes_the_closest_mentions(read):
    record = {"tokens": ["Rome", "is", "old", ";", "Italy", "has", "Rome"], "t": ["italy", "Q2", [[4]]]}
    (example,) = read({"P17": [record | {"h": ["rome", "Q1", [[0], [6]]]}]}).examples
    assert (example.modifier_span, example.head, example.label) == ((24, 28), "Italy", "P17")


def test_json_keyed_by_split(read):
    (task,) = read({"train": [OPENNRE, OPENNRE], "test": [OPENNRE]}).tasks
    assert (len(task.train), len(task.test)) == (2, 1)


def test_json_pasted_with_a_comment(read):
    assert read("// exported\n" + lines(OPENNRE, OPENNRE)) == read(lines(OPENNRE, OPENNRE))


def test_doccano_goes_by_id_not_position(triples):
    entities = [{"id": 1, "start_offset": 0, "end_offset": 5}, {"id": 0, "start_offset": 8, "end_offset": 13}]
    record = {"text": "Honey in jars", "entities": entities, "relations": [{"from_id": 0, "to_id": 1, "type": "r"}]}
    assert triples(lines(record)) == [("jars", "Honey", "r"), ("Honey", "jars", "no_relation")]


def studio_task(start, end, *relations):
    spans = [
        {"id": "a", "type": "labels", "value": {"start": 0, "end": 5, "text": "Honey"}},
        {"id": "b", "type": "labels", "value": {"start": start, "end": end, "text": "jars"}},
    ]
    result = spans + [{"type": "relation", "from_id": "a", "to_id": "b", **more} for more in relations]
    annotations = [{"result": result}, {"was_cancelled": True, "result": []}]
    return [{"id": 4, "data": {"title": "x", "text": "Honey 😀\r\nin jars"}, "annotations": annotations}]


@pytest.mark.parametrize("start", [12, 13, 11], ids=["characters", "UTF-16", "CRLF as one"])
def test_label_studio(triples, start):
    relations = [{"direction": "left", "labels": ["holds"]}, {"direction": "bi", "labels": ["near", "by"]}, {}]
    assert triples(studio_task(start, start + 4, *relations)) == [
        ("jars", "Honey", "holds"),
        ("Honey", "jars", "near"),
        ("Honey", "jars", "by"),
        ("Honey", "jars", None),
    ]


def test_label_studio_offsets_are_checked(problems):
    assert "not 'jars'" in problems(studio_task(1, 5, {"labels": ["in"]}))[0][1]


@pytest.mark.parametrize("start", [13, 12], ids=["CRLF as two", "CRLF as one"])
def test_brat(tmp_path, start):
    (tmp_path / "doc.txt").write_bytes(b"First line.\r\nHoney in jars.\r\nLast line.")
    (tmp_path / "doc.ann").write_text(
        f"R1\tHolds Arg1:T2 Arg2:T1\t\nT1\tFood {start} {start + 5}\tHoney\n"
        f"T2\tBox {start + 9} {start + 13}\tjars\n#1\tAnnotatorNotes T1\tsweet\nA1\tNegated T1\n"
    )
    for path in (tmp_path, tmp_path / "doc.ann", tmp_path / "doc.txt"):
        e, _ = load_dataset(path).examples
        assert (e.id, e.text, e.modifier, e.head, e.label) == ("doc-R1", "Honey in jars.", "jars", "Honey", "Holds")


def test_a_long_document_is_cut_to_its_sentence():
    filler = "Nothing happens here. " * 500
    at = len(filler)
    annotations = f"T1\tA {at} {at + 5}\tHoney\nT2\tB {at + 9} {at + 13}\tjars\nR1\tIn Arg1:T1 Arg2:T2\n"
    files = [("d.txt", f"{filler}Honey in jars. {filler}".encode()), ("d.ann", annotations.encode())]
    assert read_uploads(files).examples[0].text == "Honey in jars."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"sentence,label\n", "no examples"),
        (b"[]", "no examples"),
        (b"%PDF-1.4", "none of the formats"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "damaged"),
        (b'[\n{"a": 1},\n{"a" 2}]', "line 3.*not valid JSON"),
        (b"T1\tFood 0 5\tHoney\n", "together with its text"),
        (b"1\tOther\n2\tOther\n", "no sentence"),
        (b"Just some prose.\nNo more than that.\n", "looks like plain text"),
        (b"Satz,A,B\nHoney in a jar,Honey,jar\n", "--column"),
        (b'<?xml version="1.0"?>\n<collection><source/></collection>', "looks like BioC"),
        (b"EU NNP B-ORG\nrejects VBZ O\n", "looks like CoNLL"),
        (b'{"sentences": [["a"]], "spans": [[0, 1]]}\n' * 2, "looks like DyGIE"),
        (b'[{"token": ["a", "b"], "subj_start": 0}', "cut short"),
    ],
)
def test_files_without_examples_say_why(read, content, message):
    with pytest.raises(RelSimError, match=message) as caught:
        read(content)
    assert ("--column" in str(caught.value)) == (message == "--column")


VALID = [
    SEMEVAL_2007,
    SEMEVAL_2010,
    json.dumps([TACRED]),
    lines(OPENNRE, OPENNRE),
    json.dumps(studio_task(12, 16, {"labels": ["in"]})),
    json.dumps({"P1": [{"tokens": ["a", "b"], "h": ["a", "Q", [[0]]], "t": ["b", "Q", [[1]]]}]}),
    *SAMPLES.values(),
    'id,sentence,e1,e2,label\n1,"a, b",a,b,x\n2,,c,d,y\n',
]


@given(st.sampled_from(VALID), st.randoms(use_true_random=True))
def test_damage_gives_sound_examples_or_a_message(text, random):
    for _ in range(20):
        start = random.randrange(len(text))
        patch = random.choice(["", '"', "\n", "\t", ",", "null", "-1", "[", "]", "{}", "<e1>", "99"])
        damaged = text[:start] + patch + text[start + random.randrange(8) :]
        try:
            dataset = assemble("d", read_files([("file", damaged.encode())])).dataset
        except RelSimError:
            continue
        assert all(e.modifier.strip() and e.head.strip() for e in dataset.examples)
