"""Mined vectors on disk: Parquet parts that are written once, whole, and never changed."""

import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from filelock import FileLock
from scipy import sparse

from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import Vectors
from relsim_core.paths import SHIPPED_CACHE, cache_dir
from relsim_core.progress import Progress
from relsim_core.storage import atomic_write

T = TypeVar("T")
RESOLUTION = 10
"""Counts are kept in tenths, as small whole numbers compress well."""
_MAX_PARTS = 64
_CHUNK = 48
"""Keys mined between saves: what a kill can cost."""
_SHIPPED_COMPRESSION = 19


def write_vectors(vectors: Vectors, path: Path, compression_level: int = 3) -> None:
    starts = pa.array(vectors.counts.indptr, pa.int32())
    terms = pa.array(vectors.terms, pa.string()).take(vectors.counts.indices)
    tenths = pa.array(np.rint(vectors.counts.data * RESOLUTION).astype(np.int32))
    table = pa.table(
        {
            "key": pa.array(vectors.keys, pa.string()),
            "terms": pa.ListArray.from_arrays(starts, terms),
            "tenths": pa.ListArray.from_arrays(starts, tenths),
        }
    )
    with atomic_write(path) as scratch:
        pq.write_table(table, scratch, compression="zstd", compression_level=compression_level, store_schema=False)


def read_vectors(path: Path) -> Vectors:
    try:
        table = pq.ParquetFile(path, read_dictionary=["terms.list.element"]).read().unify_dictionaries()
    except pa.ArrowException as error:
        raise RelSimError(f"{path} is damaged. Delete it, and its vectors will be mined again.") from error
    lists, tenths = table["terms"].combine_chunks(), table["tenths"].combine_chunks().flatten().to_numpy()
    coded = lists.flatten()
    order = pc.sort_indices(coded.dictionary)
    terms, columns = coded.dictionary.take(order), np.argsort(order.to_numpy())
    counts = sparse.csr_array(
        (tenths / RESOLUTION, columns.astype(np.int32)[coded.indices.to_numpy()], lists.offsets.to_numpy()),
        shape=(len(table), len(terms)),
    )
    return Vectors(table["key"].to_pylist(), terms.to_pylist(), counts)


class VectorCache:
    """One kind of vector from one source. Of two rows for a key the older counts, so all readers agree."""

    def __init__(self, shipped: Path, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._shipped, self._folder = shipped, folder
        self._parts: dict[Path, Vectors] = {}
        self._holder: dict[str, Path] = {}
        self._threads = threading.Lock()
        self._processes = FileLock(folder / ".lock")

    def missing(self, keys: Sequence[str]) -> list[str]:
        if any(key not in self._holder for key in keys):
            with self._threads, self._processes:
                self._read_new_parts()
        return [key for key in keys if key not in self._holder]

    def add(self, vectors: Vectors) -> None:
        with self._threads, self._processes:
            write_vectors(vectors, self._new_part())
            self._read_new_parts()
            parts = sorted(self._folder.glob("*.parquet"))
            if len(parts) > _MAX_PARTS:
                self._merge(parts)

    def get(self, keys: Sequence[str]) -> Vectors:
        """Vectors that hold these keys, none of which may be missing."""
        with self._threads:
            return self._gather(keys)

    def _gather(self, keys: Sequence[str]) -> Vectors:
        wanted = defaultdict(list)
        for key in keys:
            wanted[self._holder[key]].append(key)
        return Vectors.stacked([self._parts[path].select(held) for path, held in wanted.items()])

    def _new_part(self) -> Path:
        return self._folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.parquet"

    def _read_new_parts(self) -> None:
        for path in [self._shipped, *sorted(self._folder.glob("*.parquet"))]:
            if path not in self._parts and path.exists():
                self._parts[path] = read_vectors(path)
                for key in self._parts[path].keys:
                    self._holder.setdefault(key, path)

    def _merge(self, parts: list[Path]) -> None:
        """Nouns typed one at a time would leave thousands of files to open at each start."""
        # Leaving the largest part alone keeps a long run from rewriting all its work again and again.
        smaller = set(sorted(parts, key=lambda path: len(self._parts[path].keys))[: _MAX_PARTS // 2 + 1])
        keys = [key for key, path in self._holder.items() if path in smaller]
        merged, target = self._gather(keys), self._new_part()
        write_vectors(merged, target)
        self._parts[target] = merged
        self._holder.update(dict.fromkeys(keys, target))
        for path in smaller:
            path.unlink()
            del self._parts[path]


def open_cache(name: str, kind: str) -> VectorCache:
    """`name` stands for a source, its model and its version."""
    return _open(SHIPPED_CACHE / "vectors" / name / f"{kind}.parquet", cache_dir("vectors", name, kind))


_open = lru_cache(maxsize=16)(VectorCache)


def export_vectors(folder: Path, name: str, kind: str, vectors: Vectors) -> None:
    """Write them where `open_cache` would find them if `folder` were `cache/`."""
    path = folder / "vectors" / name / f"{kind}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_vectors(vectors.select(sorted(vectors.keys)), path, _SHIPPED_COMPRESSION)


def unmined(keys: Sequence[str], caches: Sequence[VectorCache], stage: str, progress: Progress) -> Iterator[list[str]]:
    """The keys that any of the caches lacks, in their order, a chunk at a time."""

    def missing(among: Sequence[str]) -> list[str]:
        lacking = {key for cache in caches for key in cache.missing(among)}
        return [key for key in among if key in lacking]

    for chunk in in_chunks(missing(keys), stage, progress):
        # Another process may have mined some meanwhile.
        if still_missing := missing(chunk):
            yield still_missing


def in_chunks(todo: Sequence[T], stage: str, progress: Progress) -> Iterator[Sequence[T]]:
    for start in range(0, len(todo), _CHUNK):
        progress(stage, start, len(todo))
        yield todo[start : start + _CHUNK]
    if todo:
        progress(stage, len(todo), len(todo))
