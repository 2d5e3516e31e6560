"""The kernel between two sets of examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.encoder.context import Standardiser, standardiser
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.mining.evidence import Source
from relsim_core.models.base import State
from relsim_core.models.kernel.settings import MINED_CHANNELS, Settings
from relsim_core.models.measures import MEASURES
from relsim_core.models.mention_types import TypeIndex
from relsim_core.models.similarity import SCALE, ChannelIndex, Encoded
from relsim_core.progress import Progress, silent

_MEASURE = MEASURES["cosine-tfidf"]


def radial(cosines: np.ndarray, settings: Settings) -> np.ndarray:
    """Turn context cosines into their share of the kernel, in place."""
    cosines -= 1
    cosines *= settings.sharpness
    np.exp(cosines, out=cosines)
    cosines *= settings.context_share
    return cosines


class ContextSpace:
    """A label-free kernel on context features, standardised on `reference`."""

    def __init__(
        self,
        reference: Sequence[Example] | Standardiser,
        model: str = DEFAULT_MODEL,
        progress: Progress = silent,
        settings: Settings | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self._standardiser = (
            reference if isinstance(reference, Standardiser) else standardiser(reference, model, progress)
        )

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        """Shape (examples, d), float32. Flipping an example negates the last third and keeps the rest."""
        return self.points(self._standardiser.unit_parts(examples, progress))

    def points(self, parts: np.ndarray) -> np.ndarray:
        """`embed`, from standardised features, which it overwrites."""
        parts *= np.sqrt(np.array(self.settings.context_weights, dtype=np.float32))[:, None]
        for point in np.array_split(parts, len(parts) // 64 + 1):
            first, second = point[:, 0:4:2] * 0.5**0.5, point[:, 1:4:2] * 0.5**0.5
            point[:, 0:2] = point[:, 4:6]
            point[:, 2:4], point[:, 4:6] = first + second, first - second
        return parts.reshape(len(parts), parts.shape[1] * parts.shape[2])

    def kernel(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Shape (left, right), between rows of `embed`."""
        return radial(left @ right.T, self.settings)

    def kernels(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The kernel, and the kernel with one side flipped, for the multiplications of one."""
        cut = left.shape[1] * 2 // 3
        straight, flipped = left[:, :cut] @ right[:, :cut].T, left[:, cut:] @ right[:, cut:].T
        straight += flipped
        flipped *= -2
        flipped += straight
        return radial(straight, self.settings), radial(flipped, self.settings)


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

    def prepare(self, examples: Sequence[Example], progress: Progress) -> None:
        """Mine what these examples lack in one go, rather than block by block."""
        if self.indexes:
            self.source.evidence(examples, progress)

    def cosines(self, examples: Sequence[Example]) -> Iterator[tuple[str, np.ndarray]]:
        """Each channel's name and cosines, shape (examples, landmarks)."""
        if self.indexes:
            evidence = self.source.evidence(examples)
            for name, index in self.indexes.items():
                yield name, _cosines(index, index.encode(evidence, examples))

    def own_cosines(self) -> Iterator[tuple[str, np.ndarray]]:
        """The same among the landmarks."""
        return ((name, _cosines(index, index.train)) for name, index in self.indexes.items())

    def digest(self) -> str:
        """Of the landmarks' vectors themselves, which a corpus or a struck term can change."""
        return digest([index.train.digest for index in self.indexes.values()])


def _cosines(index: ChannelIndex, queries: Encoded) -> np.ndarray:
    return np.divide(index.similarities(queries), SCALE, dtype=np.float32)


def scale_by_types(straight: np.ndarray, flipped: np.ndarray | None, types: TypeIndex, encoded: np.ndarray) -> None:
    """Multiply the context kernel by one on mention types, in place. Untyped training data changes nothing."""
    if types.names:
        straight *= types.kernel(encoded)
        if flipped is not None:
            flipped *= types.kernel(encoded[:, ::-1])


def halves(straight: np.ndarray, flipped: np.ndarray | None, flip: float) -> list[np.ndarray]:
    """The kernels for what a flip keeps of the targets and for what it negates. Overwrites its arguments.

    Fitting each is the same as one fit on the examples and their flipped copies, at a quarter of the cost.
    """
    if flipped is None or not flip:
        return [straight]
    flipped *= flip
    straight += flipped
    flipped *= -2
    flipped += straight
    return [straight, flipped]


class KernelSpace:
    """The whole kernel between any examples and the landmarks, over context and mined channels."""

    def __init__(
        self,
        landmarks: Sequence[Example],
        features: np.ndarray,
        scale: Standardiser,
        settings: Settings,
        mined: MinedSpace,
    ) -> None:
        """`features` are the landmarks' `context_features`."""
        self.settings, self.mined = settings, mined
        self._context = ContextSpace(scale, settings=settings)
        self._points = self._context.points(scale.standardised(features))
        self._types = TypeIndex.of(landmarks)

    def rows(self, examples: Sequence[Example]) -> list[np.ndarray]:
        """The kernel's `halves`, each of shape (examples, landmarks)."""
        return self._halves(self._context.embed(examples), self._types.encode(examples), self.mined.cosines(examples))

    def gram(self) -> list[np.ndarray]:
        """The same among the landmarks."""
        return self._halves(self._points, self._types.train, self.mined.own_cosines())

    def _halves(
        self, points: np.ndarray, types: np.ndarray, mined: Iterable[tuple[str, np.ndarray]]
    ) -> list[np.ndarray]:
        if self.settings.flip:
            straight, flipped = self._context.kernels(points, self._points)
        else:
            straight, flipped = self._context.kernel(points, self._points), None
        scale_by_types(straight, flipped, self._types, types)
        for name, cosines in mined:
            straight += self.settings.mined_shares[name] * cosines
        return halves(straight, flipped, self.settings.flip)
