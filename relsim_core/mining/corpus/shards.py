"""Find the files of a corpus."""

import glob
import mimetypes
import os
import re
import stat
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from relsim_core.errors import RelSimError

_NOT_CORPUS = re.compile(
    r"(readme|licen[cs]e)(\.\w+)?|dataset_infos?\.json|_success|thumbs\.db|desktop\.ini", re.IGNORECASE
)
_SLOW_LISTING_SECONDS = 0.02
_LISTING_LIFETIMES = 20


class Shard(NamedTuple):
    """A file as it was when listed. A change of size or time makes it another shard."""

    path: str
    size: int
    modified: int


@dataclass(frozen=True)
class _Listing:
    shards: tuple[Shard, ...]
    expires: float
    folders: dict[str, int]
    """Their modification times, which tell at once that a file came or went."""

    def is_fresh(self) -> bool:
        return time.monotonic() < self.expires and _times(self.folders) == self.folders


def _times(folders: Iterable[str]) -> dict[str, int]:
    return {folder: Path(folder).stat().st_mtime_ns for folder in folders if Path(folder).exists()}


_slow_listings: dict[tuple[str, ...], _Listing] = {}


def absolute(pattern: str) -> str:
    """A file, folder or glob, spelled so that it means the same from any working directory."""
    return str(Path(os.path.expanduser(pattern)).absolute())  # noqa: PTH111 (Path's raises for ~unknown)


def find_shards(patterns: tuple[str, ...]) -> tuple[Shard, ...]:
    """Every file once, sorted. Only a listing slow enough to feel is reused, and only for a moment."""
    started = time.monotonic()
    if (listing := _slow_listings.get(patterns)) and listing.is_fresh():
        return listing.shards
    if not patterns:
        raise RelSimError("Name at least one file, folder or glob for the corpus.")
    effort = time.thread_time()
    files = {os.path.realpath(path) for pattern in patterns for path in _files(pattern)}
    shards = tuple(map(_shard, sorted(files)))
    if time.thread_time() - effort > _SLOW_LISTING_SECONDS and len(shards) > 100:
        now = time.monotonic()
        folders = _times({*map(os.path.dirname, files), *map(absolute, patterns)})
        _slow_listings[patterns] = _Listing(shards, now + _LISTING_LIFETIMES * (now - started), folders)
    return shards


def _files(pattern: str) -> list[Path]:
    path = Path(absolute(pattern))
    if not pattern.strip():
        raise RelSimError("A corpus path is empty. Name a file, folder or glob.")
    if os.path.lexists(path):
        files = list(_walk(path)) if path.is_dir() else [path]
        if not files:
            raise RelSimError(f"The corpus folder {pattern} holds no text files.")
        return files
    matches = glob.glob(os.path.expanduser(pattern), recursive=True)  # noqa: PTH111, PTH207
    files = [file for match in map(Path, matches) for file in _walk(match)]
    if not files:
        raise RelSimError(f"No corpus file matches {pattern}. Name a local file, folder or glob.")
    return files


def _walk(path: Path, ancestors: tuple[str, ...] = ()) -> Iterator[Path]:
    """All but hidden files, pictures, sound and a dataset's own description."""
    if not path.is_dir():
        media = mimetypes.types_map.get(path.suffix.lower(), "").startswith(("image/", "audio/", "video/"))
        if not media and not _NOT_CORPUS.fullmatch(path.name):
            yield path
    elif (real := os.path.realpath(path)) not in ancestors:
        try:
            children = [child for child in path.iterdir() if not child.name.startswith(".")]
        except OSError as error:
            raise RelSimError(f"Cannot read the corpus folder {path}: {error.strerror}.") from error
        for child in children:
            yield from _walk(child, (*ancestors, real))


def _shard(path: str) -> Shard:
    try:
        status = Path(path).stat()
    except OSError as error:
        raise RelSimError(f"Cannot read the corpus file {path}: {error.strerror}.") from error
    if not stat.S_ISREG(status.st_mode):
        raise RelSimError(f"{path} is a pipe or a device. Save the text as a file: new nouns read it again.")
    return Shard(path, status.st_size, status.st_mtime_ns)
