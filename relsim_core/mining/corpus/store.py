"""The cache: what each shard said to each query, and the merged counts of each set of shards."""

import hashlib
import json
import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache, lru_cache
from itertools import groupby, islice

from relsim_core.caching import cache_database
from relsim_core.mining.corpus.queries import SENTENCES_PER_QUERY, Answers, FoundTerm, Query
from relsim_core.mining.corpus.shards import Shard
from relsim_core.paths import SHIPPED_CACHE, cache_dir

_RULES = 2
"""Raise this whenever a change would find something else in the same text."""

Counts = dict[str, dict[str, int]]
"""By kind, then by term."""

# Shards, queries, sentences and batches of queries all go by their digests. Most queries find nothing in a shard,
# so `done` has one row for a whole batch of them.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS batches (batch INTEGER PRIMARY KEY, queries BLOB);
CREATE TABLE IF NOT EXISTS done (shard INTEGER, batch INTEGER, PRIMARY KEY (shard, batch)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS hits (
    query INTEGER, digest INTEGER, shard INTEGER, sentence TEXT, findings TEXT,
    UNIQUE (query, digest, shard));
CREATE TABLE IF NOT EXISTS merged (
    corpus INTEGER, query INTEGER, counts TEXT, PRIMARY KEY (corpus, query)) WITHOUT ROWID;
"""


@cache
def method() -> str:
    """Names the rules and the tagger, so that results of different ones never mix."""
    tagger = hashlib.blake2b((SHIPPED_CACHE / "tagger.npz").read_bytes(), digest_size=6).hexdigest()
    return f"{_RULES}-{tagger}"


def digest(text: str) -> int:
    raw = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(raw, "little", signed=True)


def _id(record: Query | Shard) -> int:
    return digest(ascii(tuple(record)))


@lru_cache(maxsize=4)
def _corpus_ids(shards: tuple[Shard, ...]) -> tuple[int, dict[int, Shard]]:
    by_id = {_id(shard): shard for shard in shards}
    return digest(str(list(by_id))), by_id


@lru_cache(maxsize=4)
def _batch(queries: tuple[Query, ...]) -> tuple[int, bytes]:
    ids = array("q", map(_id, queries))
    return digest(str(ids)), ids.tobytes()


class Store:
    """The cache as one corpus sees it. Every write is a whole transaction that may safely be repeated."""

    def __init__(self, database: sqlite3.Connection, shards: tuple[Shard, ...]) -> None:
        self._db = database
        self._corpus, self._shards = _corpus_ids(shards)

    def merged(self, queries: Sequence[Query]) -> dict[Query, Counts]:
        """The counts that are ready."""
        select = "SELECT counts FROM merged WHERE corpus = ? AND query = ?"
        rows = {query: self._db.execute(select, (self._corpus, _id(query))).fetchone() for query in queries}
        return {query: json.loads(row[0]) for query, row in rows.items() if row}

    def unanswered(self, queries: Sequence[Query]) -> dict[tuple[Query, ...], list[Shard]]:
        """The shards still to be read, by the queries that they have not yet answered."""
        ids = {query: _id(query) for query in queries}
        by_history = defaultdict(list)
        for shard_id, shard in self._shards.items():
            batches = self._db.execute("SELECT batch FROM done WHERE shard = ?", (shard_id,))
            by_history[frozenset(batches)].append(shard)
        work: dict[tuple[Query, ...], list[Shard]] = defaultdict(list)
        for history, shards in by_history.items():
            answered: set[int] = set()
            for batch in history:
                row = self._db.execute("SELECT queries FROM batches WHERE batch = ?", batch).fetchone()
                answered.update(array("q", row[0]))
            if missing := tuple(query for query in queries if ids[query] not in answered):
                work[missing] += shards
        return dict(work)

    def add(self, queries: tuple[Query, ...], results: Mapping[Shard, Answers]) -> None:
        batch, packed = _batch(queries)
        with self._db:
            self._db.execute("INSERT OR IGNORE INTO batches VALUES (?, ?)", (batch, packed))
            for shard, answers in results.items():
                shard_id = _id(shard)
                self._db.execute("INSERT OR IGNORE INTO done VALUES (?, ?)", (shard_id, batch))
                for query, found in answers.items():
                    query_id = _id(query)
                    self._db.executemany(
                        "INSERT OR IGNORE INTO hits VALUES (?, ?, ?, ?, ?)",
                        [(query_id, key, shard_id, text, json.dumps(said)) for key, (text, said) in found.items()],
                    )

    def merge(self, queries: Sequence[Query]) -> dict[Query, Counts]:
        """Count over all shards, each of which must have answered these queries."""
        merged: dict[Query, Counts] = {}
        for query in queries:
            counts: Counts = defaultdict(Counter)
            for _, _, findings in self.sentences(query):
                for finding in findings:
                    counts[finding.kind][finding.term] += 1
            merged[query] = dict(counts)
        with self._db:
            rows = [(self._corpus, _id(query), json.dumps(counts)) for query, counts in merged.items()]
            self._db.executemany("INSERT OR IGNORE INTO merged VALUES (?, ?, ?)", rows)
        return merged

    def sentences(self, query: Query) -> Iterator[tuple[str, str, list[FoundTerm]]]:
        """The distinct sentences that count for a query, each with its first file and its findings."""
        select = "SELECT digest, shard, rowid FROM hits WHERE query = ? ORDER BY digest"
        with closing(self._db.execute(select, (_id(query),))) as rows:
            ours = (row for row in rows if row[1] in self._shards)
            for _, copies in islice(groupby(ours, key=lambda row: row[0]), SENTENCES_PER_QUERY):
                path, rowid = min((self._shards[shard].path, rowid) for _, shard, rowid in copies)
                fetch = "SELECT sentence, findings FROM hits WHERE rowid = ?"
                sentence, findings = self._db.execute(fetch, (rowid,)).fetchone()
                yield sentence, path, [_finding(*fields) for fields in json.loads(findings)]


def _finding(kind: str, term: str, nouns: list[list[int]], words: list[int]) -> FoundTerm:
    return FoundTerm(kind, term, tuple((start, end) for start, end in nouns), (words[0], words[1]))


@contextmanager
def open_store(shards: tuple[Shard, ...]) -> Iterator[Store]:
    with cache_database(cache_dir("corpus") / f"{method()}.sqlite", _SCHEMA) as database:
        yield Store(database, shards)
