"""Context features on disk: one SQLite file for each model and feature version, one row a sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from relsim_core.caching import cache_database
from relsim_core.errors import RelSimError

_KEYS_PER_QUERY = 500
_SCHEMA = "CREATE TABLE IF NOT EXISTS features (key TEXT PRIMARY KEY, vector BLOB)"


@dataclass(frozen=True)
class FeatureStore:
    path: Path

    def missing(self, keys: Sequence[str]) -> set[str]:
        return set(keys) - {key for (key,) in self._select("key", keys)}

    def read(self, keys: Sequence[str]) -> np.ndarray:
        """Shape (keys, values), float16. Every key must have been written."""
        rows_of: dict[str, list[int]] = {}
        for row, key in enumerate(keys):
            rows_of.setdefault(key, []).append(row)
        values = np.empty((0, 0), dtype=np.float16)
        for key, blob in self._select("key, vector", list(rows_of)):
            vector = np.frombuffer(blob, dtype="<f2")
            if not len(values):
                values = np.empty((len(keys), len(vector)), dtype=np.float16)
            values[rows_of.pop(key)] = vector
        if rows_of:
            raise RelSimError(f"{self.path} was cleared while in use. Try again.")
        return values

    def write(self, keys: Sequence[str], values: np.ndarray) -> None:
        """The first writer of a key wins, so a sentence's features never change under a fitted model."""
        rows = ((key, row.astype("<f2").tobytes()) for key, row in zip(keys, values, strict=True))
        with cache_database(self.path, _SCHEMA) as connection, connection:
            connection.executemany("INSERT OR IGNORE INTO features VALUES (?, ?)", rows)

    def _select(self, columns: str, keys: Sequence[str]) -> Iterator[tuple]:
        with cache_database(self.path, _SCHEMA) as connection:
            for start in range(0, len(keys), _KEYS_PER_QUERY):
                some = keys[start : start + _KEYS_PER_QUERY]
                query = f"SELECT {columns} FROM features WHERE key IN ({','.join('?' * len(some))})"
                yield from connection.execute(query, some).fetchall()
