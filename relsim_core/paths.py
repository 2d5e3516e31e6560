"""Where files live: what ships with RelSim, and what can be recomputed."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and cache/ inside the package; a checkout has them beside it.
APP_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SHIPPED_CACHE = APP_ROOT / "cache"


def home_folder(kind: str) -> Path | None:
    """`data/` or `cache/` in `RELSIM_HOME`, if that is set."""
    home = os.environ.get("RELSIM_HOME")
    return Path(home).expanduser() / kind if home else None


def cache_dir(*parts: str) -> Path:
    """A folder for what can be recomputed."""
    folder = (home_folder("cache") or platformdirs.user_cache_path("relsim")).joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
