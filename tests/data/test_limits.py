"""Small files that would unpack to more than a machine holds are refused before they are read."""

import gzip
import io
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from relsim_core.data import limits
from relsim_core.data.spreadsheet import rows_to_xlsx
from relsim_core.errors import RelSimError


def workbook_with(rows, strings=""):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(rows_to_xlsx([["a"]]))) as plain, zipfile.ZipFile(out, "w") as changed:
        for part in plain.namelist():
            xml = plain.read(part).decode().replace("</sheetData>", f"{rows}</sheetData>")
            changed.writestr(part, xml.replace("<si>", f"{strings}<si>"))
    return out.getvalue()


@pytest.mark.parametrize(
    ("unit", "message"),
    [(b",", "separators"), (b"\n", "lines"), (b"\r", "lines"), (b"{}\n", "lines"), (b"[{}]", "objects and lists")],
)
def test_a_flood_of_one_thing(read, unit, message):
    with pytest.raises(RelSimError, match=f"limit of .* {message}"):
        read(unit * (42_000_000 // len(unit)))


def test_an_archive_of_nothing_but_repetition(read):
    with pytest.raises(RelSimError, match="100 times its size"):
        read(gzip.compress(b"<e1>a</e1> <e2>b</e2>,x\n" * 100_000) * 80)


@pytest.mark.parametrize(("cell", "message"), [("XFD2", "1,000 columns"), ("ZZ1048576", "blank ones included")])
def test_a_cell_far_from_the_others(read, cell, message):
    with pytest.raises(RelSimError, match=message):
        read(workbook_with(f'<row><c r="{cell}"><v>1</v></c></row>'))


def test_a_far_cell_that_is_only_formatted_does_no_harm(read):
    with pytest.raises(RelSimError, match="cannot tell where the arguments are"):
        read(workbook_with('<row r="1048576"><c r="XFD1048576" s="0"/></row>'))


def test_one_long_string_in_every_row(read):
    long = "a" * limits.MEGABYTE
    uses = "".join(f'<row r="{i}"><c r="A{i}" t="s"><v>0</v></c></row>' for i in range(2, 1000))
    column = pa.DictionaryArray.from_arrays(pa.array([0] * 1000), pa.array([long]))
    nested = pa.ListArray.from_arrays(pa.array(range(1001)), column)
    files = [workbook_with(uses, f"<si><t>{long}</t></si>")]
    for array in (column, nested):
        pq.write_table(pa.table({"sentence": array}), out := io.BytesIO(), store_schema=False)
        files.append(out.getvalue())
    for content in files:
        with pytest.raises(RelSimError, match="unpacks to more than"):
            read(content)


def test_a_file_of_nothing_but_bad_records(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BAD_RECORDS", 3)
    with pytest.raises(RelSimError, match=r"3 bad records. The first: file, line 3: .* no <e1>"):
        read("sentence,label\n<e1>a</e1> <e2>b</e2>,x\n" + "a b,x\n" * 9, skip_bad=True)
