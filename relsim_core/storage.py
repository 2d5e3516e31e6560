"""Write files whole, and read back the versioned JSON in which users' work is kept."""

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from relsim_core.errors import RelSimError


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` on success, so no reader sees half a file.

    A file that is replaced keeps its permissions, and a link keeps pointing at it.
    """
    path = path.resolve()
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        if replaces := path.is_file():
            scratch.touch(mode=0o600)  # the old file may be private
        yield scratch
        if replaces:
            _copy_permissions(path, scratch)
        try:
            scratch.replace(path)
        except PermissionError as error:  # as on Windows, while Excel shows the file
            raise PermissionError(f"Cannot replace {path}. Close it in any program that has it open.") from error
    finally:
        scratch.unlink(missing_ok=True)


def _copy_permissions(old: Path, new: Path) -> None:
    # Windows has no owners, and only root may give a file away. Another writer may have removed the old file.
    with suppress(AttributeError, OSError):
        os.chown(new, -1, old.stat().st_gid)
        os.chown(new, old.stat().st_uid, -1)
    with suppress(OSError):
        shutil.copymode(old, new)


def write_whole(path: Path, content: bytes) -> None:
    with atomic_write(path) as scratch:
        scratch.write_bytes(content)


def write_versioned(path: Path, version: int, fields: dict[str, Any], indent: int | None = 2) -> None:
    write_whole(path, json.dumps({"version": version, **fields}, ensure_ascii=False, indent=indent).encode())


@contextmanager
def read_versioned(path: Path, newest: int, remedy: str) -> Iterator[dict[str, Any]]:
    """Yield the file's fields. If they cannot be taken apart inside the block, the file counts as damaged."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] > newest:
            raise RelSimError(f"{path} was saved by a newer RelSim. Upgrade RelSim to open it.")
        yield stored
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise RelSimError(f"{path} is damaged. {remedy}") from error
