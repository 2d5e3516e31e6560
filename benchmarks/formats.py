"""Time to load large files in each format, and to refuse files that are made to exhaust the machine."""

import argparse
import gzip
import io
import json
import logging
import random
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks import _documents
from benchmarks._shared import seconds
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.spreadsheet import rows_to_xlsx
from relsim_core.data.writing import export
from relsim_core.errors import RelSimError
from relsim_core.workspace.loading import load_dataset


def examples(count: int) -> list[Example]:
    """The sample's sentences, each lengthened by random words so that no two are alike."""
    rng = random.Random(0)
    base = load_dataset("sample-multiway").tasks[0].train
    words = [word for example in base for word in example.text.split()] + ["café", "😀", '"so"']
    return [
        replace(e, id=str(i), text=f"{e.text} {' '.join(rng.choices(words, k=10))}", notes=())
        for i, e in enumerate(rng.choices(base, k=count), 1)
    ]


def written(items: list[Example], format: str) -> bytes:
    return export(Dataset("d", (Task("d", tuple(items)),)), format).content


def semeval2007(items: list[Example]) -> bytes:
    return written([replace(e, label=str(e.label == "Other").lower()) for e in items], "semeval")


def table(items: list[Example]) -> pd.DataFrame:
    rows = [(e.text, e.modifier, e.head, e.label) for e in items]
    return pd.DataFrame(rows, columns=["sentence", "modifier", "head", "label"])


def fewrel(items: list[Example]) -> bytes:
    groups: dict[str, list[dict]] = {}
    for r in json.loads(written(items, "tacred")):
        h, t = (["", "Q1", [list(range(r[f"{x}_start"], r[f"{x}_end"] + 1))]] for x in ("subj", "obj"))
        groups.setdefault(r["relation"], []).append({"tokens": r["token"], "h": h, "t": t})
    return json.dumps(groups).encode()


RECORD_FORMATS: dict[str, Callable[[list[Example]], bytes]] = {
    "SemEval-2007": semeval2007,
    "SemEval-2010": partial(written, format="semeval"),
    "CSV, tagged": partial(written, format="csv"),
    "CSV, argument columns": lambda items: table(items).to_csv(index=False).encode(),
    "TSV": partial(written, format="tsv"),
    "JSON Lines table": lambda items: table(items).to_json(orient="records", lines=True).encode(),
    "OpenNRE": partial(written, format="opennre"),
    "TACRED": partial(written, format="tacred"),
    "FewRel": fewrel,
    "Parquet": lambda items: table(items).to_parquet(),
}


def load_time(content: bytes) -> tuple[float, Dataset]:
    loaded = []
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "data")).write_bytes(content)
        return seconds(lambda: loaded.append(load_dataset(path))), loaded[0]


def time_records(size: int) -> None:
    items = examples(size)
    print(f"{f'{size:,} records':24}{'MB':>6}{'s':>8}")
    for name, make in RECORD_FORMATS.items():
        wall, dataset = load_time(content := make(items))
        assert len(dataset.examples) == size
        print(f"{name:24}{len(content) / 1e6:6.0f}{wall:8.2f}", flush=True)


def time_documents(size: int) -> None:
    small, large = (_documents.annotated(mentions) for mentions in (size // 10, size))
    print(f"{f'{size:,} mentions':24}{'examples':>10}{'s':>8}{'a tenth':>9}")
    for name, make in _documents.FORMATS.items():
        tenth, _ = load_time(make(small))
        wall, dataset = load_time(make(large))
        assert sum(len(d.mentions) for d in dataset.documents) == sum(len(d.mentions) for d in large.documents)
        print(f"{name:24}{len(dataset.examples):10,}{wall:8.2f}{tenth:9.2f}", flush=True)


def time_workbook(size: int) -> None:
    content = written(examples(size), "xlsx")
    ours, _ = load_time(content)
    theirs = seconds(partial(pd.read_excel, io.BytesIO(content)))
    print(
        f"A workbook of {size:,} rows: {ours:.2f} s; pandas.read_excel {theirs:.2f} s, {theirs / ours:.1f} times that"
    )


def workbook_with(sheet: str, strings: str = "") -> bytes:
    """A workbook whose sheet has these rows, and whose shared strings start with these."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(rows_to_xlsx([["a"]]))) as plain, zipfile.ZipFile(out, "w", 8) as changed:
        for part in plain.namelist():
            xml = plain.read(part).decode().replace("</sheetData>", f"{sheet}</sheetData>")
            changed.writestr(part, xml.replace("<si>", f"{strings}<si>"))
    return out.getvalue()


def bombs() -> Iterator[tuple[str, bytes]]:
    for name, start, unit in [
        ("commas", b"", b","),
        ("line ends", b"", b"\n"),
        ("spaces", b"", b" "),
        ("{} lines", b"", b"{}\n"),
        ("{} in a list", b'{"a":[', b"{},"),
        ("short rows", b"modifier,head,label\n", b"a,b,x\n"),
        ("bad rows", b"sentence,label\n<e1>a</e1> <e2>b</e2>,x\n", b"no tags in this one" * 5 + b",x\n"),
        ("tagged rows", b"", b'1\t"<e1>a</e1> <e2>b</e2>"\n'),
    ]:
        yield name, gzip.compress(start + unit * (199_000_000 // len(unit)))
    far_cells = (f'<row r="{i}"><c r="XFD{i}"><v>1</v></c></row>' for i in range(2, 100_000))
    yield "cells in column XFD", workbook_with("".join(far_cells))
    uses = (f'<row r="{i}"><c r="A{i}" t="s"><v>0</v></c></row>' for i in range(2, 100_000))
    yield "one huge shared string", workbook_with("".join(uses), f"<si><t>{'a' * 10_000_000}</t></si>")
    column = pa.DictionaryArray.from_arrays(pa.array([0] * 500_000), pa.array(["a" * 10_000_000]))
    pq.write_table(pa.table({"sentence": column}), out := io.BytesIO(), store_schema=False, compression="zstd")
    yield "a Parquet dictionary", out.getvalue()


def refuse(path: Path) -> tuple[float, int, str]:
    """Processor seconds, and the peak megabytes of the process."""
    start = time.process_time()
    try:
        load_dataset(path)
    except RelSimError as error:
        peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
        return time.process_time() - start, peak >> 10, str(error)
    raise AssertionError(f"{path} was not refused")


def time_refusals(size: int) -> None:
    print(f"{'refused':24}{'s':>8}{'MB':>6}")
    for name, content in bombs():
        with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            (path := Path(folder, "data")).write_bytes(content)
            took, peak, message = fresh.submit(refuse, path).result()
        print(f"{name:24}{took:8.2f}{peak:6}  {message[:70]}", flush=True)


PARTS = {"records": time_records, "documents": time_documents, "workbook": time_workbook, "refusals": time_refusals}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--size", type=int, default=100_000, help="records, or mentions")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    for name in [options.only] if options.only else PARTS:
        PARTS[name](options.size)


if __name__ == "__main__":
    main()
