"""Where files live: what ships with RelSim, what can be recomputed, and what the user made."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` on success, so no reader sees half a file."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def trim_cache(folder: Path, max_bytes: int) -> None:
    """Delete the least recently touched files until the folder fits, but never the newest."""
    files = []
    for path in folder.glob("[!.]*"):
        with suppress(FileNotFoundError):
            files.append((path.stat().st_mtime, path.stat().st_size, path))
    held = 0
    for age, (_, size, path) in enumerate(sorted(files, reverse=True)):
        held += size
        if age and held > max_bytes:
            # Windows refuses while another process reads the file.
            with suppress(OSError):
                path.unlink()
