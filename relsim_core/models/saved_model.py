"""Fitted systems in one file: a zip of `model.json` and the arrays that it names. Nothing in it is ever run."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np
from scipy import sparse

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.errors import RelSimError
from relsim_core.models.base import State, System
from relsim_core.storage import atomic_write

FORMAT_VERSION = 2
_INDEX = "model.json"
_ARRAY, _SPARSE = "$array", "$sparse"


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted system for each task. With one task, it predicts as that system does."""

    systems: Mapping[str, System]
    name: str = "model"
    """Of the data that it learned from."""
    extras: Mapping[str, State] = field(default_factory=dict)
    """What else was learned, such as a mention finder."""

    def only(self, task: str) -> Self:
        name = self.training.task(task).name
        return replace(self, systems={name: self.systems[name]})

    @property
    def system(self) -> System:
        if len(self.systems) > 1:
            raise RelSimError(
                f"This model has a system for each task. Choose from `systems`: {', '.join(self.systems)}."
            )
        return next(iter(self.systems.values()))

    @property
    def training(self) -> Dataset:
        """The examples that it learned from."""
        return Dataset(self.name, tuple(Task(task, system.train_) for task, system in self.systems.items()))

    @property
    def classes_(self) -> np.ndarray:
        return self.system.classes_

    def predict(self, examples: Sequence[Example]) -> np.ndarray:
        return self.system.predict(examples)

    def predict_proba(self, examples: Sequence[Example]) -> np.ndarray | None:
        return self.system.predict_proba(examples)


def save(model: Model | System, path: str | Path) -> None:
    with atomic_write(Path(path).expanduser()) as scratch, scratch.open("wb") as file:
        _write(model, file)


def model_bytes(model: Model | System) -> bytes:
    file = io.BytesIO()
    _write(model, file)
    return file.getvalue()


def is_model(path: str | Path) -> bool:
    """Whether a file starts as a saved model does, even if the rest is cut off."""
    try:
        with Path(path).expanduser().open("rb") as file:
            start = file.read(64)
    except (OSError, ValueError, RuntimeError):
        return False
    return start.startswith(b"PK") and _INDEX.encode() in start


def load(path: str | Path) -> Model:
    path = Path(path).expanduser()
    if not is_model(path):
        found = "is not a RelSim model" if path.exists() else "does not exist"
        raise RelSimError(f"{path} {found}. `relsim train DATA --out MODEL` writes a model.")
    return read_model(path, str(path))


def read_model(file: Path | BinaryIO, name: str) -> Model:
    """`name` is what messages call the file."""
    try:
        with zipfile.ZipFile(file) as archive:
            index = archive.read(_INDEX)
            if json.loads(index)["version"] > FORMAT_VERSION:
                raise RelSimError(f"{name} was saved by a newer RelSim. Upgrade RelSim to open it.")
            stored = json.loads(index, object_hook=lambda value: _with_arrays(value, archive))
        systems = {task: System.restored(state) for task, state in stored["systems"].items()}
        return Model(systems, stored["name"], stored["extras"])
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise RelSimError(f"{name} is damaged, or is not a RelSim model. Copy it or train it again.") from error


def _write(model: Model | System, file: BinaryIO) -> None:
    if isinstance(model, System):
        model = Model({"task": model})
    arrays: list[np.ndarray] = []

    def named(value: object) -> object:
        if isinstance(value, sparse.csr_array):
            return {_SPARSE: [value.data, value.indices, value.indptr], "shape": value.shape}
        if isinstance(value, np.ndarray):
            arrays.append(value)
            return {_ARRAY: f"{len(arrays)}.npy"}
        if isinstance(value, np.generic):
            return value.item()
        raise TypeError(f"A model cannot hold a {type(value).__name__}.")

    systems = {task: system.state() for task, system in model.systems.items()}
    header = {"version": FORMAT_VERSION, "relsim": version("relsim"), "name": model.name}
    index = json.dumps(header | {"systems": systems, "extras": dict(model.extras)}, default=named)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_INDEX), index, zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays, 1):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)


def _with_arrays(value: dict[str, Any], archive: zipfile.ZipFile) -> object:
    if _ARRAY in value:
        with archive.open(value[_ARRAY]) as entry:
            return np.lib.format.read_array(entry, allow_pickle=False)
    if _SPARSE in value:
        matrix = sparse.csr_array(tuple(value[_SPARSE]), tuple(value["shape"]))
        # Compiled code reads these indices unchecked.
        matrix.check_format()
        return matrix
    return value
