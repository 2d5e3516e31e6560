import csv
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from relsim_core.data.formats.columns import ColumnChoice
from relsim_core.data.importing import assemble, read_files
from relsim_core.errors import RelSimError

ROWS = [
    ["id", "sentence", "label"],
    ["007", 'The <e1>café</e1>, he said; sells "<e2>crêpes</e2>".', "NA"],
    ["8", "A <e2>jar</e2> of <e1>wild honey</e1>.", "None"],
    ["1e3", '"Hm, <e1>smoke</e1> means <e2>fire</e2>.', "TRUE"],
]
EXPECTED = [("007", "café", "crêpes", "NA"), ("8", "wild honey", "jar", "None"), ("1e3", "smoke", "fire", "TRUE")]


def saved(rows=ROWS, encoding="utf-8", **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue().encode(encoding)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def parquet(columns, metadata=None):
    out = io.BytesIO()
    pq.write_table(pa.table(columns, metadata=metadata), out)
    return out.getvalue()


VARIANTS = {
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "raw tabs": "\n".join(map("\t".join, ROWS)).encode(),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "padded": saved(quoting=csv.QUOTE_ALL).replace(b'","', b'" , "'),
    "byte-order mark": saved(encoding="utf-8-sig"),
    "UTF-16": saved(encoding="utf-16", delimiter="\t"),
    "Windows-1252": saved(encoding="cp1252"),
    "CRLF": saved(lineterminator="\r\n"),
    "CR": saved(lineterminator="\r"),
    "header case": saved([[" ID", "Sentence ", "LABEL"], *ROWS[1:]]),
    "blank rows": saved([[], ROWS[0], ["", "", ""], *ROWS[1:], []]),
    "title": saved([["Relations, second batch", "", ""], ["Exported", "Monday"], [], *ROWS], delimiter=";"),
    "other order": saved([["", *row[::-1], ""] for row in ROWS]),
    "no header": saved(ROWS[1:]),
    "repeated header": saved([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "xlsx": workbook(data=[["A title"], [], *ROWS]),
    "Parquet": parquet({name: list(cells) for name, *cells in zip(*ROWS, strict=True)}),
    "JSON Lines": "\n".join(json.dumps(dict(zip(ROWS[0], row, strict=True))) for row in ROWS[1:]).encode(),
    "JSON": json.dumps({"data": [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]], "v": 1}).encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_same_table_however_saved(read, variant):
    dataset = read(VARIANTS[variant])
    assert [(e.id, e.modifier, e.head, e.label) for e in dataset.examples] == EXPECTED
    assert dataset == read(saved())


@pytest.mark.parametrize("pair", ["modifier,head", "head,tail", "E1,E2", "Subject,Object", "noun_1,noun_2"])
def test_argument_columns(triples, pair):
    text = f"text,{pair},relation\nThe category of Cats and mice.,mice,cat,chases\n"
    assert triples(text) == [("mice", "Cats", "chases")]


def test_a_repeated_argument_takes_the_closest_mention(read, caplog):
    (example,) = read("sentence,e1,e2,label\ntea is made in a tea pot,tea,pot,in\n").examples
    assert example.modifier_span == (17, 20)
    assert "more than once" in caplog.text and "line 2" in caplog.text


@pytest.mark.parametrize("header", ["modifier\thead\tlabel\n", ""])
def test_pairs_without_a_sentence(read, header):
    examples = read(f"{header}olive oil\tbottle\tin\ntext\tbook\tin\nsteel\tknife\tof\n").examples
    assert [(e.modifier, e.head, e.has_sentence) for e in examples][:2] == [
        ("olive oil", "bottle", False),
        ("text", "book", False),
    ]


@pytest.mark.parametrize("header", ["", "sentence\n", "My sentences\n"])
def test_commas_in_a_list_of_sentences_are_no_separators(read, header):
    (task,) = read(f"{header}Now, <e1>a</e1> is <e2>b</e2>.\nThen, <e1>c</e1> is <e2>d</e2>.\n").tasks
    assert [e.text for e in task.unlabelled] == ["Now, a is b.", "Then, c is d."]


def test_semicolons_win_over_commas_in_the_text(triples):
    text = "Well, <e1>a</e1> <e2>b</e2>;x\nSo, <e1>c</e1> <e2>d</e2>;y\n"
    assert triples(text, name="t.csv") == [("a", "b", "x"), ("c", "d", "y")]


def test_a_few_labels_among_bare_sentences(triples):
    text = "<e1>a</e1> <e2>b</e2>\tx\n" + "<e1>c</e1> <e2>d</e2>\t\n" * 6
    assert [label for *_, label in triples(text)] == ["x", *[None] * 6]


def test_raw_quotes_do_not_swallow_rows(triples):
    assert triples('x\t"A <e1>a</e1> <e2>b</e2>\ny\t<e1>c</e1> <e2>d</e2>"\n') == [("a", "b", "x"), ("c", "d", "y")]


def test_split_task_and_extra_columns(read):
    dataset = read(
        "id,e1,e2,relation,label,split,annotator\n"
        "1,a,b,Part,true,Train,kim\n2,c,d,Part,false,train,\n1,e,f,Part,true,TEST,\n1,g,h,Cause,,train,\n"
    )
    sizes = [(task.name, len(task.train), len(task.test), len(task.unlabelled)) for task in dataset.tasks]
    assert sizes == [("Part", 2, 1, 0), ("Cause", 0, 0, 1)]
    assert dataset.examples[0].notes == (("annotator", "kim"),)


def test_numbered_labels_are_named_only_by_metadata(triples):
    columns = {"sentence": ["<e1>a</e1> <e2>b</e2>"] * 3, "relation": [1, 0, -1]}
    info = {"info": {"features": {"relation": {"names": ["Other", "Made-Of"], "_type": "ClassLabel"}}}}
    assert [t[2] for t in triples(parquet(columns, {"huggingface": json.dumps(info)}))] == ["Made-Of", "Other", None]
    assert [t[2] for t in triples(parquet(columns))] == ["1", "0", "-1"]


def test_workbook_cells_read_as_they_show(read, caplog):
    header = ["id", "e1", "e2", "label"]
    content = workbook(train=[header, [7.0, "a", "b", True]], test=[header, [1, "c", "d", "=A1"]], about=[["Hi"]])
    (task,) = read(content).tasks
    assert [(e.id, e.label) for e in task.train] == [("7", "TRUE")]
    assert [e.part for e in task.unlabelled] == ["test"]
    assert "1 formula with no saved result" in caplog.text


def test_unclear_columns_need_a_choice():
    files = [("t.csv", b"Satz,A,B,Klasse\nHoney in a jar,Honey,jar,in\n")]
    with pytest.raises(RelSimError, match="Satz, A, B, Klasse"):
        assemble("t", read_files(files))
    choice = ColumnChoice.parse(["sentence=satz", "modifier=B", "head=2", "label=Klasse"])
    (example,) = assemble("t", read_files(files, {"": choice})).dataset.examples
    assert (example.modifier, example.head, example.label) == ("jar", "Honey", "in")


def test_choosing_the_arguments_keeps_the_sentence():
    files = [("t.csv", b"sentence,A,B,label\nHoney in a jar,Honey,jar,in\n")]
    (example,) = assemble("t", read_files(files, {"": ColumnChoice.parse(["modifier=A", "head=B"])})).dataset.examples
    assert (example.text, example.has_sentence, example.label, example.notes) == ("Honey in a jar", True, "in", ())


def test_no_label_is_guessed_under_a_header(read, caplog):
    (task,) = read("sentence,genre\n<e1>a</e1> <e2>b</e2>,news\n<e1>c</e1> <e2>d</e2>,news\n").tasks
    assert [e.notes for e in task.unlabelled] == [(("genre", "news"),)] * 2
    assert "If one of 'genre' is the label" in caplog.text


def test_a_marker_without_its_partner_is_text(read):
    (example,) = read("label\tsentence\nbeats\t<< Tea >> >> water, like [[ [3H]coffee ]]\n").examples
    assert (example.text, example.modifier, example.head) == ("Tea >> water, like [3H]coffee", "Tea", "[3H]coffee")


def test_masks_are_typed_arguments(read, caplog):
    first, _ = read("@DISEASE$ follows a fault in @GENE$.\t1\n@GENE$ is not tied to @DISEASE$.\t0\n").examples
    assert (first.modifier, first.head, first.types, first.label) == ("@DISEASE$", "@GENE$", ("DISEASE", "GENE"), "1")
    assert "no nouns to mine" in caplog.text


def test_type_columns(read):
    (example,) = read("subj,obj,subj_type,obj_type,label\nmill,flour,PLACE,GOOD,makes\n").examples
    assert (example.types, example.notes) == (("PLACE", "GOOD"), ())


def test_bad_rows_are_listed_and_can_be_skipped(read, problems, caplog):
    text = (
        "id,sentence,label\n"
        '1,"<e1>a</e1>\n<e2>b</e2>",x\n'
        "2,<e1>a</e1> b,x\n"
        '3,"<e1>a</e1> <e2>b</e2>,x\n'
        "1,<e1>c</e1> <e2>d</e2>,x\n"
        "5,<e1>c</e1> <e2>d</e2>, too,x\n"
        f"6,<e1>c</e1> <e2>d</e2>{' long' * 1000},x\n"
        '7,"<e1>e</e1> <e2>f</e2>",y\n'
    )
    causes = ["lacks <e2>", "quote is not closed", "already used on line 2", "4 cells", "limit is 5,000"]
    for number, ((place, cause), expected) in enumerate(zip(problems(text), causes, strict=True), 4):
        assert place == f"line {number}" and expected in cause
    assert [e.id for e in read(text, name="t.csv", skip_bad=True).examples] == ["1", "7"]
    assert "t.csv, line 8" in caplog.text


def test_a_bad_first_row_is_not_taken_for_a_header(problems):
    text = "x\tno tags\nx\t<e1>a</e1> <e2>b</e2>\ny\t<e1>c</e1> <e2>d</e2>\n"
    assert [place for place, _ in problems(text)] == ["line 1"]
