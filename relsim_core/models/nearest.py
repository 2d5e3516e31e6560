"""The training examples nearest to others, by the dot product of their embeddings."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from relsim_core.models.threads import in_blocks
from relsim_core.progress import Progress

NEAREST = 5
Rows: TypeAlias = np.ndarray | sparse.csr_array


@dataclass(frozen=True, eq=False)
class Nearest:
    """Shape (examples, NEAREST), the nearest training example first. A place with none has similarity 0."""

    positions: np.ndarray
    similarities: np.ndarray


def nearest_rows(queries: Rows, train: Rows, groups: np.ndarray | None, progress: Progress) -> Nearest:
    """With `groups`, the queries are the training examples, and none is near another of its own group."""
    columns = sparse.csr_array(train.T) if sparse.issparse(train) else train.T

    def search(part: slice) -> tuple[np.ndarray, np.ndarray]:
        block: Any = queries[part] @ columns
        block = block.toarray() if sparse.issparse(block) else block.clip(0)
        if groups is not None:
            block[groups[part, None] == groups] = 0
        block = np.pad(block, ((0, 0), (0, NEAREST))) if block.shape[1] < NEAREST else block
        top = np.argpartition(block, -NEAREST, axis=1)[:, -NEAREST:]
        top = np.take_along_axis(top, np.argsort(-np.take_along_axis(block, top, 1), axis=1), 1)
        return top % train.shape[0], np.take_along_axis(block, top, 1)

    blocks = in_blocks(search, queries.shape[0], 256, progress, "Finding nearest neighbours")
    return Nearest(*map(np.concatenate, zip(*blocks, strict=True)))
