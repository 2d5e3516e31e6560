"""Time to load a large file in each format."""

import argparse
import io
import json
import logging
import random
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks._shared import seconds
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.writing import export
from relsim_core.workspace.loading import load_dataset

TARGET_SECONDS = 5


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


def doccano(items: list[Example]) -> bytes:
    def record(e: Example) -> dict:
        spans = enumerate((e.modifier_span, e.head_span))
        entities = [{"id": i, "start_offset": a, "end_offset": b, "label": "N"} for i, (a, b) in spans]
        return {"text": e.text, "entities": entities, "relations": [{"from_id": 0, "to_id": 1, "type": e.label}]}

    return "\n".join(json.dumps(record(e)) for e in items).encode()


def label_studio(items: list[Example]) -> bytes:
    def task(e: Example) -> dict:
        result: list[dict] = [
            {"id": id, "type": "labels", "value": {"start": a, "end": b, "text": e.text[a:b], "labels": ["N"]}}
            for id, (a, b) in (("m", e.modifier_span), ("h", e.head_span))
        ]
        result.append({"type": "relation", "from_id": "m", "to_id": "h", "direction": "right", "labels": [e.label]})
        return {"id": int(e.id), "data": {"text": e.text}, "annotations": [{"result": result}]}

    return json.dumps([task(e) for e in items]).encode()


def brat(items: list[Example]) -> dict[str, bytes]:
    """Documents of 100 sentences."""
    files = {}
    for first in range(0, len(items), 100):
        text, lines = "", []
        for e in items[first : first + 100]:
            for side, (a, b) in enumerate((e.modifier_span, e.head_span)):
                lines.append(f"T{e.id}{side}\tN {len(text) + a} {len(text) + b}\t{e.text[a:b]}")
            lines.append(f"R{e.id}\t{e.label} Arg1:T{e.id}0 Arg2:T{e.id}1")
            text += e.text + "\n"
        files |= {f"{first}.txt": text.encode(), f"{first}.ann": "\n".join(lines).encode()}
    return files


MAKERS: dict[str, Callable[[list[Example]], bytes | dict[str, bytes]]] = {
    "SemEval-2007": semeval2007,
    "SemEval-2010": partial(written, format="semeval"),
    "CSV, tagged": partial(written, format="csv"),
    "CSV, argument columns": lambda items: table(items).to_csv(index=False).encode(),
    "TSV": partial(written, format="tsv"),
    "JSON Lines table": lambda items: table(items).to_json(orient="records", lines=True).encode(),
    "OpenNRE": partial(written, format="opennre"),
    "TACRED": partial(written, format="tacred"),
    "FewRel": fewrel,
    "doccano": doccano,
    "Label Studio": label_studio,
    "brat": brat,
    "Parquet": lambda items: table(items).to_parquet(),
}


def check_load(folder: Path, count: int) -> None:
    assert len(load_dataset(folder).examples) == count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--full", action="store_true", help="also time xlsx, beside pandas.read_excel")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    items = examples(options.records)
    print(f"{options.records:,} records; the target is {TARGET_SECONDS} s for 100,000 in a text format")
    print(f"{'format':24}{'MB':>6}{'s':>8}")
    for name, make in (MAKERS | ({"xlsx": partial(written, format="xlsx")} if options.full else {})).items():
        made = make(items)
        files = made if isinstance(made, dict) else {"data": made}
        with tempfile.TemporaryDirectory() as folder:
            for file, content in files.items():
                Path(folder, file).write_bytes(content)
            wall = seconds(partial(check_load, Path(folder), len(items)))
        print(f"{name:24}{sum(map(len, files.values())) / 1e6:6.0f}{wall:8.2f}", flush=True)
        if name == "xlsx":
            wall = seconds(partial(pd.read_excel, io.BytesIO(files["data"]), dtype=str))
            print(f"{'  pandas.read_excel':30}{wall:8.2f}")


if __name__ == "__main__":
    main()
