"""What can be recomputed, kept on disk: files named by what they follow from, and SQLite tables."""

import hashlib
import json
import os
import sqlite3
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

import numpy as np

from relsim_core.errors import RelSimError
from relsim_core.paths import cache_path
from relsim_core.storage import atomic_write

T = TypeVar("T")


def digest(*parts: object) -> str:
    """Arrays count by their content, and anything else by its `repr`."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            state.update(repr((part.dtype, part.shape)).encode())
            state.update(np.ascontiguousarray(part).data)
        else:
            state.update(ascii([part]).encode())
    return state.hexdigest()[:32]


@dataclass(frozen=True)
class FileCache(Generic[T]):
    folder: str
    max_bytes: int
    read: Callable[[BinaryIO], T]
    write: Callable[[BinaryIO, T], object]

    def get(self, name: str, build: Callable[[], T]) -> T:
        """A missing or damaged file is built again. If it cannot be saved, that only costs the next call time."""
        path = cache_path(self.folder) / name
        with suppress(OSError):
            os.utime(path)
        with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file:
            return self.read(file)
        value = build()
        with suppress(OSError), atomic_write(path) as scratch, scratch.open("wb") as file:
            self.write(file, value)
        trim_cache(path.parent, self.max_bytes)
        return value


def json_cache(folder: str, max_bytes: int) -> FileCache[Any]:
    return FileCache(folder, max_bytes, json.load, lambda file, value: file.write(json.dumps(value).encode()))


def array_cache(folder: str, max_bytes: int) -> FileCache[dict[str, Any]]:
    return FileCache(folder, max_bytes, lambda file: dict(np.load(file)), lambda file, named: np.savez(file, **named))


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


@contextmanager
def cache_database(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    """A connection of the caller's own, so threads and processes need no lock but SQLite's."""
    try:
        with closing(sqlite3.connect(path, timeout=120)) as database:
            database.executescript(schema)
            yield database
    except sqlite3.Error as error:
        raise RelSimError(
            f"Cannot use the cache {path}: {error}. If the disk has room, delete that file; it will be computed again."
        ) from error
