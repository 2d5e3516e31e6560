"""Nakov and Kozareva's system: nearest neighbours over interpolated attributional and relational similarity."""

import copy
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.errors import RelSimError
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import Source
from relsim_core.mining.sources import choose_source
from relsim_core.models.base import HELD_OUT, Ability, Explanation, Queries, State, System, lead
from relsim_core.models.folds import Fold
from relsim_core.models.measures import DEFAULT_MEASURE, Measure, measure_named
from relsim_core.models.nearest import NEAREST, Nearest
from relsim_core.models.neighbours.confidence import VoteCalibration
from relsim_core.models.neighbours.runners_up import needs_runners_up, score_with_runners_up
from relsim_core.models.neighbours.space import SimilaritySpace
from relsim_core.models.neighbours.tuning import best_weights, score_choices, tuned_setting
from relsim_core.models.neighbours.voter import CHANNEL_TITLES, Neighbourhood, Voter
from relsim_core.models.neighbours.voting import LabelledCandidates, Tally
from relsim_core.models.neighbours.weights import Setting, Weights
from relsim_core.models.predictions import Predictions
from relsim_core.models.similarity import SCALE
from relsim_core.progress import Progress, silent


@dataclass(eq=False, repr=False)
class Neighbours(System):
    """`weights=None` tunes them by leave-one-out; `tune_vote` tunes them together with `k` and `weighted`.

    `without` names mined channels that count for nothing, whatever the weights.
    """

    name = "neighbours"
    abilities = frozenset(
        {Ability.EXPLAIN, Ability.EMBED, Ability.HOLD_OUT, Ability.TUNE_LIVE, Ability.MINE, Ability.RELABEL}
    )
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
    def choose_source(cls, name: str | None, model: str, corpus: CorpusSource | None) -> Source:
        return choose_source(name, model, corpus)

    def chosen_settings(self) -> dict[str, Any]:
        return asdict(self.setting_)

    @property
    def settings_summary(self) -> str:
        return str(self.setting_).removeprefix("weights ")

    def channel_removals(self) -> dict[str, dict[str, Any]]:
        removals: dict[str, dict[str, Any]] = {
            title: {"without": (*self.without, title)} for title in CHANNEL_TITLES if title not in self.without
        }
        if self.context:
            removals["context"] = {"context": 0.0}
        return removals

    def at(self, setting: Setting) -> Self:
        """This fitted system under another setting. The similarities are shared, so it costs nothing."""
        check_is_fitted(self)
        other = copy.copy(self)
        other.setting_, other._calibration = setting, None
        other.__dict__.update(vars(setting), tune_vote=False)
        return other

    def tuned(self, vote_too: bool = False, progress: Progress = silent) -> Setting:
        """The best setting by leave-one-out. No example outside `train_` plays any part."""
        if not vote_too:
            return replace(self.setting_, weights=best_weights(self.tuning_scores(progress)))
        return tuned_setting(
            self.setting_, vote_too, lambda setting: self.at(setting).grid_scores(HELD_OUT, progress), progress
        )

    def tuning_scores(self, progress: Progress = silent) -> np.ndarray:
        """What the weights are chosen by: the leave-one-out `grid_scores`, or on little data a steadier form."""
        if not needs_runners_up(self.space_, self.setting_.k):
            return self.grid_scores(HELD_OUT, progress)
        candidates = self._voter.candidates(HELD_OUT, progress, NEAREST)
        coefficients = self._voter.coefficients(whole_grid=True)
        return score_with_runners_up(candidates, coefficients, partial(self._scores, HELD_OUT))

    def rescore(self, examples: Queries = HELD_OUT, progress: Progress = silent) -> float:
        """The metric on labelled examples."""
        return float(self._scores(examples, self.tally(examples, progress).chosen[:, None])[0])

    def grid_scores(self, examples: Queries = HELD_OUT, progress: Progress = silent) -> np.ndarray:
        """`rescore` at every point of `weights.grid()`."""
        return self._scores(examples, self.grid_choices(examples, progress))

    def grid_choices(self, examples: Queries = HELD_OUT, progress: Progress = silent) -> np.ndarray:
        """Shape (examples, grid points): indices into `labels_`."""
        return self._voter.choices(self._voter.candidates(examples, progress), whole_grid=True)

    def tally(self, examples: Queries = HELD_OUT, progress: Progress = silent) -> Tally:
        return self._voter.tally(self._voter.candidates(examples, progress))

    def tied(self, examples: Queries, predictions: Predictions) -> np.ndarray:
        return lead(self.tally(examples).votes) == 0

    def nearest(self, examples: Queries, progress: Progress = silent) -> Nearest:
        check_is_fitted(self)
        candidates = self._voter.candidates(examples, progress, NEAREST).candidates
        positions, scores = candidates.best(self._voter.coefficients()[0], NEAREST)
        return Nearest(positions, scores / (self._voter.total_weight * SCALE))

    def evidence(self, examples: Queries) -> np.ndarray:
        """The mined counts of the channels in use, each relative to its mean in training."""
        return self.setting_.weights.coefficients() @ self.space_.amounts(examples)

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> sparse.csr_array:
        """By cosine whatever the measure, as Dice is no dot product. Mention types play no part."""
        check_is_fitted(self)
        queries = self.space_.encode(examples, bool(self.setting_.context), progress)
        blocks = [side.unit_rows() for side in queries.channels]
        if queries.context is not None:
            blocks.append(sparse.csr_array(queries.context))
        scales = np.sqrt(self._voter.shares)
        return sparse.hstack([block * scale for block, scale in zip(blocks, scales, strict=True) if scale], "csr")

    def neighbourhood(self, target: Example | int) -> Neighbourhood:
        """For a position in `train_`, that example's group is left out."""
        check_is_fitted(self)
        return self._voter.neighbourhood(target)

    def shared_terms(self, neighbourhood: Neighbourhood, position: int) -> list[dict[str, float]]:
        """For each mined channel, what each shared term adds to the similarity of one neighbour."""
        return self._voter.shared_terms(neighbourhood, position)

    def explain(self, target: Example | int) -> Explanation:
        near = self.neighbourhood(target)
        probabilities = self._calibrated(silent).probabilities(
            near.tally.chosen, self._voter.wider_tally(near.candidates)
        )[0]
        chosen = int(near.tally.chosen[0])
        rival = next(int(i) for i in np.argsort(-probabilities, kind="stable") if i != chosen)
        side = (self.targets_ == chosen).astype(float) - (self.targets_ == rival)
        votes = near.voted * side * (near.similarities if self.setting_.weighted else 1)
        confidence = float(probabilities[chosen])
        return Explanation(self.labels_[chosen], self.labels_[rival], confidence, float(votes.sum()), 0.0, votes)

    def _fit(self, progress: Progress) -> None:
        if unknown := [title for title in self.without if title not in CHANNEL_TITLES]:
            raise RelSimError(f"Unknown channel {unknown[0]!r}. Choose from: {'; '.join(CHANNEL_TITLES)}.")
        self.setting_ = self._given_setting()
        self._calibration: VoteCalibration | None = None
        self.space_ = SimilaritySpace.build(*self._space_arguments(), progress)
        if self.weights is None or self.tune_vote:
            self.setting_ = self.tuned(self.tune_vote, progress)

    def _classify(self, examples: Queries, progress: Progress) -> Predictions:
        chosen = self.tally(examples, progress).chosen
        return self._predictions(chosen, self._voter.candidates(examples, progress, NEAREST), progress)

    def _held_out(self, progress: Progress) -> Predictions:
        return self._classify(HELD_OUT, progress)

    def _cross_validate(self, folds: Sequence[Fold], progress: Progress) -> list[Predictions]:
        """The folds share one pass over the similarities, and with it the IDF, which uses no label."""
        return [self._predict_fold(folds, number, progress) for number in range(len(folds))]

    def _predict_fold(self, folds: Sequence[Fold], number: int, progress: Progress) -> Predictions:
        rows, setting = folds[number].train, self._given_setting()
        search = partial(self.space_.fold_candidates, folds, context=bool(setting.context), progress=progress)
        runners_up = needs_runners_up(self.space_, setting.k) and not self.tune_vote

        def grid_scores(setting: Setting) -> np.ndarray:
            voter = replace(self._voter, setting=setting)
            train = voter.held_out_among(search(NEAREST if runners_up else setting.k)[number][0], rows)
            score = partial(score_choices, labels=self.labels_, gold=self.targets_[rows], metric=self.metric_)
            if runners_up:
                return score_with_runners_up(train, voter.coefficients(whole_grid=True), score)
            return score(voter.choices(train, whole_grid=True))

        if self.weights is None or self.tune_vote:
            setting = tuned_setting(setting, self.tune_vote, grid_scores)
        _, test = search(NEAREST if runners_up else setting.k)[number]
        system, candidates = self.at(setting), self._voter.new_among(test, rows)
        # Calibrating changes no label, so it may use all the training examples.
        return system._predictions(system._voter.tally(candidates).chosen, candidates, progress)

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

    @property
    def _voter(self) -> Voter:
        return Voter(self.space_, self.targets_, len(self.labels_), self.setting_, self.without)

    def _scores(self, examples: Queries, choices: np.ndarray) -> np.ndarray:
        labels, gold = self.labels_, self.targets_
        if examples is not HELD_OUT:
            labels += tuple(sorted({str(example.label) for example in examples} - set(labels)))
            code = {label: i for i, label in enumerate(labels)}
            gold = np.array([code[str(example.label)] for example in examples])
        return score_choices(choices, labels, gold, self.metric_)

    def _calibrated(self, progress: Progress) -> VoteCalibration:
        if self._calibration is None:
            wider = self._voter.wider_tally(self._voter.candidates(HELD_OUT, progress, NEAREST))
            self._calibration = VoteCalibration.fit(self.tally(HELD_OUT, progress).chosen, wider, self.targets_)
        return self._calibration

    def _predictions(self, chosen: np.ndarray, candidates: LabelledCandidates, progress: Progress) -> Predictions:
        probabilities = self._calibrated(progress).probabilities(chosen, self._voter.wider_tally(candidates))
        return Predictions(self.labels_, chosen, probabilities)
