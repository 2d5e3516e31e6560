"""Load a dataset by name or path."""

import re
from pathlib import Path

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.decoding import decode
from relsim_core.data.markup import parse_tagged, untag

_SAMPLES = Path(__file__).parent / "samples"
_RECORD = re.compile(r'^(\d+)[ \t]+"(.*)"[ \t\r]*$\n?(?!\d+\s+")(.*)', re.M)
_RELATION = re.compile(r'([\w-]+)\((e[12]), ?e[12]\) *= *"(true|false)"')


def available_datasets() -> list[str]:
    return ["sample", "sample-multiway", "semeval2007", "semeval2010"]


def dataset_stamp(name_or_path: str | Path) -> str:
    return str(name_or_path)


def load_dataset(name_or_path: str | Path, test: str | Path | None = None, skip_bad: bool = False) -> Dataset:
    import os

    path = Path(name_or_path)
    if str(path).startswith("sample"):
        path = _SAMPLES / path
    elif str(path).startswith("semeval"):
        path = os.environ["RELSIM_TEST_DATA"] / path
    tasks: dict[str, dict[str, list[Example]]] = {}
    for file in sorted(path.rglob("*.[tT][xX][tT]")):
        part = "train" if "train" in file.name.lower() else "test"
        for id, sentence, second in _RECORD.findall(decode(file.read_bytes())):
            if match := _RELATION.search(second):
                text, e1, e2 = untag(sentence)
                task, example = (
                    match[1],
                    Example(id, text, *((e1, e2) if match[2] == "e1" else (e2, e1)), match[3]),
                )
            elif second.strip() and "WordNet" not in second:
                task, example = path.name, parse_tagged(sentence, id, second.strip())
            else:
                continue
            tasks.setdefault(task, {"train": [], "test": []})[part].append(example)
    found = tuple(Task(name, tuple(p["train"]), tuple(p["test"])) for name, p in tasks.items())
    return Dataset(path.name, found, benchmark=path.name if path.name.startswith("semeval") else None)
