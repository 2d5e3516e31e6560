"""The folder that holds what a user made and nothing can recompute."""

from dataclasses import dataclass
from pathlib import Path

import platformdirs

from relsim_core.paths import home_folder


@dataclass(frozen=True)
class Workspace:
    """A command, a page or a public function finds it once, and passes it to whatever reads or writes there."""

    root: Path

    def __post_init__(self) -> None:
        object.__setattr__(self, "root", Path(self.root).expanduser())

    @classmethod
    def default(cls) -> "Workspace":
        """`data/` in `RELSIM_HOME`, or else the platform's folder for user data."""
        return cls(home_folder("data") or platformdirs.user_data_path("relsim"))

    def path(self, *parts: str) -> Path:
        """Where something is kept. Nothing is created, so reading works in a read-only workspace."""
        return self.root.joinpath(*parts)

    def folder(self, *parts: str) -> Path:
        """A folder to write in. The workspace itself is open to its owner only."""
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path(*parts).mkdir(parents=True, exist_ok=True)
        return self.path(*parts)
