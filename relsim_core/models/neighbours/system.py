"""Paper A's system: nearest neighbours over interpolated attributional and relational similarity."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import CHANNELS, Source
from relsim_core.mining.sources import choose_source
from relsim_core.models.base import HELD_OUT, Ability, Explanation, Queries, State, System, lead
from relsim_core.models.folds import Fold
from relsim_core.models.measures import DEFAULT_MEASURE, Measure, measure_named
from relsim_core.models.nearest import NEAREST, Nearest
from relsim_core.models.neighbours.confidence import VoteCalibration
from relsim_core.models.neighbours.pruning import Candidates, prune
from relsim_core.models.neighbours.space import EncodedQueries, SimilaritySpace
from relsim_core.models.neighbours.tuning import best_setting, best_weights, score_choices
from relsim_core.models.neighbours.voting import LabelledCandidates, Tally, frequencies_outside
from relsim_core.models.neighbours.weights import Setting, Weights, grid_coefficients
from relsim_core.models.predictions import Predictions
from relsim_core.models.similarity import SCALE
from relsim_core.progress import Progress, silent

if TYPE_CHECKING:
    from relsim_core.mining.corpus import CorpusSource

_TITLES = [channel.title for channel in CHANNELS]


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


@dataclass(eq=False, repr=False)
class Neighbours(System):
    """`weights=None` tunes them by leave-one-out; `tune_vote` tunes them together with `k` and `weighted`.

    `without` names mined channels that count for nothing, whatever the weights.
    """

    name = "neighbours"
    abilities = frozenset({Ability.EXPLAIN, Ability.EMBED, Ability.HOLD_OUT, Ability.TUNE_LIVE, Ability.MINE})
    tuned_options = ("weights",)

    source: Source | None = None
    measure: str = DEFAULT_MEASURE
    weights: Weights | str | None = None
    k: int = 1
    weighted: bool = False
    context: float = 0.0
    tune_vote: bool = False
    model: str = DEFAULT_MODEL
    metric: Metric | None = None
    without: Sequence[str] = ()

    @classmethod
    def choose_source(cls, name: str | None, model: str, corpus: "CorpusSource | None") -> Source:
        return choose_source(name, model, corpus)

    def chosen_settings(self) -> dict[str, Any]:
        return asdict(self.setting_)

    @property
    def settings_summary(self) -> str:
        return str(self.setting_).removeprefix("weights ")

    def channel_removals(self) -> dict[str, dict[str, Any]]:
        removals: dict[str, dict[str, Any]] = {
            title: {"without": (*self.without, title)} for title in _TITLES if title not in self.without
        }
        if self.context:
            removals["context"] = {"context": 0.0}
        return removals

    def at(self, setting: Setting) -> Self:
        """This fitted system under another setting. The similarities are shared, so it costs nothing."""
        check_is_fitted(self)
        other = copy.copy(self)
        other.setting_, other._calibration = setting, None
        vars(other).update(vars(setting), tune_vote=False)
        return other

    def tuned(self, vote_too: bool = False, progress: Progress = silent) -> Setting:
        """The best setting by leave-one-out. No example outside `train_` plays any part."""
        return _best(
            self.setting_, vote_too, lambda setting: self.at(setting).grid_scores(HELD_OUT, progress), progress
        )

    def rescore(self, examples: Queries = HELD_OUT, progress: Progress = silent) -> float:
        """The metric on labelled examples."""
        return float(self._scores(examples, self._choices(examples, None, progress))[0])

    def grid_scores(self, examples: Queries = HELD_OUT, progress: Progress = silent) -> np.ndarray:
        """`rescore` at every point of `weights.grid()`."""
        return self._scores(examples, self.grid_choices(examples, progress))

    def grid_choices(self, examples: Queries = HELD_OUT, progress: Progress = silent) -> np.ndarray:
        """Shape (examples, grid points): indices into `labels_`."""
        return self._choices(examples, grid_coefficients(), progress)

    def tally(self, examples: Queries = HELD_OUT, progress: Progress = silent) -> Tally:
        return self._tally(self._candidates(examples, self.setting_.k, progress))

    def tied(self, examples: Queries, predictions: Predictions) -> np.ndarray:
        return lead(self.tally(examples).votes) == 0

    def nearest(self, examples: Queries, progress: Progress = silent) -> Nearest:
        check_is_fitted(self)
        candidates = self._candidates(examples, NEAREST, progress).candidates
        positions, scores = candidates.best(self._coefficients()[0], NEAREST)
        return Nearest(positions, scores / (self._total_weight * SCALE))

    def evidence(self, examples: Queries) -> np.ndarray:
        """The mined counts of the channels in use, each relative to its mean in training."""
        sides = zip(self.space_.indexes, self.space_.encode(examples, False).channels, strict=True)
        amounts = [side.amounts / (index.train.amounts.mean() or 1) for index, side in sides]
        return self.setting_.weights.coefficients() @ amounts

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> sparse.csr_array:
        """By cosine whatever the measure, as Dice is no dot product. Mention types play no part."""
        check_is_fitted(self)
        queries = self.space_.encode(examples, bool(self.setting_.context), progress)
        blocks = [side.unit_rows() for side in queries.channels]
        if queries.context is not None:
            blocks.append(sparse.csr_array(queries.context))
        scales = np.sqrt(self._coefficients()[0] / self._total_weight)
        return sparse.hstack([block * scale for block, scale in zip(blocks, scales, strict=True) if scale], "csr")

    def neighbourhood(self, target: Example | int) -> Neighbourhood:
        """For a position in `train_`, that example's group is left out."""
        check_is_fitted(self)
        if isinstance(target, Example):
            queries, visible = self.space_.encode([target], bool(self.setting_.context)), self.targets_
        else:
            group = self.example_groups_[[target]]
            queries = replace(self.space_.encode([self.train_[target]], bool(self.setting_.context)), groups=group)
            visible = self.targets_[self.example_groups_ != group]
        channels = self.space_.similarities(queries, slice(0, 1))
        candidates = self._labelled(prune(channels, max(self.setting_.k, NEAREST)), visible)
        tally, coefficients = self._tally(candidates), self._coefficients()[0]
        scores = coefficients @ channels[:, 0]
        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        parts = coefficients[:, None] * channels[:, 0] / (self._total_weight * SCALE)
        return Neighbourhood(parts, scores >= tally.last[0], order, tally, queries, candidates)

    def shared_terms(self, neighbourhood: Neighbourhood, position: int) -> list[dict[str, float]]:
        """For each mined channel, what each shared term adds to the similarity of one neighbour."""
        discount = self.space_.discounts(neighbourhood.queries, slice(0, 1))[0, position]
        weights = self._coefficients()[0] / (self._total_weight * discount)
        return [
            {term: weight * share for term, share in index.shared_terms(query, position).items() if weight}
            for index, query, weight in zip(self.space_.indexes, neighbourhood.queries.channels, weights, strict=False)
        ]

    def explain(self, target: Example | int) -> Explanation:
        near = self.neighbourhood(target)
        probabilities = self._calibrated(silent).probabilities(near.tally.chosen, self._wider_tally(near.candidates))[0]
        chosen = int(near.tally.chosen[0])
        rival = next(int(i) for i in np.argsort(-probabilities, kind="stable") if i != chosen)
        side = (self.targets_ == chosen).astype(float) - (self.targets_ == rival)
        votes = near.voted * side * (near.similarities if self.setting_.weighted else 1)
        confidence = float(probabilities[chosen])
        return Explanation(self.labels_[chosen], self.labels_[rival], confidence, float(votes.sum()), 0.0, votes)

    def _fit(self, progress: Progress) -> None:
        if unknown := [title for title in self.without if title not in _TITLES]:
            raise RelSimError(f"Unknown channel {unknown[0]!r}. Choose from: {'; '.join(_TITLES)}.")
        self.setting_ = self._given_setting()
        self._calibration: VoteCalibration | None = None
        self.space_ = SimilaritySpace.build(*self._space_arguments(), progress)
        if self.weights is None or self.tune_vote:
            self.setting_ = self.tuned(self.tune_vote, progress)

    def _classify(self, examples: Queries, progress: Progress) -> Predictions:
        chosen = self.tally(examples, progress).chosen
        return self._predictions(chosen, self._candidates(examples, NEAREST, progress), progress)

    def _held_out(self, progress: Progress) -> Predictions:
        return self._classify(HELD_OUT, progress)

    def _cross_validate(self, folds: Sequence[Fold], progress: Progress) -> list[Predictions]:
        """The folds share one pass over the similarities, and with it the IDF, which uses no label."""
        return [self._predict_fold(folds, number, progress) for number in range(len(folds))]

    def _predict_fold(self, folds: Sequence[Fold], number: int, progress: Progress) -> Predictions:
        rows, setting = folds[number].train, self._given_setting()
        search = partial(self.space_.fold_candidates, folds, context=bool(setting.context), progress=progress)
        frequencies = frequencies_outside(self.example_groups_[rows], self.targets_[rows], len(self.labels_))

        def grid_scores(setting: Setting) -> np.ndarray:
            candidates = LabelledCandidates(search(setting.k)[number][0], self.targets_, frequencies)
            chosen = candidates.choose(self.at(setting)._coefficients(grid_coefficients()), setting.k, setting.weighted)
            return score_choices(chosen, self.labels_, self.targets_[rows], self.metric_)

        if self.weights is None or self.tune_vote:
            setting = _best(setting, self.tune_vote, grid_scores, silent)
        system, test = self.at(setting), self._labelled(search(setting.k)[number][1], self.targets_[rows])
        # Calibrating changes no label, so it may use all the training examples.
        return system._predictions(system._tally(test).chosen, test, progress)

    def _state(self) -> State:
        return {
            "space": self.space_.state(bool(self.setting_.context)),
            "setting": asdict(self.setting_),
            "calibration": vars(self._calibrated(silent)),
        }

    def _restore(self, state: State) -> None:
        self.setting_ = Setting(**{**state["setting"], "weights": Weights(**state["setting"]["weights"])})
        self._calibration = VoteCalibration(**state["calibration"])
        self.space_ = SimilaritySpace.restored(*self._space_arguments(), state["space"])

    def _space_arguments(self) -> tuple[Sequence[Example], np.ndarray, Source, Measure, str]:
        source = self.source or self.choose_source(None, self.model, None)
        return self.train_, self.example_groups_, source, measure_named(self.measure), self.model

    def _given_setting(self) -> Setting:
        weights = self.weights or Weights()
        if not isinstance(weights, Weights):
            weights = Weights.parse(str(weights))
        return Setting(weights, self.k, self.weighted, self.context)

    def _coefficients(self, five: np.ndarray | None = None) -> np.ndarray:
        """Shape (settings, channels), as `Setting.coefficients` has them, less the channels left out."""
        coefficients = self.setting_.coefficients(five).copy()
        coefficients[:, [_TITLES.index(title) for title in self.without]] = 0
        return coefficients

    @property
    def _total_weight(self) -> float:
        return float(self._coefficients().sum()) or 1.0

    def _candidates(self, examples: Queries, k: int, progress: Progress) -> LabelledCandidates:
        candidates = self.space_.candidates(examples, k, bool(self.setting_.context), progress)
        if examples is not HELD_OUT:
            return self._labelled(candidates, self.targets_)
        frequencies = frequencies_outside(self.example_groups_, self.targets_, len(self.labels_))
        return LabelledCandidates(candidates, self.targets_, frequencies)

    def _labelled(self, candidates: Candidates, visible_targets: np.ndarray) -> LabelledCandidates:
        frequencies = np.bincount(visible_targets, minlength=len(self.labels_))
        return LabelledCandidates(candidates, self.targets_, np.tile(frequencies, (len(candidates), 1)))

    def _tally(self, candidates: LabelledCandidates) -> Tally:
        return candidates.tally(self._coefficients(), self.setting_.k, self.setting_.weighted)

    def _wider_tally(self, candidates: LabelledCandidates) -> Tally:
        return candidates.tally(self._coefficients(), NEAREST, weighted=True)

    def _choices(self, examples: Queries, five: np.ndarray | None, progress: Progress) -> np.ndarray:
        candidates = self._candidates(examples, self.setting_.k, progress)
        return candidates.choose(self._coefficients(five), self.setting_.k, self.setting_.weighted)

    def _scores(self, examples: Queries, choices: np.ndarray) -> np.ndarray:
        labels, gold = self.labels_, self.targets_
        if examples is not HELD_OUT:
            labels += tuple(sorted({str(example.label) for example in examples} - set(labels)))
            code = {label: i for i, label in enumerate(labels)}
            gold = np.array([code[str(example.label)] for example in examples])
        return score_choices(choices, labels, gold, self.metric_)

    def _calibrated(self, progress: Progress) -> VoteCalibration:
        if self._calibration is None:
            wider = self._wider_tally(self._candidates(HELD_OUT, NEAREST, progress))
            self._calibration = VoteCalibration.fit(self.tally(HELD_OUT, progress).chosen, wider, self.targets_)
        return self._calibration

    def _predictions(self, chosen: np.ndarray, candidates: LabelledCandidates, progress: Progress) -> Predictions:
        probabilities = self._calibrated(progress).probabilities(chosen, self._wider_tally(candidates))
        return Predictions(self.labels_, chosen, probabilities)


def _best(start: Setting, vote_too: bool, grid_scores: Callable[[Setting], np.ndarray], progress: Progress) -> Setting:
    if vote_too:
        return best_setting(start, grid_scores, progress)
    return replace(start, weights=best_weights(grid_scores(start)))
