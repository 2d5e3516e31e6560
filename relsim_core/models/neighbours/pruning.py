"""Keep only the training examples that some weights could bring among the k nearest.

A training example beats another if it is strictly more similar on every channel where the other has any
similarity. Under any weights the other then scores less, or scores 0 and has no vote. So one that k others
beat can be dropped without changing any prediction.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.compiling import compiled

_BUCKETS = 512
_MAX_CHANNELS = 6


@dataclass(frozen=True, eq=False)
class Candidates:
    """The possible neighbours of query `q` are at `starts[q]:starts[q + 1]`."""

    starts: np.ndarray
    positions: np.ndarray
    """Where each candidate stands in the training data."""
    similarities: np.ndarray
    """Shape (channels, candidates)."""

    def __len__(self) -> int:
        return len(self.starts) - 1

    def best(self, coefficients: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Positions and scores of each query's nearest, shape (queries, count); ties in training order."""
        scores = sum(weight * channel for weight, channel in zip(coefficients, self.similarities, strict=True))
        return _best(self.starts, self.positions, scores, count)

    @classmethod
    def joined(cls, blocks: Sequence["Candidates"]) -> "Candidates":
        lengths = np.concatenate([[0], *(np.diff(block.starts) for block in blocks)])
        return cls(
            np.cumsum(lengths),
            np.concatenate([block.positions for block in blocks]),
            np.concatenate([block.similarities for block in blocks], axis=1),
        )


def prune(similarities: np.ndarray, k: int, positions: np.ndarray | None = None) -> Candidates:
    """Candidates for any number of neighbours up to `k`, from shape (channels, queries, training examples).

    `positions` says which training examples those are, for all queries or for each. By default they are all, in order.
    """
    _, count, width = similarities.shape
    queries, columns = np.divmod(np.flatnonzero(_survivors(similarities, k)), width)
    kept = columns if positions is None else np.broadcast_to(positions, (count, width))[queries, columns]
    starts = np.searchsorted(queries, np.arange(count + 1))
    return Candidates(starts, kept.astype(np.int32), np.ascontiguousarray(similarities[:, queries, columns]))


@compiled()
def _survivors(similarities: np.ndarray, k: int) -> np.ndarray:
    channels, queries, size = similarities.shape
    survives = np.zeros((queries, size), np.bool_)
    kept = np.zeros((_MAX_CHANNELS, size), np.int32)
    bar = np.full(_MAX_CHANNELS, -1, np.int32)
    for query in range(queries):
        n_kept = 0
        # Strong examples first: they are few, and they beat most of the rest.
        for example in _roughly_best_first(similarities, query):
            for channel in range(channels):
                value = similarities[channel, query, example]
                bar[channel] = value if value > 0 else -1
            beaten = start = 0
            while start < n_kept and beaten < k:
                # The first few rivals settle nearly every case; later ones are compared many at a time.
                stop = min(n_kept, 4 * start + k)
                for rival in range(np.uint64(start), np.uint64(stop)):
                    beats = True
                    for channel in range(_MAX_CHANNELS):
                        beats &= kept[channel, rival] > bar[channel]
                    beaten += beats
                start = stop
            if beaten < k:
                survives[query, example] = True
                for channel in range(channels):
                    kept[channel, n_kept] = similarities[channel, query, example]
                n_kept += 1
    return survives


@compiled()
def _roughly_best_first(similarities: np.ndarray, query: int) -> np.ndarray:
    """The examples with any similarity, by a counting sort. The order affects speed, never predictions."""
    channels, _, size = similarities.shape
    totals = np.zeros(size, np.int32)
    for channel in range(channels):
        for example in range(size):
            totals[example] += similarities[channel, query, example]
    top = 1
    for example in range(size):
        top = max(top, totals[example])
    per_bucket = (_BUCKETS - 1) / top
    ends = np.zeros(_BUCKETS + 2, np.int64)
    for example in range(size):
        totals[example] = int((top - totals[example]) * per_bucket) if totals[example] else _BUCKETS
        ends[totals[example] + 1] += 1
    for bucket in range(_BUCKETS + 1):
        ends[bucket + 1] += ends[bucket]
    order = np.empty(size, np.int32)
    for example in range(size):
        order[ends[totals[example]]] = example
        ends[totals[example]] += 1
    return order[: ends[_BUCKETS - 1]]


@compiled()
def _best(starts: np.ndarray, positions: np.ndarray, scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Uses `scores` up."""
    nearest, values = np.zeros((len(starts) - 1, count), np.int64), np.zeros((len(starts) - 1, count))
    for query in range(len(nearest)):
        for place in range(min(count, starts[query + 1] - starts[query])):
            top = starts[query] + np.argmax(scores[starts[query] : starts[query + 1]])
            nearest[query, place], values[query, place] = positions[top], scores[top]
            scores[top] = 0
    return nearest, values
