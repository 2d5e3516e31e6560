import ast
import io
import unicodedata
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from relsim_core.commands.convert import app
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.markup import parse_tagged
from relsim_core.data.writing import export, losses
from relsim_core.workspace.loading import load_dataset
from tests.data.uploads import FAULTS, read_uploads

PIECES = [
    "tea",
    "é",
    "e\u0301",
    "😀",
    "👩‍🔬",
    '"',
    "'",
    "“",
    ",",
    ";",
    "=",
    "-",
    "@",
    "<b>",
    "$x$",
    "\\",
    "(",
    "NA",
    "0",
]
words = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)
phrases = st.lists(words, min_size=1, max_size=3).map(" ".join)
composed_phrases = phrases.map(lambda phrase: unicodedata.normalize("NFC", phrase))  # as labels are read


@st.composite
def examples(draw, labels=composed_phrases, gaps=(" ",)):
    before, first, between, second, after = (draw(phrases) for _ in range(5))
    a, b = draw(st.permutations(["e1", "e2"]))
    gap = draw(st.sampled_from(gaps))
    marked = f"{before} <{a}>{first}</{a}>{gap}{between} <{b}>{second}</{b}>{gap}{after}"
    return replace(parse_tagged(marked, label=draw(labels)), notes=(("comment", draw(phrases)),))


def numbered(items):
    return tuple(replace(example, id=f"{i:03}") for i, example in enumerate(items, 1))


def reread(dataset, format):
    return read_uploads([(dataset.name, export(dataset, format).content)])


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx", "opennre", "semeval"])
@settings(max_examples=15)
@given(st.lists(examples(), min_size=1, max_size=4))
def test_examples_round_trip(format, items):
    dataset = Dataset("d", (Task("d", numbered(items)),))
    assert reread(dataset, format) == dataset
    assert losses(dataset, format) == []


@settings(max_examples=15)
@given(st.lists(examples(), min_size=1, max_size=4))
def test_tacred_round_trips_but_for_spacing(items):
    dataset = Dataset("d", (Task("d", numbered(items)),))
    back = reread(dataset, "tacred")
    for old, new in zip(dataset.examples, back.examples, strict=True):
        assert (new.id, new.modifier, new.head, new.label) == (old.id, old.modifier, old.head, old.label)
        assert new.text.replace(" ", "") == old.text.replace(" ", "")
    assert bool(losses(dataset, "tacred")) == (back != dataset)
    assert reread(back, "tacred") == back


@settings(max_examples=15)
@given(st.lists(examples(st.sampled_from(["true", "false"])), min_size=1, max_size=3))
def test_yes_or_no_tasks_round_trip_as_semeval_2007(items):
    dataset = Dataset("d", (Task("Part-Whole", numbered(items)), Task("made of", numbered(items))))
    assert reread(dataset, "semeval") == dataset


@pytest.mark.parametrize("format", ["csv", "tsv", "xlsx", "opennre"])
@settings(max_examples=15)
@given(st.lists(examples(gaps=("", "\n", "\r\n", "\t", "\u2028")), min_size=1, max_size=2))
def test_tasks_parts_pairs_and_notes_round_trip(format, items):
    pair = replace(Example.from_pair("olive oil", "=jar", "in", "p"), notes=(("label", "old"),))
    unlabelled = numbered(replace(example, label=None) for example in items)
    tasks = (Task("a", numbered(items), (*numbered(items), pair), unlabelled), Task("b", (pair,)))
    assert reread(Dataset("d", tasks), format) == Dataset("d", tasks)


def test_an_export_says_what_it_loses():
    pair = replace(Example.from_pair("oil", "jar", "in", "1"), notes=(("annotator", "kim"),))
    broken = Example("1", "a\nb <e1>", (0, 1), (2, 3), "on")
    dataset = Dataset("d", (Task("a", (pair,), (broken,)), Task("b", (pair,))))
    said = " ".join(export(dataset, "semeval").losses)
    for loss in ("Train and test", "tasks", "numbered afresh", "annotator", "bare pair", "Line breaks", "<e1>"):
        assert loss in said
    assert export(dataset, "opennre").losses == []


def test_opennre_lines_are_python_literals():
    dataset = Dataset("d", (Task("d", (), (), (Example.from_pair("oil", "jar 😀\u2028", id="1"),)),))
    assert ast.literal_eval(export(dataset, "opennre").content.decode())["t"]["name"] == "jar 😀\u2028"


def test_spreadsheet_exports_hold_no_formula():
    dataset = Dataset("d", (Task("d", (parse_tagged("=1+<e1>a</e1> <e2>@b</e2>", "1", "=SUM(A1)"),)),))
    assert "'=1+<e1>a</e1> <e2>@b</e2>,a,'@b,'=SUM(A1)" in export(dataset, "csv").content.decode()
    sheet = openpyxl.load_workbook(io.BytesIO(export(dataset, "xlsx").content)).active
    assert {cell.data_type for cell in sheet[2]} == {"s"}


def convert(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_convert(tmp_path):
    convert("sample", tmp_path / "out.jsonl")
    assert load_dataset(tmp_path / "out.jsonl").tasks == load_dataset("sample").tasks
    for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines():
        record = ast.literal_eval(line)
        assert record["text"][slice(*record["h"]["pos"])] == record["h"]["name"]
    assert "Train and test" in convert("sample", tmp_path / "out.txt").stderr


def test_convert_never_harms_its_input_or_output(tmp_path, caplog):
    source, out = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text("sentence,label\n<e1>a</e1> <e2>b</e2>,x\n<e1>a</e1> b,y\n")
    out.write_text("kept")
    assert "overwritten" in str(convert(source, source).exception)
    assert "in.csv, line 3" in str(convert(source, out).exception) and out.read_text() == "kept"
    convert(source, out, "--skip-bad")
    assert "in.csv, line 3" in caplog.text and len(load_dataset(out).examples) == 1


def test_brat_goes_to_a_new_or_empty_folder(tmp_path):
    source, out = FAULTS / "doccano-unlinked.jsonl", tmp_path / "out"
    out.mkdir()
    assert convert(source, out, "--to", "brat").exit_code == 0
    assert sorted(path.name for path in out.iterdir()) == ["1.ann", "1.txt", "annotation.conf"]
    assert "already there" in str(convert(source, out, "--to", "brat").exception)
    assert "is a folder" in str(convert(source, out, "--to", "csv").exception)
    assert load_dataset(out).tasks[0].labels == ("made_from", "no_relation")


def test_convert_says_what_unlinked_pairs_are(tmp_path):
    source, out = FAULTS / "doccano-unlinked.jsonl", tmp_path / "out.csv"
    assert "Wrote 1 example " in convert(source, out, "--unlinked", "skip").stdout
    assert "Wrote 11 examples" in convert(source, out, "--symmetric", "made_from").stdout
