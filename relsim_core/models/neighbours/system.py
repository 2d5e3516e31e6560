"""Paper A's system: nearest neighbours over interpolated attributional and relational similarity."""

import copy
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from scipy import sparse

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.models.base import NEAREST, Explanation, Nearest, Predictions, System, lead
from relsim_core.models.measures import DEFAULT_MEASURE, measure_named
from relsim_core.models.neighbours.confidence import VoteCalibration
from relsim_core.models.neighbours.pruning import Candidates, prune
from relsim_core.models.neighbours.space import Queries, SimilaritySpace
from relsim_core.models.neighbours.tuning import best_setting, best_weights, score_choices
from relsim_core.models.neighbours.voting import Electorate, Tally
from relsim_core.models.neighbours.weights import Setting, Weights, grid_coefficients
from relsim_core.models.similarity import SCALE
from relsim_core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """One example against every training example."""

    parts: np.ndarray
    """Shape (channels, training examples): each channel's weighted share of the similarity."""
    voted: np.ndarray
    order: np.ndarray
    """Training positions with any similarity, nearest first."""
    tally: Tally
    queries: Queries

    @property
    def similarities(self) -> np.ndarray:
        return self.parts.sum(axis=0)


@dataclass(eq=False)
class Neighbours(System):
    """`weights=None` tunes them by leave-one-out; `tune_vote` tunes them together with `k` and `weighted`."""

    name = "neighbours"

    source: Source | None = None
    measure: str = DEFAULT_MEASURE
    weights: Weights | None = None
    k: int = 1
    weighted: bool = False
    context: float = 0.0
    tune_vote: bool = False
    model: str = DEFAULT_MODEL
    metric: Metric | None = None

    def _fit(self, progress: Progress) -> None:
        self.setting_ = Setting(self.weights or Weights(), self.k, self.weighted, self.context)
        source = self.source or MaskedSource(self.model)
        self.space_ = SimilaritySpace(self.train_, source, measure_named(self.measure), self.model, progress)
        self._electorate_of = lru_cache(maxsize=4)(self._new_electorate)
        if self.weights is None or self.tune_vote:
            self.setting_ = self.tuned(self.tune_vote, progress)

    def chosen_settings(self) -> dict[str, Any]:
        return asdict(self.setting_)

    @property
    def settings_summary(self) -> str:
        return str(self.setting_).removeprefix("weights ")

    def at(self, setting: Setting) -> Self:
        """This fitted system under another setting. The similarities are shared, so it costs nothing."""
        other = copy.copy(self)
        other.setting_ = setting
        return other.set_params(**vars(setting))

    def tuned(self, vote_too: bool = False, progress: Progress = silent) -> Setting:
        """The best setting by leave-one-out. No example outside `train_` plays any part."""
        if not vote_too:
            return replace(self.setting_, weights=best_weights(self.grid_scores(progress=progress)))
        return best_setting(
            self.setting_,
            lambda setting: self.at(setting).grid_scores(progress=progress),
            progress,
        )

    def rescore(self, examples: Sequence[Example] | None = None, progress: Progress = silent) -> float:
        """The metric on labelled examples or, for None, by leave-one-out."""
        return float(self._scores(examples, self.setting_.coefficients(), progress)[0])

    def grid_scores(self, examples: Sequence[Example] | None = None, progress: Progress = silent) -> np.ndarray:
        """`rescore` at every point of `weights.grid()`."""
        return self._scores(examples, self.setting_.coefficients(grid_coefficients()), progress)

    def grid_choices(self, examples: Sequence[Example] | None = None, progress: Progress = silent) -> np.ndarray:
        """Shape (examples, grid points): indices into `labels_`."""
        return self._choices(examples, self.setting_.coefficients(grid_coefficients()), progress)

    def tally(self, examples: Sequence[Example] | None = None, progress: Progress = silent) -> Tally:
        return self._tally(self._electorate(examples, progress))

    def tied(self, examples: Sequence[Example] | None, predictions: Predictions) -> np.ndarray:
        return lead(self.tally(examples).votes) == 0

    def classify(self, examples: Sequence[Example], progress: Progress = silent) -> Predictions:
        return self._predictions(self.tally(examples, progress), progress)

    def held_out(self, progress: Progress = silent) -> Predictions:
        return self._predictions(self.tally(None, progress), progress)

    def nearest(self, examples: Sequence[Example] | None, progress: Progress = silent) -> Nearest:
        candidates = self.space_.candidates(examples, NEAREST, bool(self.setting_.context), progress)
        coefficients = self.setting_.coefficients()[0]
        positions, scores = candidates.best(coefficients, NEAREST)
        return Nearest(positions, scores / (coefficients.sum() * SCALE))

    def evidence(self, examples: Sequence[Example] | None) -> np.ndarray:
        """The mined counts of the channels in use, each relative to its mean in training."""
        sides = zip(self.space_.indexes, self.space_.queries(examples, False).channels, strict=True)
        amounts = [side.amounts / (index.train.amounts.mean() or 1) for index, side in sides]
        return self.setting_.weights.coefficients() @ amounts

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> sparse.csr_array:
        """By cosine whatever the measure, as Dice is no dot product."""
        queries = self.space_.queries(examples, bool(self.setting_.context), progress)
        blocks = [side.unit_rows() for side in queries.channels]
        if queries.context is not None:
            blocks.append(sparse.csr_array(queries.context))
        scales = np.sqrt(self.setting_.coefficients()[0] / self.setting_.coefficients().sum())
        return sparse.hstack([block * scale for block, scale in zip(blocks, scales, strict=True) if scale], "csr")

    def neighbourhood(self, target: Example | int) -> Neighbourhood:
        """For a position in `train_`, that example is left out."""
        position = None if isinstance(target, Example) else int(target)
        example = target if isinstance(target, Example) else self.train_[target]
        queries = self.space_.queries([example], bool(self.setting_.context))
        channels = self.space_.similarities(queries, slice(0, 1))
        own = np.array([-1])
        if position is not None:
            channels[:, 0, position], own = 0, self.targets_[[position]]
        tally = self._tally(Electorate(prune(channels, self.setting_.k), self.targets_, own))
        coefficients = self.setting_.coefficients()[0]
        scores = coefficients @ channels[:, 0]
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        parts = coefficients[:, None] * channels[:, 0] / (coefficients.sum() * SCALE)
        return Neighbourhood(parts, scores >= tally.last[0], order, tally, queries)

    def shared_terms(self, neighbourhood: Neighbourhood, position: int) -> list[dict[str, float]]:
        """For each mined channel, what each shared term adds to the similarity of one neighbour."""
        coefficients = self.setting_.coefficients()[0]
        sides = zip(
            self.space_.indexes,
            neighbourhood.queries.channels,
            coefficients / coefficients.sum(),
            strict=False,
        )
        return [
            {term: weight * share for term, share in index.shared_terms(query, position).items() if weight}
            for index, query, weight in sides
        ]

    def explain(self, target: Example | int) -> Explanation:
        near = self.neighbourhood(target)
        predictions = self._predictions(near.tally, silent)
        chosen = int(predictions.chosen[0])
        rival = next(int(i) for i in np.argsort(-predictions.probabilities[0], kind="stable") if i != chosen)
        side = (self.targets_ == chosen).astype(float) - (self.targets_ == rival)
        votes = near.voted * side * (near.similarities if self.setting_.weighted else 1)
        confidence = float(predictions.confidence[0])
        return Explanation(self.labels_[chosen], self.labels_[rival], confidence, float(votes.sum()), 0.0, votes)

    def _new_electorate(self, candidates: Candidates, held_out: bool) -> Electorate:
        return Electorate(candidates, self.targets_, self.targets_ if held_out else np.full(len(candidates), -1))

    def _electorate(self, examples: Sequence[Example] | None, progress: Progress) -> Electorate:
        candidates = self.space_.candidates(examples, self.setting_.k, bool(self.setting_.context), progress)
        return self._electorate_of(candidates, examples is None)

    def _tally(self, electorate: Electorate) -> Tally:
        return electorate.tally(self.setting_.coefficients(), self.setting_.k, self.setting_.weighted)

    def _choices(self, examples: Sequence[Example] | None, coefficients: np.ndarray, progress: Progress) -> np.ndarray:
        return self._electorate(examples, progress).choose(coefficients, self.setting_.k, self.setting_.weighted)

    def _scores(self, examples: Sequence[Example] | None, coefficients: np.ndarray, progress: Progress) -> np.ndarray:
        labels, gold = self.labels_, self.targets_
        if examples is not None:
            labels += tuple(sorted({str(example.label) for example in examples} - set(labels)))
            code = {label: i for i, label in enumerate(labels)}
            gold = np.array([code[str(example.label)] for example in examples])
        return score_choices(self._choices(examples, coefficients, progress), labels, gold, self.metric_)

    def _predictions(self, tally: Tally, progress: Progress) -> Predictions:
        calibration = VoteCalibration.fit(self.tally(None, progress), self.targets_)
        return Predictions(self.labels_, tally.chosen, calibration.probabilities(tally))
