"""A training set as the ridge regression sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import flipped
from relsim_core.models.folds import members

_LARGEST_GROUP = 1000


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The examples stand in the order of their keys. Those are hashes, so any first part is a random sample."""

    examples: Sequence[Example]
    targets: np.ndarray
    labels: tuple[str, ...]
    negative: int | None
    group_numbers: np.ndarray

    def __len__(self) -> int:
        return len(self.examples)

    def first(self, count: int) -> "TrainingSet":
        return TrainingSet(
            self.examples[:count], self.targets[:count], self.labels, self.negative, self.group_numbers[:count]
        )

    @property
    def directed(self) -> bool:
        return any(flipped(label) != label for label in self.labels)

    def label_codes(self, flip: float) -> list[np.ndarray]:
        """Shape (labels, labels): the target for each label, in one array for each of the kernel's `halves`."""
        own = np.eye(len(self.labels), dtype=np.float32)
        if not flip or not self.directed:
            return [own]
        mirrored = np.array([[flipped(a) == b for b in self.labels] for a in self.labels], dtype=np.float32)
        return [(own + mirrored) / 2, (own - mirrored) / 2]

    @cached_property
    def groups(self) -> list[np.ndarray]:
        """Those of two or more examples, which would give each other away and are left out together."""
        groups = [
            group[start : start + _LARGEST_GROUP]
            for group in members(self.group_numbers)
            for start in range(0, len(group) - 1, _LARGEST_GROUP)
        ]
        return sorted(groups, key=lambda group: group[0])

    def group_of(self, position: int) -> np.ndarray:
        return next((group for group in self.groups if position in group), np.array([position]))

    @cached_property
    def digest(self) -> str:
        keys = [(example.key, example.types) for example in self.examples]
        groups = [group.tolist() for group in self.groups]
        return digest(keys, self.targets, self.labels, self.negative, groups)
