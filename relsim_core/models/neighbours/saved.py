"""Nearest-neighbour settings that the user saved by name: one JSON file each."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from relsim_core.errors import RelSimError
from relsim_core.models.neighbours.weights import Setting, Weights
from relsim_core.workspace import atomic_write, data_dir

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
    with atomic_write(_path(name)) as scratch:
        scratch.write_text(json.dumps({"version": FORMAT_VERSION, **asdict(settings)}, indent=2), "utf-8")


def load_settings(name: str) -> SavedSettings:
    path = _path(name)
    if not path.exists():
        raise RelSimError(f"No settings are saved as {name!r}. Saved: {', '.join(saved_names()) or 'none'}.")
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > FORMAT_VERSION:
            raise RelSimError(f"{path} was saved by a newer RelSim. Upgrade to open it.")
        tasks = {task: Setting(**{**s, "weights": Weights(**s["weights"])}) for task, s in stored["tasks"].items()}
        return SavedSettings(stored["measure"], tasks)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise RelSimError(f"{path} is not a RelSim settings file: {error!r}.") from error


def _path(name: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise RelSimError(f"A name is up to 60 letters, digits, spaces, dots and dashes; got {name!r}.")
    return data_dir("settings") / f"{name}.json"
