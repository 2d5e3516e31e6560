"""The kernel between two sets of examples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.encoder.context import Standardiser
from relsim_core.mining.evidence import Source
from relsim_core.models.base import State
from relsim_core.models.kernel.settings import MINED_CHANNELS, Settings
from relsim_core.models.measures import MEASURES
from relsim_core.models.mention_types import TypeIndex
from relsim_core.models.similarity import SCALE, ChannelIndex, Encoded
from relsim_core.progress import Progress

_MEASURE = MEASURES["cosine-tfidf"]
Cosines = Iterable[tuple[str, np.ndarray]]
"""Some mined channels' names, each with cosines of shape (examples, landmarks)."""


@dataclass(frozen=True, eq=False)
class MinedSpace:
    """TF.IDF cosines with the landmarks on some mined channels. With no channel, nothing is mined."""

    source: Source
    indexes: dict[str, ChannelIndex]

    @classmethod
    def build(cls, landmarks: Sequence[Example], names: Iterable[str], source: Source, progress: Progress) -> Self:
        if not (names := list(names)):
            return cls(source, {})
        evidence = source.evidence(landmarks, progress)
        return cls(source, {name: ChannelIndex(MINED_CHANNELS[name], _MEASURE, evidence, landmarks) for name in names})

    def state(self) -> State:
        return {name: index.state() for name, index in self.indexes.items()}

    @classmethod
    def restored(cls, source: Source, state: State) -> Self:
        return cls(source, {name: ChannelIndex.restored(MINED_CHANNELS[name], _MEASURE, state[name]) for name in state})

    def cosines(self, examples: Sequence[Example]) -> Cosines:
        if self.indexes:
            evidence = self.source.evidence(examples)
            for name, index in self.indexes.items():
                yield name, _cosines(index, index.encode(evidence, examples))

    def own_cosines(self) -> Cosines:
        """Among the landmarks."""
        return ((name, _cosines(index, index.train)) for name, index in self.indexes.items())

    def digest(self) -> str:
        """Of the landmarks' vectors themselves, which a corpus or a struck term can change."""
        return digest([index.train.digest for index in self.indexes.values()])


def _cosines(index: ChannelIndex, queries: Encoded) -> np.ndarray:
    return np.divide(index.similarities(queries), SCALE, dtype=np.float32)


class KernelSpace:
    """The kernels between any examples and the landmarks, over context and mined channels."""

    def __init__(
        self,
        landmarks: Sequence[Example],
        features: np.ndarray,
        scale: Standardiser,
        settings: Settings,
        mined: MinedSpace,
        count: int = 1,
    ) -> None:
        """`features` are the landmarks' `context_features`, and `count` is the number of regressions to serve."""
        self._scale, self._settings, self._mined, self._count = scale, settings, mined, count
        self._landmark_points = self._points(scale.standardised(features))
        self._types = TypeIndex.of(landmarks)

    def rows(self, examples: Sequence[Example]) -> list[np.ndarray]:
        """For each regression, shape (examples, landmarks)."""
        points = self._points(self._scale.unit_parts(examples))
        return self._kernels(points, self._mined.cosines(examples), self._types.encode(examples))

    def gram(self) -> list[np.ndarray]:
        """The same among the landmarks."""
        return self._kernels(self._landmark_points, self._mined.own_cosines(), self._types.train)

    def _points(self, parts: np.ndarray) -> np.ndarray:
        """Shape (examples, d), from standardised features, which it overwrites.

        The parts that a flip exchanges are rotated into their sum and their difference. Dot products stay the
        same, and a flip now only negates the last third of a point.
        """
        parts *= np.sqrt(np.array(self._settings.context_weights, dtype=np.float32))[:, None]
        for block in np.array_split(parts, len(parts) // 64 + 1):
            first, second = block[:, 0:4:2] * 0.5**0.5, block[:, 1:4:2] * 0.5**0.5
            block[:, 0:2] = block[:, 4:6]
            block[:, 2:4], block[:, 4:6] = first + second, first - second
        return parts.reshape(len(parts), parts.shape[1] * parts.shape[2])

    def _kernels(self, points: np.ndarray, mined: Cosines, types: np.ndarray) -> list[np.ndarray]:
        others, cut = self._landmark_points, points.shape[1] * 2 // 3
        if self._settings.flip:
            kept, negated = points[:, :cut] @ others[:, :cut].T, points[:, cut:] @ others[:, cut:].T
            straight, flipped = _sum_and_difference(kept, negated)
        else:
            straight, flipped = points @ others.T, None
        return kernels_from(straight, flipped, mined, self._types, types, self._settings)[: self._count]


def kernels_from(
    straight: np.ndarray,
    flipped: np.ndarray | None,
    mined: Cosines,
    landmark_types: TypeIndex,
    types: np.ndarray,
    settings: Settings,
) -> list[np.ndarray]:
    """The kernel of each regression, from the context cosines as they are and with one side flipped. In place.

    With K the first kernel and F the second, `K + F` learns the relation and `K - F` its direction. That is the
    same as one fit on the examples and their flipped copies, at a quarter of the cost.
    """
    for cosines, own_types in ((straight, types), (flipped, types[:, ::-1])):
        if cosines is not None:
            cosines -= 1
            cosines *= settings.sharpness
            np.exp(cosines, out=cosines)
            cosines *= settings.context_share
            if landmark_types.names:
                cosines *= landmark_types.kernel(own_types)
    for name, cosines in mined:
        straight += settings.mined_shares[name] * cosines
    if flipped is None:
        return [straight]
    flipped *= settings.flip
    return list(_sum_and_difference(straight, flipped))


def _sum_and_difference(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In place, as each may take hundreds of megabytes."""
    first += second
    second *= -2
    second += first
    return first, second
