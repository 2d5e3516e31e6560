"""Where files live: what ships with RelSim, what can be recomputed, and what the user made."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and cache/ inside the package; a checkout has them beside it.
APP_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SHIPPED_CACHE = APP_ROOT / "cache"


def data_dir(*parts: str) -> Path:
    """A folder for what the user made and nothing can recompute."""
    return _folder("data", platformdirs.user_data_path("relsim"), parts)


def cache_dir(*parts: str) -> Path:
    """A folder for what can be recomputed."""
    return _folder("cache", platformdirs.user_cache_path("relsim"), parts)


def _folder(kind: str, platform_default: Path, parts: tuple[str, ...]) -> Path:
    home = os.environ.get("RELSIM_HOME")
    folder = (Path(home).expanduser() / kind if home else platform_default).joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
