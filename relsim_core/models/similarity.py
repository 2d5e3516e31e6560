"""Similarities on one channel between any examples and the training examples, a block at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from relsim_core.caching import digest
from relsim_core.compiling import compiled
from relsim_core.mining.evidence import Channel, Evidence, Subject, in_sentence
from relsim_core.models.measures import Measure, unit_rows

SCALE = 1_000_000
"""Similarities are whole millionths, so that weighted sums are exact and a tie is a tie."""
LANES = 64
"""Queries compared at once; their terms stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Encoded:
    """Weighted vectors over the training terms: a row for each distinct key."""

    matrix: sparse.csr_array
    sizes: np.ndarray
    """Each row's length (cosine) or sum (Dice), terms unseen in training included."""
    rows: np.ndarray
    """The row of each example."""
    amounts: np.ndarray
    """The raw counts of each example, added up."""

    def unit_rows(self) -> sparse.csr_array:
        """A row of length 1, or an empty one, for each example."""
        return unit_rows(self.matrix)[self.rows]

    @cached_property
    def digest(self) -> str:
        return digest(self.matrix.indptr, self.matrix.indices, self.matrix.data, self.sizes, self.rows)


class ChannelIndex:
    """The training side of one channel. Term weights come from the training examples alone."""

    def __init__(self, channel: Channel, measure: Measure, evidence: Evidence, examples: Sequence[Subject]) -> None:
        self.channel, self.measure = channel, measure
        # A cosine squares the counts, so one connecting word would outweigh a hundred verbs. By their square roots,
        # each term has the same share of a vector as under Dice.
        self._takes_roots = evidence.by_sentence and not measure.dice and any(map(in_sentence, examples))
        counts, terms, rows = self._counts(evidence, examples)
        uses = np.repeat(np.bincount(rows), np.diff(counts.indptr))
        having = np.bincount(counts.indices, weights=uses, minlength=len(terms))
        self.terms = terms
        # The last weight is that of any term unseen in training.
        self._weights = measure.weighting(np.append(having, 0), len(examples))
        self.train = self._weigh(counts, terms, rows)

    def state(self) -> dict[str, Any]:
        """Plain values and arrays, from which `restored` needs no evidence for the training examples."""
        train = {field.name: getattr(self.train, field.name) for field in fields(self.train)}
        return {"terms": list(self.terms), "weights": self._weights, "roots": self._takes_roots, "train": train}

    @classmethod
    def restored(cls, channel: Channel, measure: Measure, state: Mapping[str, Any]) -> Self:
        index = cls.__new__(cls)
        index.channel, index.measure, index.terms = channel, measure, state["terms"]
        index._weights, index.train = state["weights"], Encoded(**state["train"])
        index._takes_roots = state.get("roots", False)
        return index

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.terms)}

    def encode(self, evidence: Evidence, examples: Sequence[Subject]) -> Encoded:
        return self._weigh(*self._counts(evidence, examples))

    def similarities(self, queries: Encoded, part: slice = slice(None)) -> np.ndarray:
        """Shape (queries in `part`, training examples), in millionths."""
        query, train = queries.matrix, self.train.matrix
        distinct = _compare(
            (query.indptr, query.indices, query.data, queries.sizes),
            queries.rows[part],
            (train.indptr, train.indices, train.data, self.train.sizes),
            len(self.terms),
            self.measure.dice,
        )
        return distinct.take(self.train.rows, axis=1)

    def shared_terms(self, query: Encoded, position: int) -> dict[str, float]:
        """What each term adds to the similarity of the first query and one training example, largest first."""
        query_row, train_row = query.rows[0], self.train.rows[position]
        ours, theirs = query.matrix[[query_row]], self.train.matrix[[train_row]]
        columns, i, j = np.intersect1d(ours.indices, theirs.indices, return_indices=True)
        a, b = ours.data[i], theirs.data[j]
        size_a, size_b = query.sizes[query_row], self.train.sizes[train_row]
        shares = 2 * np.minimum(a, b) / (size_a + size_b) if self.measure.dice else a * b / (size_a * size_b)
        return {self.terms[columns[n]]: float(shares[n]) for n in np.argsort(-shares, kind="stable")}

    def _counts(
        self, evidence: Evidence, examples: Sequence[Subject]
    ) -> tuple[sparse.csr_array, Sequence[str], np.ndarray]:
        row_of: dict[str, int] = {}
        rows = [row_of.setdefault(evidence.key(self.channel, example), len(row_of)) for example in examples]
        vectors = evidence.vectors(self.channel).select(list(row_of))
        return vectors.counts, vectors.terms, np.array(rows, dtype=np.int64)

    def _weigh(self, counts: sparse.csr_array, terms: Sequence[str], rows: np.ndarray) -> Encoded:
        unseen = len(self.terms)
        columns = np.array([self._columns.get(term, unseen) for term in terms], np.int32)[counts.indices]
        frequencies = np.sqrt(counts.data) if self._takes_roots else counts.data
        values = self._weights[columns] * (1 if self.measure.binary else frequencies)
        weighted = sparse.csr_array((values, columns, counts.indptr), shape=(counts.shape[0], unseen + 1))
        owners = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        sizes = np.bincount(owners, values if self.measure.dice else values**2, counts.shape[0]).astype(float)
        weighted = weighted.copy()
        weighted.data[columns == unseen] = 0
        weighted.eliminate_zeros()
        # One index type keeps numba to one compilation.
        weighted.indptr, weighted.indices = (
            weighted.indptr.astype(np.int32),
            weighted.indices.astype(np.int32),
        )
        return Encoded(weighted, sizes if self.measure.dice else np.sqrt(sizes), rows, counts.sum(axis=1)[rows])


