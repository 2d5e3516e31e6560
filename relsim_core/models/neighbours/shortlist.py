"""Among very many training examples, compare each query only with the few hundred that an inverted index suggests.

Each term has a champion list: the examples in which it weighs most. Adding up the lists of a query's terms gives
rough similarities, at a cost that does not grow with the training data.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from scipy import sparse

from relsim_core.compiling import compiled
from relsim_core.data.dataset import Example
from relsim_core.models.similarity import SCALE, ChannelIndex, Encoded

EXACT_UP_TO = 10_000
TERMS, CHAMPIONS, LENGTH = 64, 320, 300
"""How many terms stand for an example, how many examples a term lists, and how many a shortlist holds."""
_NOBODY = -1
_BLOCK = 4096


class Shortlists:
    def __init__(self, indexes: Sequence[ChannelIndex], train: Sequence[Example]) -> None:
        self._indexes = indexes
        # Columns stand in the order of the examples' keys, which settles ties whatever the order of the rows.
        self._position_of = np.argsort([f"{example.key}{example.types}" for example in train], kind="stable")
        sides, blocks = [index.train for index in indexes], np.array_split(self._position_of, len(train) // _BLOCK + 1)
        by_example = sparse.vstack([self._main_terms(sides, block) for block in blocks])
        self._champions = _keep_largest(sparse.csr_array(by_example.T), CHAMPIONS)

    def positions(
        self, queries: Sequence[Encoded], part: slice, factors: Callable[[slice, np.ndarray], np.ndarray]
    ) -> np.ndarray:
        """Shape (queries in `part`, `LENGTH`): training positions in order, padded with -1.

        `factors(part, positions)` says what to multiply similarities by.
        """
        rough = self._main_terms(queries, part) @ self._champions
        found = np.full((rough.shape[0], LENGTH), _NOBODY)
        for row, (start, stop) in enumerate(pairwise(rough.indptr)):
            columns, query = rough.indices[start:stop], slice(part.start + row, part.start + row + 1)
            scores = rough.data[start:stop] * factors(query, self._position_of[columns])[0]
            best = columns[_largest(scores, columns, LENGTH)]
            found[row, : len(best)] = np.sort(self._position_of[best])
        return found

    def similarities(self, queries: Sequence[Encoded], part: slice, positions: np.ndarray) -> np.ndarray:
        """Shape (channels, queries in `part`, `LENGTH`): exact, in millionths."""
        channels = []
        for index, side in zip(self._indexes, queries, strict=True):
            train_rows = np.where(positions == _NOBODY, _NOBODY, index.train.rows[positions])
            arrays = _arrays(side), side.rows[part], _arrays(index.train), train_rows
            channels.append(_compare_pairs(*arrays, side.matrix.shape[1], index.measure.dice))
        return np.stack(channels)

    def _main_terms(self, sides: Sequence[Encoded], examples: slice | np.ndarray) -> sparse.csr_array:
        """Shape (examples, the terms of all channels), such that dot products are rough similarities."""
        blocks = []
        for index, side in zip(self._indexes, sides, strict=True):
            rows = side.matrix[side.rows[examples]].astype(np.float32)
            rows.data /= np.repeat(side.sizes[side.rows[examples]], np.diff(rows.indptr))
            # Dice adds up the lesser of two shares, and the product of their square roots is near that.
            rows = rows.sqrt() if index.measure.dice else rows
            # Paraphrases weigh as much as the nouns' four channels together.
            blocks.append(2 * rows if index.channel.role == "relation" else rows)
        return _keep_largest(sparse.hstack(blocks, "csr"), TERMS)


def _keep_largest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """Of each row, in place."""
    kept = np.zeros(matrix.nnz, bool)
    for start, stop in pairwise(matrix.indptr):
        kept[start + _largest(matrix.data[start:stop], matrix.indices[start:stop], count)] = True
    matrix.data *= kept
    matrix.eliminate_zeros()
    return matrix


def _largest(values: np.ndarray, columns: np.ndarray, count: int) -> np.ndarray:
    """Where the `count` largest values stand. A tie goes to the lower column."""
    if len(values) <= count:
        return np.arange(len(values))
    contenders = np.flatnonzero(values >= np.partition(values, -count)[-count])
    if len(contenders) == count:
        return contenders
    return contenders[np.lexsort((columns[contenders], -values[contenders]))[:count]]


def _arrays(side: Encoded) -> tuple[np.ndarray, ...]:
    return side.matrix.indptr, side.matrix.indices, side.matrix.data, side.sizes


@compiled(error_model="numpy", fastmath={"nnan", "nsz", "reassoc"})
def _compare_pairs(
    queries: tuple, query_rows: np.ndarray, train: tuple, train_rows: np.ndarray, n_terms: int, dice: bool
) -> np.ndarray:
    """`ChannelIndex.similarities`, for each query with its own row of `train_rows`."""
    query_starts, query_terms, query_values, query_sizes = queries
    starts, terms, values, sizes = train
    result, vector = np.zeros(train_rows.shape, np.int32), np.zeros(n_terms)
    for line, query in enumerate(query_rows):
        for n in range(query_starts[query], query_starts[query + 1]):
            vector[query_terms[n]] = query_values[n]
        for place, row in enumerate(train_rows[line]):
            if row == _NOBODY:
                break
            overlap = 0.0
            # Unsigned indices spare numba its check for negative ones.
            for n in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                ours = vector[np.uint32(terms[n])]
                overlap += min(ours, values[n]) if dice else ours * values[n]
            whole = (query_sizes[query] + sizes[row]) / 2 if dice else query_sizes[query] * sizes[row]
            result[line, place] = SCALE * overlap / whole + 0.5 if whole > 0 else 0
        for n in range(query_starts[query], query_starts[query + 1]):
            vector[query_terms[n]] = 0
    return result
