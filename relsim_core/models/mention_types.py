"""How the mention types of any examples differ from those of the training examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from relsim_core.data.dataset import Example

_UNTYPED, _UNSEEN = -1, -2


@dataclass(frozen=True, eq=False)
class TypeIndex:
    names: tuple[str, ...]
    """The types seen in training; none for untyped data."""
    train: np.ndarray

    @classmethod
    def of(cls, train: Sequence[Example]) -> Self:
        names = tuple(sorted({name for example in train for name in example.types if name}))
        return cls(names, _codes(train, names))

    def encode(self, examples: Sequence[Example]) -> np.ndarray:
        """Shape (examples, 2): a number for the modifier's type and one for the head's."""
        return _codes(examples, self.names)

    def differences(self, encoded: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """In how many arguments each example differs from the training examples at `positions`, or at its row of them.

        An argument with no type differs from none.
        """
        counts = np.zeros(np.broadcast_shapes((len(encoded), 1), positions.shape), np.int8)
        for ours, all_theirs in zip(encoded.T, self.train.T, strict=True):
            theirs = all_theirs[positions]
            counts += (ours[:, None] != theirs) & (ours[:, None] != _UNTYPED) & (theirs != _UNTYPED)
        return counts

    def kernel(self, encoded: np.ndarray) -> np.ndarray:
        """Shape (examples, training examples): 1 where both types agree, 2/3 where one does, and else 1/3."""
        agreeing = np.ones((len(encoded), len(self.train)), np.int8)
        for ours, theirs in zip(encoded.T, self.train.T, strict=True):
            agreeing += ours[:, None] == theirs
        return np.divide(agreeing, 3, dtype=np.float32)


def _codes(examples: Sequence[Example], names: Sequence[str]) -> np.ndarray:
    code = {"": _UNTYPED} | {name: i for i, name in enumerate(names)}
    return np.array([code.get(name, _UNSEEN) for x in examples for name in x.types], np.int32).reshape(-1, 2)