@compiled(error_model="numpy", fastmath={"nnan", "nsz"})
def _compare(queries: tuple, rows: np.ndarray, train: tuple, n_terms: int, dice: bool) -> np.ndarray:
    """Spread `LANES` queries over a dense table, so that each training term meets them all in one step."""
    query_starts, query_columns, query_values, query_sizes = queries
    starts, columns, values, sizes = train
    result = np.empty((len(rows), len(sizes)), np.int32)
    for first in range(0, len(rows), LANES):
        block = rows[first : first + LANES]
        # Terms that none of these queries has share line 0, which keeps the table small.
        line_of, n_lines = np.zeros(n_terms, np.uint32), 1
        for query in block:
            for n in range(query_starts[query], query_starts[query + 1]):
                if not line_of[query_columns[n]]:
                    line_of[query_columns[n]] = n_lines
                    n_lines += 1
        table, overlap = np.zeros((n_lines, len(block))), np.empty(len(block))
        for lane, query in enumerate(block):
            for n in range(query_starts[query], query_starts[query + 1]):
                table[line_of[query_columns[n]], lane] = query_values[n]
        for row in range(len(sizes)):
            overlap.fill(0)
            stop = starts[row + 1]
            # Four terms a step, as adding to `overlap` costs more than the comparing.
            for n in range(starts[row], stop, 4):
                a, x = _term(line_of, columns, values, n, stop)
                b, y = _term(line_of, columns, values, n + 1, stop)
                c, z = _term(line_of, columns, values, n + 2, stop)
                d, w = _term(line_of, columns, values, n + 3, stop)
                if dice:
                    for i in range(len(block)):
                        overlap[i] += (
                            min(x, table[a, i]) + min(y, table[b, i]) + min(z, table[c, i]) + min(w, table[d, i])
                        )
                else:
                    for i in range(len(block)):
                        overlap[i] += x * table[a, i] + y * table[b, i] + z * table[c, i] + w * table[d, i]
            for lane, query in enumerate(block):
                whole = (query_sizes[query] + sizes[row]) / 2 if dice else query_sizes[query] * sizes[row]
                result[first + lane, row] = SCALE * overlap[lane] / whole + 0.5 if whole > 0 else 0
    return result


@compiled()
def _term(line_of: np.ndarray, columns: np.ndarray, values: np.ndarray, n: int, stop: int) -> tuple:
    at = np.uint64(min(n, stop - 1))
    return line_of[np.uint32(columns[at])], values[at] * (n < stop)
