import io

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relsim_core.data.answers import read_answers, write_answers
from relsim_core.data.decoding import decode
from relsim_core.data.markup import parse_tagged, tagged
from relsim_core.data.spreadsheet import guard, table_to_csv, table_to_xlsx, unguard
from relsim_core.errors import RelSimError


@given(st.text("ab <>\"',éñü😀🔬“”€\r\n", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_unicode_is_never_taken_for_windows_1252(text, encoding):
    text = f"<e1>café</e1> charset=cp1252 {text}"
    assert decode(text.encode(encoding)) == text


@given(st.lists(st.text("a <\n", max_size=3), min_size=5, max_size=5))
def test_the_short_cut_for_plain_tags_changes_nothing(pieces):
    def outcome(template):
        try:
            return parse_tagged(template.format(*pieces))
        except RelSimError as error:
            return str(error)

    assert outcome("{}<e1>{}</e1>{}<e2>{}</e2>{}") == outcome("{}<E1>{}</E1>{}<E2>{}</E2>{}")


def test_windows_1252_is_read():
    assert decode(",éé “so” €5".encode("cp1252")) == ",éé “so” €5"


@pytest.mark.parametrize(
    ("marked", "text", "modifier", "head"),
    [
        ("The<e1> staff </e1> of <e2> shops </e2>.", "The staff of shops.", "staff", "shops"),
        ("<e1> tea </e1><e2> pots </e2>broke", "tea pots broke", "tea", "pots"),
        ("A <E2>nest</E2> of <E1>dry twigs</E1>", "A nest of dry twigs", "dry twigs", "nest"),
        ("The <e2><e1>oak</e1> door</e2>.", "The oak door.", "oak", "oak door"),
        ("<e1>bee</e1><e2>hive</e2>", "beehive", "bee", "hive"),
    ],
)
def test_tags_mark_the_arguments(marked, text, modifier, head):
    example = parse_tagged(marked)
    assert (example.text, example.modifier, example.head) == (text, modifier, head)
    assert parse_tagged(tagged(example)) == example


@pytest.mark.parametrize(
    ("marked", "cause"),
    [
        ("<e1>a</e1> <e2>b", "lacks </e2>"),
        ("<e1>a <e2>b</e1> c</e2>", "crossed"),
        ("<e1>a</e1> <e1>b</e1> <e2>c</e2>", "more than once"),
        ("<e1>a</e1> <e2> </e2>", "nothing inside <e2>"),
    ],
)
def test_bad_tags_name_their_cause(marked, cause):
    with pytest.raises(RelSimError, match=cause):
        parse_tagged(marked)


@given(st.text("'=+-@1a\t"))
def test_guarding_is_reversible(cell):
    assert unguard(guard(cell)) == cell
    assert not guard(cell).startswith(("=", "@"))


def test_downloads_hold_no_formula():
    table = pd.DataFrame({"=label": ["=1+1", "-1", None], "score": [0.5, -2, None]})
    assert table_to_csv(table).decode("utf-8-sig").splitlines() == ["'=label,score", "'=1+1,0.5", "-1,-2.0", ","]
    sheet = openpyxl.load_workbook(io.BytesIO(table_to_xlsx(table))).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), (0.5, "n")]


def test_answers_round_trip(tmp_path):
    answers = {"007": "NA", "8": "made of"}
    write_answers(tmp_path / "answers", answers)
    assert read_answers(tmp_path / "answers") == answers


@pytest.mark.parametrize(
    ("text", "message"),
    [("1\ta\n\n1\tb\n", "line 3.*already on line 1"), ("1\ta\r\n2\r\n", "line 2"), ("\n", "empty")],
)
def test_bad_answers_name_their_line(tmp_path, text, message):
    (tmp_path / "answers").write_bytes(text.encode())
    with pytest.raises(RelSimError, match=message):
        read_answers(tmp_path / "answers")
