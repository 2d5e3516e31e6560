"""Settings that the user saved by name for one dataset: a JSON file each."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from relsim_core.data.dataset import Dataset
from relsim_core.errors import RelSimError
from relsim_core.models.config import Config
from relsim_core.models.neighbours.weights import Weights
from relsim_core.storage import read_versioned, write_versioned
from relsim_core.workspace.store import Workspace

FORMAT_VERSION = 2
_FOLDER = "settings"


@dataclass(frozen=True)
class SavedSettings:
    system: str
    source: str
    """What `--source` calls the evidence that they were tuned on."""
    tasks: Mapping[str, Mapping[str, Any]]
    """Each task's options, as `Config.with_options` takes them."""
    dataset_id: str = ""
    dataset_name: str = ""
    """Empty, as is the id, if the file is of version 1. Those go by the names of their tasks alone."""
    guided_by_test: bool = False

    @classmethod
    def of(cls, dataset: Dataset, configs: Mapping[str, Config], source: str, guided_by_test: bool = False) -> Self:
        """From each task's config."""
        tasks = {task: config.to_dict()["options"] for task, config in configs.items()}
        return cls(next(iter(configs.values())).system, source, tasks, dataset.id, dataset.name, guided_by_test)

    def fits(self, dataset: Dataset) -> bool:
        return self._is_for(dataset) and any(task.name in self.tasks for task in dataset.tasks)

    def options_for(self, dataset: Dataset, task: str) -> dict[str, Any]:
        if not self._is_for(dataset):
            other = f"other data named {dataset.name}" if dataset.name == self.dataset_name else self.dataset_name
            raise RelSimError(f"Those settings were tuned on {other}, not on this data. Tune and save some for it.")
        if task not in self.tasks:
            raise RelSimError(f"The saved settings have none for task {task!r}, only for: {', '.join(self.tasks)}.")
        return dict(self.tasks[task])

    def _is_for(self, dataset: Dataset) -> bool:
        if self.dataset_id and dataset.id:
            return self.dataset_id == dataset.id
        return self.dataset_name in ("", dataset.name)


def saved_names(workspace: Workspace, dataset: Dataset) -> list[str]:
    """Of the settings that fit this dataset."""
    names = []
    for name in _all_names(workspace):
        # A damaged file is reported when it is asked for by name.
        with suppress(RelSimError):
            if load_settings(workspace, name).fits(dataset):
                names.append(name)
    return names


def save_settings(workspace: Workspace, name: str, settings: SavedSettings, replace: bool = False) -> None:
    """Even with `replace`, another dataset's settings stay."""
    path = _path(workspace, name)
    if path.exists():
        if not replace:
            raise RelSimError(f"There are settings named {name!r} already. Choose another name, or replace them.")
        if (old := load_settings(workspace, name)).dataset_id not in ("", settings.dataset_id):
            raise RelSimError(f"The settings named {name!r} belong to {old.dataset_name}. Choose another name.")
    workspace.folder(_FOLDER)
    write_versioned(path, FORMAT_VERSION, asdict(settings))


def load_settings(workspace: Workspace, name: str) -> SavedSettings:
    path = _path(workspace, name)
    if not path.exists():
        raise RelSimError(f"No settings are saved as {name!r}. Saved: {', '.join(_all_names(workspace)) or 'none'}.")
    with read_versioned(path, FORMAT_VERSION, "Delete it, and save the settings again on the Tune page.") as stored:
        return _from_version_1(stored) if stored.pop("version") == 1 else SavedSettings(**stored)


def _from_version_1(stored: Mapping[str, Any]) -> SavedSettings:
    """It held the `neighbours` system's settings, tuned on the model's evidence for the bare nouns."""
    tasks = {
        task: {**setting, "weights": str(Weights(**setting["weights"])), "measure": stored["measure"]}
        for task, setting in stored["tasks"].items()
    }
    return SavedSettings("neighbours", "model", tasks)


def _all_names(workspace: Workspace) -> list[str]:
    return sorted(path.stem for path in workspace.path(_FOLDER).glob("*.json"))


def _path(workspace: Workspace, name: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise RelSimError(f"A name is up to 60 letters, digits, spaces, dots and dashes; got {name!r}.")
    return workspace.path(_FOLDER, f"{name}.json")
