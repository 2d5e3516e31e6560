import io
import zipfile

import pytest

from relsim_core.annotation.marking.project import open_project
from relsim_core.annotation.marking.projects import start_project, start_sample_project
from relsim_core.annotation.marking.schema_text import parse_schema, relations_text
from relsim_core.annotation.marking.texts import file_documents, pasted_documents, raw_document
from relsim_core.data.documents import RelationType
from relsim_core.data.spreadsheet import rows_to_xlsx
from relsim_core.errors import RelSimError
from relsim_core.workspace.store import Workspace
from tests.marking.desks import SCHEMA


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Cause-Effect:X brings about Y", ("Cause-Effect", "X brings about Y")),
        ("per:title", ("per:title",)),
        ("per:title (a->b): X (a person) is Y", ("per:title", "X (a person) is Y", (("A", "B"),))),
        ("in (A|B → B, b --> a)", ("in", "", (("A", "B"), ("B", "B"), ("B", "A")))),
        ("near (A <-> *) close by", ("near", "close by", (("A", "A"), ("A", "B")), True)),
        ("like (<->)", ("like", "", (), True)),
        ("turns: water (ice -> steam)", ("turns", "water (ice -> steam)")),
    ],
)
def test_a_relation_reads_as_typed_and_back(line, expected):
    relations = parse_schema(" A ,B,\n", f"\n{line}\r\n").relations
    assert relations == (RelationType(*expected),)
    assert parse_schema("A, B", relations_text(relations)).relations == relations


@pytest.mark.parametrize(
    ("types", "relations", "message"),
    [
        ("A, a", "", "listed twice"),
        ("A", "in (A -> C)", "'C', which is no mention type"),
        ("A", "in: A -> A", "Write it as in"),
        ("A", "in A -> A", "Write it as in"),
        ("A", "in (A -> A -> A)", "one arrow"),
        ("A", "Other", "are the negatives"),
        ("", " ", "Give some"),
    ],
)
def test_a_bad_schema_is_explained(types, relations, message):
    with pytest.raises(RelSimError, match=message):
        parse_schema(types, relations)


def test_files_tables_and_archives_give_their_texts_unchanged():
    text = "Zoë 🙂 came.\r\nShe left, too.\r\n"
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as folder:
        folder.writestr("news/a.TXT", text.encode("utf-16"))
    files = {
        "news.zip": archive.getvalue(),
        "b.csv": f'My texts\n\nID;Text;year\n7;"{text}";1999\n;;\n'.encode(),
        "c.jsonl": b'{"abstract": "One. Two."}\n',
        "d.xlsx": rows_to_xlsx([["text"], ["Three."]]),
    }
    documents = file_documents(files.items())
    assert [(d.id, d.text, len(d.sentences)) for d in documents] == [
        ("7", text, 2),
        ("c.jsonl:1", "One. Two.", 2),
        ("d-1", "Three.", 1),
        ("a", text, 2),
    ]
    assert documents[0].notes == (("year", "1999"),)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("a.csv", b"x,y\n1,2\n", "Name that column"), ("a.ann", b"T1", "imported on the Data page")],
)
def test_a_file_without_texts_is_explained(name, content, message):
    with pytest.raises(RelSimError, match=message):
        file_documents([(name, content)])


def test_tagged_lines_come_with_their_pair():
    tagged, plain = pasted_documents("The <e2>tea</e2> in the <e1>cup</e1>.\nNo tags here.")
    assert [tagged.text[slice(*mention.span)] for mention in tagged.mentions] == ["cup", "tea"]
    assert (len(tagged.relations), plain.mentions) == (1, ())


def test_an_endless_sentence_is_cut_between_words():
    document = raw_document("d", "word " * 2500)
    assert [len(document.text[start:end].split()) for start, end in document.sentences] == [1000, 1000, 500]


def test_repeats_are_kept_once_and_names_stay_apart():
    workspace = Workspace.default()
    documents = file_documents([("x/a.txt", b"One."), ("y/a.txt", b"Two."), ("z/b.txt", b"One."), ("c.txt", b" ")])
    kept = start_project(workspace, "news", documents, SCHEMA).documents
    assert [document.text for document in kept] == ["One.", "Two."]
    assert kept[0].id != kept[1].id
    with pytest.raises(RelSimError, match="some text"):
        start_project(workspace, "empty", pasted_documents(" \n"), SCHEMA)


def test_the_sample_project_has_no_marks_and_pairs_do_not_open():
    workspace = Workspace.default()
    project = open_project(workspace, start_sample_project(workspace).name)
    assert len(project.places) > 100
    assert not any(document.mentions for document in project.dataset.documents)
    assert open_project(workspace, "sample").places == []
