"""The similarities of any examples to one training set: built in blocks, pruned, and cached on disk."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

import numpy as np

from relsim_core.caching import array_cache, digest
from relsim_core.data.dataset import Example
from relsim_core.encoder.context import Standardiser, context_vectors, standardiser
from relsim_core.encoder.language_model import model_id
from relsim_core.mining.evidence import CHANNELS, Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.mining.sentence import SentenceSource
from relsim_core.mining.struck import plain
from relsim_core.models.base import HELD_OUT, Queries, State
from relsim_core.models.folds import Fold
from relsim_core.models.measures import Measure
from relsim_core.models.memo import Memo
from relsim_core.models.mention_types import TypeIndex
from relsim_core.models.nearest import NEAREST
from relsim_core.models.neighbours import shortlist
from relsim_core.models.neighbours.pruning import Candidates, prune
from relsim_core.models.neighbours.weights import MAX_K
from relsim_core.models.similarity import LANES, SCALE, ChannelIndex, Encoded
from relsim_core.models.threads import in_blocks
from relsim_core.paths import cache_path
from relsim_core.progress import Progress, silent

TYPE_DISCOUNT = 4
"""A similarity is divided by this for each argument whose mention types differ."""
_TYPE_FACTORS = np.array([1, 1 / TYPE_DISCOUNT, 1 / TYPE_DISCOUNT**2], np.float32)
_VERSION = 2
# Pruning for a larger k keeps more, so each k uses the least depth that covers it.
_DEPTHS = (1, NEAREST, 15, MAX_K)
_WORTH_STORING = 1_000_000
_PAIRS_A_BLOCK = 100_000
_CONTEXT_STEPS = 1 << 20
_stored = array_cache("similarities", 4 << 30)
_in_use: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class EncodedQueries:
    channels: list[Encoded]
    context: np.ndarray | None
    types: np.ndarray
    groups: np.ndarray | None
    """For training examples, the group that each may not see."""


class _Search(NamedTuple):
    """Candidates for up to `depth` neighbours, of some queries among some training examples. None is all."""

    depth: int
    queries: np.ndarray | None = None
    among: np.ndarray | None = None

    def run(self, block: np.ndarray, positions: np.ndarray, part: slice) -> Candidates:
        """On what `SimilaritySpace._compare` gave for this `part`."""
        if self.queries is not None:
            rows = self.queries[(self.queries >= part.start) & (self.queries < part.stop)] - part.start
            block, positions = block.take(rows, axis=1), positions[rows] if positions.ndim == 2 else positions
        if self.among is not None:
            block = block * np.isin(positions, self.among, kind="table")
        return prune(block, self.depth, positions)


@dataclass(eq=False)
class SimilaritySpace:
    """Knows no label and no weight, so one space serves every setting, fold and browser tab."""

    train: Sequence[Example]
    groups: np.ndarray
    source: Source
    model: str
    indexes: list[ChannelIndex]
    context: tuple[Standardiser, np.ndarray] | None = None
    """The training sentences' scale and vectors, once a setting has needed them."""
    _found: Memo = field(default_factory=lambda: Memo(10))
    _shortlists: Memo = field(default_factory=lambda: Memo(1))

    @classmethod
    def build(
        cls,
        train: Sequence[Example],
        groups: np.ndarray,
        source: Source,
        measure: Measure,
        model: str,
        progress: Progress,
    ) -> "SimilaritySpace":
        """Or the one that another fit of these examples holds, whatever their labels were then."""

        def new() -> "SimilaritySpace":
            evidence = source.evidence(train, progress)
            indexes = [ChannelIndex(channel, measure, evidence, train) for channel in CHANNELS]
            return cls(train, groups, source, model, indexes)

        miner = plain(source)
        if not isinstance(miner, MaskedSource | SentenceSource):
            return new()  # a corpus may have changed since
        models = model, model_id(model), model_id(miner.model)
        key = _contents(train), groups.tobytes(), source, measure, models, cache_path()
        return _in_use.get(key) or _in_use.setdefault(key, new())

    def state(self, context: bool) -> State:
        state: State = {"indexes": [index.state() for index in self.indexes], "context": None}
        if context:
            scale, vectors = self._train_context(silent)
            state["context"] = {"mean": scale.mean, "spread": scale.spread, "vectors": vectors}
        return state

    @classmethod
    def restored(
        cls, train: Sequence[Example], groups: np.ndarray, source: Source, measure: Measure, model: str, state: State
    ) -> Self:
        stored = zip(CHANNELS, state["indexes"], strict=True)
        space = cls(train, groups, source, model, [ChannelIndex.restored(channel, measure, s) for channel, s in stored])
        if context := state["context"]:
            space.context = Standardiser(model, context["mean"], context["spread"]), context["vectors"]
        return space

    @cached_property
    def types(self) -> TypeIndex:
        return TypeIndex.of(self.train)

    def encode(self, examples: Queries, context: bool, progress: Progress = silent) -> EncodedQueries:
        if examples is HELD_OUT:
            vectors = self._train_context(progress)[1] if context else None
            return EncodedQueries([index.train for index in self.indexes], vectors, self.types.train, self.groups)
        evidence = self.source.evidence(examples, progress)
        channels = [index.encode(evidence, examples) for index in self.indexes]
        vectors = self._context(examples, self._train_context(progress)[0], progress) if context else None
        return EncodedQueries(channels, vectors, self.types.encode(examples), None)

    def amounts(self, examples: Queries) -> np.ndarray:
        """Shape (channels, examples): the mined counts, each relative to its channel's mean in training."""

        def find() -> np.ndarray:
            sides = zip(self.indexes, self.encode(examples, context=False).channels, strict=True)
            return np.array([side.amounts / (index.train.amounts.mean() or 1) for index, side in sides])

        return self._found.get(("amounts", _contents(examples)), find)

    def similarities(self, queries: EncodedQueries, part: slice) -> np.ndarray:
        """Shape (channels, queries in `part`, training examples), in millionths. It is 0 off a query's shortlist."""
        block, positions = self._compare(queries, part)
        if positions.ndim == 1:
            return block
        # The padding's -1 lands in a spare last column.
        spread = np.zeros((*block.shape[:2], len(self.train) + 1), block.dtype)
        np.put_along_axis(spread, positions[None], block, axis=2)
        return np.ascontiguousarray(spread[:, :, :-1])

    def factors(self, queries: EncodedQueries, part: slice, positions: np.ndarray) -> np.ndarray:
        """What multiplies the similarity of each query in `part` to the training examples at `positions`.

        It is under 1 where mention types differ, and 0 in the query's own group.
        """
        types = queries.types[part]
        factors = np.ones((len(types), positions.shape[-1]), np.float32)
        if self.types.names:
            factors = _TYPE_FACTORS[self.types.differences(types, positions)]
        if queries.groups is not None:
            factors[queries.groups[part, None] == self.groups[positions]] = 0
        return factors

    def candidates(self, examples: Queries, k: int, context: bool, progress: Progress = silent) -> Candidates:
        """Everything that can be among the k nearest."""
        # Any prediction needs the `NEAREST` for its confidence, so one pass finds those as well.
        depths = (1, NEAREST) if k <= NEAREST else (_depth(k),)
        found = self._found.get(
            (depths, context, _contents(examples)),
            lambda: self._search(examples, list(map(_Search, depths)), context, progress),
        )
        return found[depths.index(_depth(k))]

    def fold_candidates(
        self, folds: Sequence[Fold], k: int, context: bool, progress: Progress = silent
    ) -> list[tuple[Candidates, Candidates]]:
        """For each fold, those of its training examples and of its test examples, among its training examples."""
        searches = []
        for fold in folds:
            searches += [
                _Search(_depth(k), fold.train, fold.train),
                _Search(_depth(max(k, NEAREST)), fold.test, fold.train),
            ]
        found = self._found.get(
            (_digest(searches), context), lambda: self._search(HELD_OUT, searches, context, progress)
        )
        return list(zip(found[::2], found[1::2], strict=True))

    def _uses_shortlists(self, queries: EncodedQueries) -> bool:
        """They go by the mined terms, so they would miss the neighbours by context."""
        return len(self.train) > shortlist.EXACT_UP_TO and queries.context is None

    def _compare(self, queries: EncodedQueries, part: slice) -> tuple[np.ndarray, np.ndarray]:
        """Similarities of shape (channels, queries in `part`, width), and the training positions that they are to.

        Those are all of them, or a row of them for each query.
        """
        if self._uses_shortlists(queries):
            lists = self._shortlists.get(None, lambda: shortlist.Shortlists(self.indexes, self.train))
            positions = lists.positions(queries.channels, part, partial(self.factors, queries))
            block = lists.similarities(queries.channels, part, positions)
        else:
            channels = [
                index.similarities(side, part) for index, side in zip(self.indexes, queries.channels, strict=True)
            ]
            if queries.context is not None:
                cosines = queries.context[part] @ self._train_context(silent)[1].T
                channels.append(np.rint(cosines.clip(0, 1) * SCALE).astype(np.int32))
            block, positions = np.stack(channels), np.arange(len(self.train))
        if self.types.names or queries.groups is not None:
            np.multiply(block, self.factors(queries, part, positions), out=block, dtype=np.float32, casting="unsafe")
        return block, positions

    def _search(
        self, examples: Queries, searches: list[_Search], context: bool, progress: Progress
    ) -> list[Candidates]:
        queries = self.encode(examples, context, progress)
        count = len(queries.types)

        def search_block(part: slice) -> list[Candidates]:
            block, positions = self._compare(queries, part)
            return [search.run(block, positions, part) for search in searches]

        def build(progress: Progress) -> dict[str, np.ndarray]:
            width = shortlist.LENGTH if self._uses_shortlists(queries) else len(self.train)
            size = LANES * max(1, _PAIRS_A_BLOCK // (LANES * width))
            stage = f"Comparing {'training' if examples is HELD_OUT else 'new'} examples with the training data"
            found = map(Candidates.joined, zip(*in_blocks(search_block, count, size, progress, stage), strict=True))
            return {f"{name}{n}": array for n, some in enumerate(found) for name, array in vars(some).items()}

        if count * len(self.train) <= _WORTH_STORING:
            arrays = build(silent)
        else:
            arrays = _stored.get(f"{self._cache_name(queries, searches)}.npz", lambda: build(progress))
        return [
            Candidates(arrays[f"starts{n}"], arrays[f"positions{n}"], arrays[f"similarities{n}"])
            for n in range(len(searches))
        ]

    def _cache_name(self, queries: EncodedQueries, searches: list[_Search]) -> str:
        """From the vectors themselves, so no change of data, source or measure can meet a stale file."""
        vectors = [side.digest for side in [index.train for index in self.indexes] + queries.channels]
        sentences = () if queries.context is None else (self._train_context(silent)[1], queries.context)
        types = TYPE_DISCOUNT, self.types.train, queries.types
        dice = self.indexes[0].measure.dice
        lengths = (shortlist.TERMS, shortlist.CHAMPIONS, shortlist.LENGTH) if self._uses_shortlists(queries) else ()
        return digest(_VERSION, dice, _digest(searches), vectors, queries.groups, *types, *sentences, *lengths)

    def _train_context(self, progress: Progress) -> tuple[Standardiser, np.ndarray]:
        if self.context is None:
            scale = standardiser(self.train, self.model, progress)
            self.context = scale, self._context(self.train, scale, progress)
        return self.context

    def _context(self, examples: Sequence[Example], scale: Standardiser, progress: Progress) -> np.ndarray:
        # On this lattice every dot product is exact, so it is the same in any block and at any row.
        vectors = context_vectors(examples, self.model, progress, reference=scale)
        return np.ascontiguousarray(np.rint(vectors.astype(np.float64) * _CONTEXT_STEPS) / _CONTEXT_STEPS)


def _contents(examples: Queries) -> Hashable:
    """All that similarities follow from."""
    if examples is HELD_OUT:
        return examples
    return tuple((x.text, x.modifier_span, x.head_span, x.has_sentence, x.types) for x in examples)


def _depth(k: int) -> int:
    return next(depth for depth in _DEPTHS if depth >= k)


def _digest(searches: list[_Search]) -> str:
    return digest(*(part for search in searches for part in search))
