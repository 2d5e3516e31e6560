"""Nearest-neighbour settings that the user saved by name: one JSON file each."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from relsim_core.errors import RelSimError
from relsim_core.models.neighbours.weights import Setting, Weights
from relsim_core.paths import data_dir
from relsim_core.storage import read_versioned, write_versioned

FORMAT_VERSION = 1


@dataclass(frozen=True)
class SavedSettings:
    measure: str
    tasks: Mapping[str, Setting]

    def of_task(self, name: str) -> Setting:
        if name not in self.tasks:
            raise RelSimError(f"The saved settings have none for task {name!r}, only for: {', '.join(self.tasks)}.")
        return self.tasks[name]


def saved_names() -> list[str]:
    return sorted(path.stem for path in data_dir("settings").glob("*.json"))


def save_settings(name: str, settings: SavedSettings, replace: bool = False) -> None:
    if _path(name).exists() and not replace:
        raise RelSimError(f"There are settings named {name!r} already. Choose another name, or replace them.")
    write_versioned(_path(name), FORMAT_VERSION, asdict(settings))


def load_settings(name: str) -> SavedSettings:
    path = _path(name)
    if not path.exists():
        raise RelSimError(f"No settings are saved as {name!r}. Saved: {', '.join(saved_names()) or 'none'}.")
    with read_versioned(path, FORMAT_VERSION, "Save the settings again on the Tune page.") as stored:
        tasks = {task: Setting(**{**s, "weights": Weights(**s["weights"])}) for task, s in stored["tasks"].items()}
        return SavedSettings(stored["measure"], tasks)


def _path(name: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise RelSimError(f"A name is up to 60 letters, digits, spaces, dots and dashes; got {name!r}.")
    return data_dir("settings") / f"{name}.json"
