"""Data outside the workspace: the samples that ship, and users' files."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from relsim_core.data.dataset import Dataset
from relsim_core.data.files import files_at, paths_in, stem
from relsim_core.data.formats.recognise import Choices
from relsim_core.data.importing import Imported, assemble, read_files

SAMPLE_CREDIT = "Model-written and model-labelled."
_SAMPLES = Path(__file__).parents[1] / "data" / "samples"


def read_path(
    path: Path, choices: Choices | None = None, unlinked: str | None = None, symmetric: Sequence[str] = ()
) -> Imported:
    name = path.resolve().name if path.is_dir() else stem(path.name)
    return assemble(name, read_files(files_at(path), choices), unlinked, symmetric)


def read_sample(name: str) -> Dataset:
    return with_id(replace(read_path(_SAMPLES / name).dataset, credit=SAMPLE_CREDIT), name)


def with_id(dataset: Dataset, id: str) -> Dataset:
    return replace(dataset, id=id, tasks=tuple(replace(task, dataset=id) for task in dataset.tasks))


def files_stamp(path: Path) -> str:
    """Changes when the files at a path do, without reading them."""
    states = [(str(p), (s := p.stat()).st_size, s.st_mtime_ns, s.st_ino) for p in paths_in(path.resolve())]
    return hashlib.blake2b(ascii(states).encode(), digest_size=12).hexdigest()
