"""One setting applied to one labelled training set."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.mining.evidence import CHANNELS
from relsim_core.models.base import HELD_OUT, Queries
from relsim_core.models.nearest import NEAREST
from relsim_core.models.neighbours.pruning import Candidates, prune
from relsim_core.models.neighbours.space import EncodedQueries, SimilaritySpace
from relsim_core.models.neighbours.voting import LabelledCandidates, Tally, frequencies_outside
from relsim_core.models.neighbours.weights import Setting, grid_coefficients
from relsim_core.models.similarity import SCALE
from relsim_core.progress import Progress

CHANNEL_TITLES = [channel.title for channel in CHANNELS]


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """One example against every training example."""

    parts: np.ndarray
    """Shape (channels, training examples): each channel's weighted share of the similarity."""
    voted: np.ndarray
    order: np.ndarray
    """Training positions with any similarity, nearest first."""
    tally: Tally
    queries: EncodedQueries
    candidates: LabelledCandidates

    @property
    def similarities(self) -> np.ndarray:
        return self.parts.sum(axis=0)


@dataclass(frozen=True, eq=False)
class Voter:
    space: SimilaritySpace
    targets: np.ndarray
    n_labels: int
    setting: Setting
    without: Sequence[str]

    @property
    def context(self) -> bool:
        return bool(self.setting.context)

    def coefficients(self, whole_grid: bool = False) -> np.ndarray:
        """Shape (settings, channels): whole numbers, and 0 for the channels left out."""
        coefficients = self.setting.coefficients(grid_coefficients() if whole_grid else None).copy()
        coefficients[:, [CHANNEL_TITLES.index(title) for title in self.without]] = 0
        return coefficients

    @property
    def total_weight(self) -> float:
        return float(self.coefficients().sum()) or 1.0

    @property
    def shares(self) -> np.ndarray:
        """Each channel's share of the similarity."""
        return self.coefficients()[0] / self.total_weight

    def candidates(self, examples: Queries, progress: Progress, k: int | None = None) -> LabelledCandidates:
        """For `k` neighbours, by default the setting's."""
        found = self.space.candidates(examples, k or self.setting.k, self.context, progress)
        everyone = np.arange(len(self.targets))
        return self.held_out_among(found, everyone) if examples is HELD_OUT else self.new_among(found, everyone)

    def new_among(self, candidates: Candidates, rows: np.ndarray) -> LabelledCandidates:
        """For examples that may see all the training examples at `rows`."""
        frequencies = np.bincount(self.targets[rows], minlength=self.n_labels)
        return LabelledCandidates(candidates, self.targets, np.tile(frequencies, (len(candidates), 1)))

    def held_out_among(self, candidates: Candidates, rows: np.ndarray) -> LabelledCandidates:
        """For the training examples at `rows`, each of which may see the others outside its group."""
        frequencies = frequencies_outside(self.space.groups[rows], self.targets[rows], self.n_labels)
        return LabelledCandidates(candidates, self.targets, frequencies)

    def choices(self, candidates: LabelledCandidates, whole_grid: bool) -> np.ndarray:
        """Shape (queries, settings)."""
        return candidates.choose(self.coefficients(whole_grid), self.setting.k, self.setting.weighted)

    def tally(self, candidates: LabelledCandidates) -> Tally:
        return candidates.tally(self.coefficients(), self.setting.k, self.setting.weighted)

    def wider_tally(self, candidates: LabelledCandidates) -> Tally:
        """The vote that the confidence goes by."""
        return candidates.tally(self.coefficients(), NEAREST, weighted=True)

    def neighbourhood(self, target: Example | int) -> Neighbourhood:
        if isinstance(target, Example):
            queries, visible = self.space.encode([target], self.context), np.arange(len(self.targets))
        else:
            group = self.space.groups[[target]]
            queries = replace(self.space.encode([self.space.train[target]], self.context), groups=group)
            visible = np.flatnonzero(self.space.groups != group)
        channels = self.space.similarities(queries, slice(0, 1))
        candidates = self.new_among(prune(channels, max(self.setting.k, NEAREST)), visible)
        tally, scores = self.tally(candidates), self.coefficients()[0] @ channels[:, 0]
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        parts = self.shares[:, None] * channels[:, 0] / SCALE
        return Neighbourhood(parts, scores >= tally.last[0], order, tally, queries, candidates)

    def shared_terms(self, neighbourhood: Neighbourhood, position: int) -> list[dict[str, float]]:
        weights = self.shares * self.space.factors(neighbourhood.queries, slice(0, 1), np.array([position])).item()
        return [
            {term: weight * share for term, share in index.shared_terms(query, position).items() if weight}
            for index, query, weight in zip(self.space.indexes, neighbourhood.queries.channels, weights, strict=False)
        ]
