"""The similarities of any examples to one training set: built in blocks, pruned, and cached on disk."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.caching import array_cache, digest
from relsim_core.data.dataset import Example
from relsim_core.encoder.context import context_vectors
from relsim_core.mining.evidence import CHANNELS, Source
from relsim_core.models.measures import Measure
from relsim_core.models.neighbours.pruning import Candidates, prune
from relsim_core.models.neighbours.weights import MAX_K
from relsim_core.models.similarity import LANES, SCALE, ChannelIndex, Encoded
from relsim_core.models.threads import in_blocks
from relsim_core.progress import Progress, silent

_VERSION = 1
# Pruning for a larger k keeps more, so each k uses the least depth that covers it.
_DEPTHS = (1, 5, 15, MAX_K)
_WORTH_STORING = 1_000_000
_REMEMBERED = 8
_CONTEXT_STEPS = 1 << 20
_stored = array_cache("similarities", 4 << 30)


@dataclass(frozen=True, eq=False)
class Queries:
    channels: list[Encoded]
    context: np.ndarray | None


class SimilaritySpace:
    """Knows no label and no weight, so one space serves every setting and every browser tab."""

    def __init__(
        self,
        train: Sequence[Example],
        source: Source,
        measure: Measure,
        model: str,
        progress: Progress = silent,
    ) -> None:
        self.train, self.source, self.measure, self.model = train, source, measure, model
        pairs = [example.pair for example in train]
        evidence = source.evidence(pairs, progress)
        self.indexes = [ChannelIndex(channel, measure, evidence, pairs) for channel in CHANNELS]
        self._train_context: np.ndarray | None = None
        self._remembered: list[tuple[Sequence[Example] | None, int, bool, Candidates]] = []
        self._lock = threading.Lock()

    def queries(self, examples: Sequence[Example] | None, context: bool, progress: Progress = silent) -> Queries:
        """None stands for the training examples themselves."""
        if context and self._train_context is None:
            self._train_context = self._context(self.train, progress)
        if examples is None:
            return Queries([index.train for index in self.indexes], self._train_context if context else None)
        pairs = [example.pair for example in examples]
        evidence = self.source.evidence(pairs, progress)
        encoded = [index.encode(evidence, pairs) for index in self.indexes]
        return Queries(encoded, self._context(examples, progress) if context else None)

    def similarities(self, queries: Queries, part: slice, held_out: bool = False) -> np.ndarray:
        """Shape (channels, queries in `part`, training examples), in millionths."""
        channels = [index.similarities(side, part) for index, side in zip(self.indexes, queries.channels, strict=True)]
        if queries.context is not None and self._train_context is not None:
            cosines = queries.context[part] @ self._train_context.T
            channels.append(np.rint(cosines.clip(0, 1) * SCALE).astype(np.int32))
        block = np.stack(channels)
        if held_out:
            block[:, np.arange(block.shape[1]), np.arange(part.start, part.stop)] = 0
        return block

    def candidates(
        self, examples: Sequence[Example] | None, k: int, context: bool, progress: Progress = silent
    ) -> Candidates:
        """Everything that can be among the k nearest. For None, of each training example among the others."""
        depth = next(depth for depth in _DEPTHS if depth >= k)
        examples = None if examples is None else tuple(examples)
        found = self._recall(examples, depth, context)
        if found is None:
            with self._lock:
                found = self._recall(examples, depth, context)
                if found is None:
                    found = self._read_or_build(examples, depth, context, progress)
                    self._remembered = [(examples, depth, context, found), *self._remembered][:_REMEMBERED]
        return found

    def _recall(self, examples: Sequence[Example] | None, depth: int, context: bool) -> Candidates | None:
        for held, held_depth, held_context, candidates in self._remembered:
            if (held_depth, held_context) == (depth, context) and (held is examples or held == examples):
                return candidates
        return None

    def _read_or_build(
        self, examples: Sequence[Example] | None, depth: int, context: bool, progress: Progress
    ) -> Candidates:
        queries, held_out = self.queries(examples, context, progress), examples is None
        count = len(queries.channels[0].rows)

        def build(progress: Progress) -> Candidates:
            blocks = in_blocks(
                lambda part: prune(self.similarities(queries, part, held_out), depth),
                count,
                LANES * max(1, _WORTH_STORING // (LANES * len(self.train)) // 4),
                progress,
                f"Comparing {'training' if held_out else 'new'} examples with the training data",
            )
            return Candidates.joined(blocks)

        if count * len(self.train) <= _WORTH_STORING:
            return build(silent)
        # Named by the vectors themselves, so no change of data, source or measure can meet a stale file.
        vectors = [side.digest for side in [index.train for index in self.indexes] + queries.channels]
        sentences = (self._train_context, queries.context) if context else ()
        name = digest(_VERSION, self.measure.dice, depth, held_out, vectors, *sentences)
        return Candidates(**_stored.get(f"{name}.npz", lambda: vars(build(progress))))

    def _context(self, examples: Sequence[Example], progress: Progress) -> np.ndarray:
        # On this lattice every dot product is exact, so it is the same in any block and at any row.
        vectors = context_vectors(examples, self.model, progress, reference=self.train)
        return np.ascontiguousarray(np.rint(vectors.astype(np.float64) * _CONTEXT_STEPS) / _CONTEXT_STEPS)
