"""The kernel between two sets of examples."""

from collections.abc import Iterable, Sequence

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.encoder.context import standardiser
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.mining.evidence import Source
from relsim_core.models.kernel.settings import MINED_CHANNELS, Settings
from relsim_core.models.measures import MEASURES
from relsim_core.progress import Progress, silent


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
        reference: Sequence[Example],
        model: str = DEFAULT_MODEL,
        progress: Progress = silent,
        settings: Settings | None = None,
    ) -> None:
        self.settings = settings or Settings()
        self._standardiser = standardiser(reference, model, progress)

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        """Shape (examples, d), float32. Flipping an example negates the last third and keeps the rest."""
        parts = self._standardiser.unit_parts(examples, progress)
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


class MinedSpace:
    """TF.IDF cosines with `landmarks` on some mined channels. With no channel, nothing is mined."""

    def __init__(
        self, landmarks: Sequence[Example], names: Iterable[str], source: Source, progress: Progress = silent
    ) -> None:
        self._source, self._indexes = source, {}
        if names := list(names):
            # numba takes half a second to import.
            from relsim_core.models.similarity import ChannelIndex

            evidence = source.evidence(landmarks, progress)
            measure = MEASURES["cosine-tfidf"]
            self._indexes = {name: ChannelIndex(MINED_CHANNELS[name], measure, evidence, landmarks) for name in names}

    def prepare(self, examples: Sequence[Example], progress: Progress) -> None:
        """Mine what these examples lack in one go, rather than block by block."""
        if self._indexes:
            self._source.evidence(examples, progress)

    def cosines(self, examples: Sequence[Example] | None) -> Iterable[tuple[str, np.ndarray]]:
        """Each channel's name and cosines, shape (examples, landmarks). None stands for the landmarks."""
        if not self._indexes:
            return
        from relsim_core.models.similarity import SCALE

        evidence = None if examples is None else self._source.evidence(examples)
        for name, index in self._indexes.items():
            queries = index.train if evidence is None else index.encode(evidence, examples or ())
            yield name, np.divide(index.similarities(queries), SCALE, dtype=np.float32)

    def digest(self) -> str:
        """Of the landmarks' vectors themselves, which a corpus or a struck term can change."""
        return digest([index.train.digest for index in self._indexes.values()])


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

    def __init__(self, landmarks: Sequence[Example], settings: Settings, model: str, mined: MinedSpace) -> None:
        self.settings, self.mined = settings, mined
        self._context = ContextSpace(landmarks, model, settings=settings)
        self._points = self._context.embed(landmarks)

    def rows(self, examples: Sequence[Example] | None) -> list[np.ndarray]:
        """The kernel's `halves`, each of shape (examples, landmarks). None stands for the landmarks."""
        points = self._points if examples is None else self._context.embed(examples)
        if self.settings.flip:
            straight, flipped = self._context.kernels(points, self._points)
        else:
            straight, flipped = self._context.kernel(points, self._points), None
        for name, cosines in self.mined.cosines(examples):
            straight += self.settings.mined_shares[name] * cosines
        return halves(straight, flipped, self.settings.flip)
