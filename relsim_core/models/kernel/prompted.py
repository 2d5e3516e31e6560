"""The `kernel` system for pairs that are read one at a time, each with a prompt in both directions."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.context import (
    FEATURE_VERSION,
    Standardiser,
    context_features,
    context_vectors,
    encode_missing,
    standardiser,
)
from relsim_core.encoder.language_model import DEFAULT_MODEL, model_id
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.models.base import Explanation, State, System
from relsim_core.models.kernel import fit as kernel_fit
from relsim_core.models.kernel import stored
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.kernel.ridge import Solution
from relsim_core.models.kernel.settings import MINED_CHANNELS, Settings, all_weights
from relsim_core.models.kernel.space import KernelSpace, MinedSpace
from relsim_core.models.kernel.training_set import TrainingSet
from relsim_core.models.kernel.tuning import MINED_UP_TO, SAMPLE, choose_settings
from relsim_core.models.memo import Memo
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class SavedReading:
    """What the encoder made of the training sentences. A fresh fit leaves this in the cache until it is needed."""

    scale: Standardiser
    landmark_features: np.ndarray
    train_vectors: np.ndarray


@dataclass(eq=False, repr=False)
class PromptedKernel(System):
    """The parameters are those of `Kernel`."""

    name = "kernel"

    model: str = DEFAULT_MODEL
    source: Source | None = None
    metric: Metric | None = None
    channel_weights: Mapping[str, float] | None = None
    without: Sequence[str] = ()

    def chosen_settings(self) -> dict[str, Any]:
        return {"weights": dict(self.settings_.weights)}

    def explain(self, target: Example | int) -> Explanation:
        """The score is the log-odds of the label against its rival.

        A training example contributes its weight in the vote, which is high where it is like the target and
        few others are, times what its own label says for the label and against the rival.
        """
        smoothers = [solution.smoother for solution in self._solutions(silent)]
        if isinstance(target, Example):
            rows = self._space.rows([target])
            scores = self._scores(rows)
            votes = [smoother.weights(row[0]) for smoother, row in zip(smoothers, rows, strict=False)]
        else:
            scores, position = self._held_out_scores[[target]], int(self._position[target])
            group = self._training.group_of(position)
            votes = [smoother.held_out_weights(position, group) for smoother in smoothers]
        probabilities = self._calibration.probabilities(scores)[0]
        label, rival = np.argsort(-probabilities, kind="stable")[:2]
        contrast = np.zeros(len(self.labels_))
        contrast[[label, rival]] = 1, -1
        says = [
            codes @ (contrast * self._calibration.slopes) for codes in self._training.label_codes(self.settings_.flip)
        ]
        pushes = np.sum([vote * said[self._training.targets] for vote, said in zip(votes, says, strict=True)], axis=0)
        bias = float(contrast @ self._calibration.biases)
        return Explanation(
            label=self.labels_[label],
            rival=self.labels_[rival],
            confidence=float(probabilities[label]),
            score=bias + float(pushes.sum()),
            bias=bias,
            contributions=pushes[self._position],
        )

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        return context_vectors(examples, self.model, progress, reference=self._scale)

    def _fit(self, progress: Progress) -> None:
        own_weights = None if self.channel_weights is None else all_weights(self.channel_weights, self.without)
        encode_missing(self.train_, self.model, progress)
        self._arrange(saved=None)
        chosen = self._chosen_settings(progress)
        self.settings_ = replace(chosen, weights=own_weights) if own_weights else chosen
        self._mined = MinedSpace.build(self._landmarks, self.settings_.mined_shares, self._source, progress)
        solutions, negative = self._solutions(progress), self._training.negative
        self._coefficients = [solution.coefficients for solution in solutions]

        scores = np.sum([solution.held_out for solution in solutions], axis=0)
        self._calibration = Calibration.fit(scores, self._training.targets, negative)
        if negative is not None and self.metric_.name != "accuracy":
            self._calibration = self._calibration.leaning_against(negative)
        self._held_out_scores = scores[self._position]

    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions:
        encode_missing(examples, self.model, progress)
        self._mined.prepare(examples, progress)
        scores = np.empty((len(examples), len(self.labels_)))
        for start in range(0, len(examples), kernel_fit.BLOCK):
            part = slice(start, min(start + kernel_fit.BLOCK, len(examples)))
            scores[part] = self._scores(self._space.rows(examples[part]))
            if len(examples) > kernel_fit.BLOCK:
                progress("Classifying", part.stop, len(examples))
        return self._predictions(scores)

    def _held_out(self, progress: Progress) -> Predictions:
        """Exact. An example leaves together with its flipped copy and the rest of its group."""
        return self._predictions(self._held_out_scores)

    def _train_embedding(self, progress: Progress) -> np.ndarray:
        return self._saved.train_vectors if self._saved else self.embed(self.train_, progress)

    def _state(self) -> State:
        return {
            "settings": asdict(self.settings_),
            "mined": self._mined.state(),
            "mean": self._scale.mean,
            "spread": self._scale.spread,
            "landmark_features": self._landmark_features(),
            "train_vectors": self._train_embedding(silent),
            "coefficients": self._coefficients,
            "calibration": vars(self._calibration),
            "held_out": self._held_out_scores,
        }

    def _restore(self, state: State) -> None:
        scale = Standardiser(self.model, state["mean"], state["spread"])
        self._arrange(SavedReading(scale, state["landmark_features"], state["train_vectors"]))
        self.settings_ = Settings(**state["settings"])
        self._mined = MinedSpace.restored(self._source, state["mined"])
        self._coefficients, self._held_out_scores = state["coefficients"], state["held_out"]
        self._calibration = Calibration(**state["calibration"])

    def _arrange(self, saved: SavedReading | None) -> None:
        """Put the examples in the order of their keys, so that nothing depends on row order."""
        self._saved, self._memo, self._source = saved, Memo(3), self.source or MaskedSource()
        order = np.lexsort((self.targets_, np.array([example.key for example in self.train_])))
        self._position = np.argsort(order)
        negative = self.labels_.index(self.metric_.negative) if self.metric_.negative in self.labels_ else None
        examples = [self.train_[row] for row in order.tolist()]
        groups = self.example_groups_[order]
        self._training = TrainingSet(examples, self.targets_[order], self.labels_, negative, groups)
        count = len(saved.landmark_features) if saved else kernel_fit.landmark_count(len(examples))
        self._landmarks = examples[:count]

    @property
    def _scale(self) -> Standardiser:
        if self._saved:
            return self._saved.scale
        return self._memo.get("scale", lambda: standardiser(self._landmarks, self.model))

    def _landmark_features(self) -> np.ndarray:
        return self._saved.landmark_features if self._saved else context_features(self._landmarks, self.model)

    @property
    def _space(self) -> KernelSpace:
        """Built when first needed: a fit read from the cache may never meet a new example."""
        return self._memo.get(
            "space",
            lambda: KernelSpace(self._landmarks, self._landmark_features(), self._scale, self.settings_, self._mined),
        )

    def _solutions(self, progress: Progress) -> list[Solution]:
        """Their matrices are large and serve only explanations, so a saved model solves for them again."""

        def solve() -> list[Solution]:
            return kernel_fit.solve_kernel(self._training, self._space, progress)

        def read_or_solve() -> list[Solution]:
            name = self._cache_name(self._training, self._mined, self.settings_, len(self._landmarks))
            return stored.solutions.get(f"{name}.fit", solve)

        return self._memo.get("solutions", solve if self._saved else read_or_solve)

    def _chosen_settings(self, progress: Progress) -> Settings:
        names = MINED_CHANNELS if len(self._training) <= MINED_UP_TO else ()
        mined = MinedSpace.build(self._training.examples, names, self._source, progress)
        chosen = stored.settings.get(
            f"{self._cache_name(self._training.first(SAMPLE), mined, sorted(self.without))}.json",
            lambda: asdict(choose_settings(self._training, self.model, mined, self.without, progress)),
        )
        return Settings(**chosen)

    def _cache_name(self, training: TrainingSet, mined: MinedSpace, *more: object) -> str:
        versions = stored.VERSION, FEATURE_VERSION, model_id(self.model)
        return digest(versions, training.digest, mined.digest(), *more)

    def _scores(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        return np.sum([row @ half for row, half in zip(rows, self._coefficients, strict=False)], axis=0)

    def _predictions(self, scores: np.ndarray) -> Predictions:
        probabilities = self._calibration.probabilities(scores)
        return Predictions(self.labels_, probabilities.argmax(axis=1), probabilities)
