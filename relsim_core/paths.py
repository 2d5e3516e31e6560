"""Where files live: what ships with RelSim, and what can be recomputed."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Lock

import platformdirs
from cachetools import cached

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py, pages/ and cache/ inside the package; a checkout has them beside it.
APP_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SHIPPED_CACHE = APP_ROOT / "cache"


def home_folder(kind: str) -> Path | None:
    """`data/` or `cache/` in `RELSIM_HOME`, if that is set."""
    home = os.environ.get("RELSIM_HOME")
    return Path(home).expanduser() / kind if home else None


def cache_path(*parts: str) -> Path:
    """A folder for what can be recomputed. It may be missing or read-only: for callers that can do without writing."""
    folder = (home_folder("cache") or platformdirs.user_cache_path("relsim")).joinpath(*parts)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache_dir(*parts: str) -> Path:
    """That folder, to write in. If it is read-only, a copy of it that lasts as long as this process."""
    folder = cache_path(*parts)
    return folder if os.access(folder, os.W_OK) else _writable_copy(folder)


def scratch_folder() -> Path:
    """A new private folder, which is deleted when this process ends."""
    folder = Path(tempfile.mkdtemp(prefix="relsim-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@cached(cache={}, lock=Lock())
def _writable_copy(folder: Path) -> Path:
    copy = scratch_folder()
    with suppress(OSError):  # what is missing or unreadable is computed again
        for file in filter(Path.is_file, folder.iterdir()):
            shutil.copyfile(file, copy / file.name)
    return copy
