"""A training set as the ridge regression sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import flipped
from relsim_core.models.folds import shared_groups

_LARGEST_GROUP = 1000


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The examples stand in an order that follows from hashes of them, so any first part is a random sample."""

    examples: Sequence[Example]
    targets: np.ndarray
    group_numbers: np.ndarray
    labels: tuple[str, ...]
    negative: int | None

    def __len__(self) -> int:
        return len(self.examples)

    def first(self, count: int) -> Self:
        return replace(
            self, examples=self.examples[:count], targets=self.targets[:count], group_numbers=self.group_numbers[:count]
        )

    @property
    def directed(self) -> bool:
        return any(flipped(label) != label for label in self.labels)

    def label_codes(self, flip: float) -> list[np.ndarray]:
        """For each regression, shape (labels, outputs): the target of each label. Its transpose gives labels' scores.

        With a `flip`, one regression learns the relation and another its direction, as 1 or -1.
        """
        if not flip or not self.directed:
            return [np.eye(len(self.labels), dtype=np.float32)]
        forwards = [min(label, flipped(label)) for label in self.labels]
        relations = np.array(forwards)[:, None] == np.unique(forwards)
        directions = np.array([(label < flipped(label)) - (label > flipped(label)) for label in self.labels])[:, None]
        # A directed label's score is half the relation's and half the direction's.
        scaled = relations * np.where(directions == 0, 1, np.sqrt(0.5))
        return [scaled.astype(np.float32), (scaled * directions).astype(np.float32)]

    @cached_property
    def groups(self) -> list[np.ndarray]:
        """Those of two or more examples, which would give each other away and are left out together."""
        groups = [
            group[start : start + _LARGEST_GROUP]
            for group in shared_groups(self.group_numbers)
            for start in range(0, len(group), _LARGEST_GROUP)
        ]
        return sorted(groups, key=lambda group: group[0])

    @cached_property
    def digest(self) -> str:
        """Of all but the labels."""
        return digest(content_digest(self.examples), [group.tolist() for group in self.groups])


def content_digest(examples: Sequence[Example]) -> str:
    return digest([(example.key, example.types) for example in examples])
