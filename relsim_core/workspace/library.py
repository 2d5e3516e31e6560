"""Imported datasets, kept in the user's data folder: a versioned JSON file each."""

from pathlib import Path
from urllib.parse import quote, unquote

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.parts import PARTS
from relsim_core.data.releases import RELEASES, identified
from relsim_core.errors import RelSimError
from relsim_core.paths import data_dir
from relsim_core.storage import read_versioned, write_versioned

VERSION = 1
SAMPLE_NAMES = ("sample", "sample-multiway")


def imported_names() -> list[str]:
    return sorted((unquote(path.stem) for path in data_dir("datasets").glob("*.json")), key=str.casefold)


def library_path(name: str) -> Path:
    return data_dir("datasets") / f"{quote(name, safe=' ')}.json"


def is_taken(name: str) -> bool:
    """Letter case does not count, as on some file systems."""
    return name.casefold() in {other.casefold() for other in (*SAMPLE_NAMES, *RELEASES, *imported_names())}


def free_name(wanted: str) -> str:
    """A name like the wanted one under which a dataset can be saved."""
    base = " ".join(wanted.replace("/", " ").replace("\\", " ").split()).lstrip(".-")
    base = base.encode()[:60].decode(errors="ignore").strip() or "my-data"
    name, number = base, 1
    while is_taken(name):
        number += 1
        name = f"{base}-{number}"
    return name


def save_dataset(dataset: Dataset, replace: bool = False) -> None:
    """Keep the dataset under its own name, by which `load_dataset` then finds it."""
    name = dataset.name
    if not name or name != name.strip() or name[0] in ".-" or not name.isprintable() or {*"/\\"} & {*name}:
        raise RelSimError(f"{name!r} cannot name a dataset: start with a letter or digit, and use no slash.")
    if len(name.encode()) > 80:
        raise RelSimError("That name is too long for a dataset: keep it to 80 plain letters.")
    if is_taken(name) and not (replace and name in imported_names()):
        raise RelSimError(f"There is already a dataset named {name!r}. Choose another name.")
    write_stored(library_path(name), dataset)


def remove_dataset(name: str) -> None:
    if name not in imported_names():
        raise RelSimError(f"There is no imported dataset named {name!r}.")
    library_path(name).unlink()


def write_stored(path: Path, dataset: Dataset) -> None:
    tasks = [
        {"name": task.name, **{part: [_row(example) for example in getattr(task, part)] for part in PARTS}}
        for task in dataset.tasks
    ]
    write_versioned(path, VERSION, {"format": "relsim-dataset", "credit": dataset.credit, "tasks": tasks}, indent=None)


def read_stored(path: Path, name: str) -> Dataset:
    with read_versioned(path, VERSION, "Import the dataset again.") as stored:
        tasks = tuple(
            Task(task["name"], *(tuple(_example(*row) for row in task[part]) for part in PARTS))
            for task in stored["tasks"]
        )
        return identified(Dataset(name, tasks, stored["credit"]))


def _row(e: Example) -> list[object]:
    return [e.id, e.text, *e.modifier_span, *e.head_span, e.label, e.has_sentence, e.notes]


def _example(
    id: str, text: str, a: int, b: int, c: int, d: int, label: str | None, has_sentence: bool, notes: list
) -> Example:
    return Example(id, text, (a, b), (c, d), label, has_sentence, tuple(map(tuple, notes)))
