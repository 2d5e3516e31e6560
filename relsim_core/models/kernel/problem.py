"""A training set as the ridge regression sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import flipped

_SENTENCE_CHARACTERS = 1000
_LARGEST_GROUP = 1000


@dataclass(frozen=True, eq=False)
class Problem:
    """The examples stand in the order of their keys. Those are hashes, so any first part is a random sample."""

    examples: Sequence[Example]
    targets: np.ndarray
    labels: tuple[str, ...]
    negative: int | None

    def __len__(self) -> int:
        return len(self.examples)

    def first(self, count: int) -> "Problem":
        return Problem(self.examples[:count], self.targets[:count], self.labels, self.negative)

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
        """Examples that would give each other away, and are left out together: those from one sentence.

        In a text longer than a sentence, those that mark the same two nominals.
        """
        members: dict[tuple, list[int]] = {}
        for position, example in enumerate(self.examples):
            spans = sorted((example.modifier_span, example.head_span)) * (len(example.text) > _SENTENCE_CHARACTERS)
            words = (example.text,) if example.has_sentence else sorted((example.modifier, example.head))
            members.setdefault((*words, *spans), []).append(position)
        return [
            np.array(group[start : start + _LARGEST_GROUP])
            for group in members.values()
            for start in range(0, len(group) - 1, _LARGEST_GROUP)
        ]

    def group_of(self, position: int) -> np.ndarray:
        return next((group for group in self.groups if position in group), np.array([position]))

    @cached_property
    def digest(self) -> str:
        return digest([example.key for example in self.examples], self.targets, self.labels, self.negative)
