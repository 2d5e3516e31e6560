"""Write files whole, and read back the versioned JSON in which users' work is kept."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from relsim_core.errors import RelSimError


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` on success, so no reader sees half a file."""
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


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
