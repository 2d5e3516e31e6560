"""The files behind a path or an upload, with folders walked and archives opened in memory."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from relsim_core.data import limits
from relsim_core.data.decoding import decode
from relsim_core.errors import RelSimError

_COMPRESSION = {b"\x1f\x8b": gzip.open, b"BZh91AY&SY": bz2.open, b"\xfd7zXZ\x00": lzma.open}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
_PACKED_SUFFIX = re.compile(r"(\.tar)?(\.(tgz|gz|bz2|xz|zip))?$", re.IGNORECASE)
_NEVER_DATA = re.compile(
    r"(^|/)(\.[^./]|~\$|__MACOSX/|readme[^/]*$|(licen[cs]e|copyright)(\.txt)?$)|\.(pdf|html?|md|p[ly]|sh|png)$|(?<!annotation)\.conf$",
    re.IGNORECASE,
)


class File(NamedTuple):
    name: str
    content: bytes


def stem(name: str) -> str:
    """`folder/train.csv.gz` gives `train`."""
    return PurePosixPath(_PACKED_SUFFIX.sub("", name, count=1)).stem


def paths_in(path: Path) -> list[Path]:
    """The files that make up the data at a path."""
    if not path.is_dir():
        brat_pair = [path.with_suffix(".ann"), path.with_suffix(".txt")]
        return brat_pair if path in brat_pair and all(p.is_file() for p in brat_pair) else [path]
    found: list[Path] = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += (Path(folder, name) for name in names)
        _check_file_count(str(path), len(found))
    return sorted(p for p in found if p.is_file() and not _NEVER_DATA.search(p.relative_to(path).as_posix()))


def files_at(path: Path) -> list[File]:
    paths = paths_in(path)
    root = path if path.is_dir() else path.parent
    try:
        sizes = [p.stat().st_size for p in paths]
        for member, size in zip(paths, sizes, strict=True):
            limits.check_file_size(member.name, size)
        limits.check_unpacked_size(str(path), sum(sizes))
        return [File(p.relative_to(root).as_posix(), p.read_bytes()) for p in paths]
    except OSError as error:
        raise RelSimError(f"Cannot read {error.filename}: {error.strerror}.") from error


def unpack(files: Iterable[tuple[str, bytes]]) -> list[File]:
    """Replace each archive or compressed file by what it holds. Nothing is written to disk."""
    unpacker = _Unpacker()
    plain: list[File] = []
    for name, content in files:
        limits.check_file_size(name, len(content))
        unpacker.given += len(content)
        try:
            plain += unpacker.open(File(name, content), depth=0)
        except _DAMAGE as error:
            raise RelSimError(f"{name} is a damaged or encrypted archive ({error}).") from error
    return plain


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04") and "xl/workbook.xml" in _zip(content).namelist()


def _zip(content: bytes) -> zipfile.ZipFile:
    return zipfile.ZipFile(io.BytesIO(content))


def _check_file_count(name: str, count: int) -> None:
    if count > limits.MAX_FILES:
        raise RelSimError(f"{name} holds more than the limit of {limits.MAX_FILES:,} files.")


class _Unpacker:
    """Counts bytes and members across archives, so that nesting does not get round the limits."""

    def __init__(self) -> None:
        self.given = 0
        self.size = 0
        self.count = 0

    def open(self, file: File, depth: int) -> Iterator[File]:
        name, content = file
        if opener := next((f for magic, f in _COMPRESSION.items() if content.startswith(magic)), None):
            with opener(io.BytesIO(content)) as stream:  # type: ignore[operator]
                content = self._inflate(name, stream)
            name = re.sub(r"\.(gz|bz2|xz)$", "", name)
        if content[257:262] == b"ustar":
            members = self._tar_members(name, content)
        elif content.startswith(b"PK\x03\x04"):
            members = self._zip_members(name, content)
            if is_workbook(content):
                self._spend(name, sum(entry.file_size for entry in _zip(content).infolist()))
                yield File(name, content)
                return
        else:
            limits.check_file_size(name, len(content))
            yield File(name, content)
            return
        if depth == limits.MAX_ARCHIVE_DEPTH:
            raise RelSimError(f"{name} is nested in more than {depth} archives. Unpack it first.")
        # An outer archive's name says nothing about its members; an inner one's, such as test.zip, may.
        folder = f"{_PACKED_SUFFIX.sub('', name, count=1)}/" if depth else ""
        for member in sorted(members):
            yield from self.open(File(folder + member.name, member.content), depth + 1)

    def _tar_members(self, name: str, content: bytes) -> Iterator[File]:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:", errors="replace") as archive:
            for entry in archive:
                if self._wanted(name, entry.name) and entry.isfile():
                    limits.check_file_size(entry.name, entry.size)
                    if entry.issparse():
                        self._spend(name, entry.size)
                    if stream := archive.extractfile(entry):
                        yield File(entry.name.removeprefix("./"), stream.read())

    def _zip_members(self, name: str, content: bytes) -> Iterator[File]:
        with _zip(content) as archive:
            entries = [e for e in archive.infolist() if self._wanted(name, e.filename) and not e.is_dir()]
            limits.check_unpacked_size(name, self.size + sum(entry.file_size for entry in entries))
            for entry in entries:
                with archive.open(entry) as stream:
                    yield File(entry.filename, self._inflate(name, stream))

    def _wanted(self, archive: str, member: str) -> bool:
        self.count += 1
        _check_file_count(archive, self.count)
        return not _NEVER_DATA.search(member)

    def _inflate(self, name: str, stream: IO[bytes]) -> bytes:
        out = io.BytesIO()
        while block := stream.read(limits.MEGABYTE):
            self._spend(name, len(block))
            out.write(block)
        return out.getvalue()

    def _spend(self, name: str, size: int) -> None:
        self.size += size
        limits.check_unpacked_size(name, self.size)
        limits.check_packing(name, self.given, self.size)


def texts_at(path: Path) -> list[tuple[str, str]]:
    """The name and text of each file at a path."""
    return [(name, decode(content, name)) for name, content in unpack(files_at(path))]
