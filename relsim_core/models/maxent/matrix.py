"""Examples as rows of binary features, extracted once however many models are fitted on them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from scipy import sparse

from relsim_core.data.dataset import Example
from relsim_core.models.maxent.features import GROUPS, features, parse_examples
from relsim_core.progress import Progress, silent

_WORTH_KEEPING = 200


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    names: np.ndarray
    """Like `between: contained∧two`. Sorted within each group, so they never depend on row order."""
    groups: np.ndarray
    """Each column's position in `GROUPS`."""
    present: sparse.csr_array

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names.tolist())}

    def align(self, other: "FeatureMatrix") -> sparse.csr_array:
        """The other's rows in these columns, without the features that are not among them."""
        columns = np.array([self._column_of.get(name, -1) for name in other.names.tolist()], np.int32)
        known = np.flatnonzero(columns >= 0)
        rows = other.present[:, known]
        shape = (rows.shape[0], len(self.names))
        return sparse.csr_array((rows.data, columns[known][rows.indices], rows.indptr), shape)


def feature_matrix(examples: Sequence[Example], progress: Progress = silent) -> FeatureMatrix:
    return (_remembered if len(examples) >= _WORTH_KEEPING else _extract)(examples, progress)


@cached(LRUCache(4), key=lambda examples, progress: tuple((x.key, x.types) for x in examples), lock=Lock())
def _remembered(examples: Sequence[Example], progress: Progress) -> FeatureMatrix:
    return _extract(examples, progress)


def _extract(examples: Sequence[Example], progress: Progress) -> FeatureMatrix:
    next_column = count().__next__
    column_of: dict[str, dict[str, int]] = {group: defaultdict(next_column) for group in GROUPS}
    columns: list[int] = []
    row_ends = [0]
    for row, parsed in enumerate(parse_examples(examples, progress), 1):
        for group, found in features(parsed).items():
            columns += map(column_of[group].__getitem__, set(found))
        row_ends.append(len(columns))
        if row % 500 == 0:
            progress("Extracting features", row, len(examples))
    ordered = [(group, feature) for group in GROUPS for feature in sorted(column_of[group])]
    rank = np.argsort([column_of[group][feature] for group, feature in ordered]).astype(np.int32)
    present = sparse.csr_array(
        (np.ones(len(columns), np.float32), rank[columns], np.array(row_ends, np.int32)),
        (len(examples), len(ordered)),
    )
    present.sort_indices()
    return FeatureMatrix(
        np.array([f"{group}: {feature}" for group, feature in ordered], object),
        np.repeat(np.arange(len(GROUPS)), [len(column_of[group]) for group in GROUPS]),
        present,
    )
