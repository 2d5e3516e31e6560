"""The `kernel` system: kernel ridge regression on a frozen encoder's features and the mined channels."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from relsim_core.caching import digest
from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.context import FEATURE_VERSION, context_vectors, encode_missing
from relsim_core.encoder.language_model import DEFAULT_MODEL, model_id
from relsim_core.mining.evidence import Source
from relsim_core.mining.masked import MaskedSource
from relsim_core.mining.sources import choose_source
from relsim_core.models.base import Ability, Explanation, Predictions, System
from relsim_core.models.kernel import fit as kernel_fit
from relsim_core.models.kernel import stored
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.kernel.settings import MINED_CHANNELS, Settings, all_weights
from relsim_core.models.kernel.space import KernelSpace, MinedSpace
from relsim_core.models.kernel.training_set import TrainingSet
from relsim_core.models.kernel.tuning import MINED_UP_TO, SAMPLE, choose_settings
from relsim_core.progress import Progress, silent

if TYPE_CHECKING:
    from relsim_core.mining.corpus import CorpusSource


@dataclass(eq=False, repr=False)
class Kernel(System):
    """Scores each label by a weighted vote of all training examples, with weights from ridge regression.

    `model` reads the sentences and `source` gives the mined channels; None is the default model's vectors.
    `channel_weights` maps channel names to weights, and a channel not named gets 0. None chooses them by
    leave-one-out, as the other settings always are. A tie goes to the label that sorts first.
    """

    name = "kernel"
    abilities = frozenset({Ability.EXPLAIN, Ability.EMBED, Ability.HOLD_OUT, Ability.WEIGH_CHANNELS, Ability.MINE})
    tuned_options = ("channel_weights",)

    model: str = DEFAULT_MODEL
    source: Source | None = None
    metric: Metric | None = None
    channel_weights: Mapping[str, float] | None = None

    @classmethod
    def choose_source(cls, name: str | None, model: str, corpus: "CorpusSource | None") -> Source:
        """`model` reads the sentences. Mining with it too, or in each sentence, would take hours for little."""
        return choose_source(name or ("corpus" if corpus else "model"), DEFAULT_MODEL, corpus)

    def _fit(self, progress: Progress) -> None:
        own_weights = None if self.channel_weights is None else all_weights(dict(self.channel_weights))
        self._source = self.source or MaskedSource()
        keys = np.array(encode_missing(self.train_, self.model, progress))
        self._order = np.lexsort((self.targets_, keys))
        self._position = np.argsort(self._order)
        negative = self.labels_.index(self.metric_.negative) if self.metric_.negative in self.labels_ else None
        examples = [self.train_[row] for row in self._order.tolist()]
        self._training = TrainingSet(
            examples, self.targets_[self._order], self.labels_, negative, self.example_groups_[self._order]
        )
        self._landmarks = examples[: kernel_fit.landmark_count(len(examples))]

        chosen = self._chosen_settings(progress)
        self.settings_ = replace(chosen, weights=own_weights) if own_weights else chosen
        self.channel_weights_ = dict(self.settings_.weights)
        self._mined = MinedSpace(self._landmarks, self.settings_.mined_shares, self._source, progress)
        self._kernel_space: KernelSpace | None = None
        name = self._cache_name(self._training, self._mined, self.settings_, len(self._landmarks))
        self._solutions = stored.solutions.get(
            f"{name}.fit", lambda: kernel_fit.solve_kernel(self._training, self._space, progress)
        )

        scores = np.sum([solution.held_out for solution in self._solutions], axis=0)
        self._calibration = Calibration.fit(scores, self._training.targets, negative)
        if negative is not None and self.metric_.name != "accuracy":
            self._calibration = self._calibration.leaning_against(negative)
        self._held_out_scores = scores[self._position]

    def chosen_settings(self) -> dict[str, Any]:
        return {"weights": self.channel_weights_}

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
        """Exact. An example leaves together with its flipped copy and any others from its sentence."""
        return self._predictions(self._held_out_scores)

    def explain(self, target: Example | int) -> Explanation:
        """The score is the log-odds of the label against its rival.

        A training example contributes its weight in the vote, which is high where it is like the target and
        few others are, times what its own label says for the label and against the rival.
        """
        smoothers = [solution.smoother for solution in self._solutions]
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
        return context_vectors(examples, self.model, progress, reference=self.train_)

    @property
    def _space(self) -> KernelSpace:
        """Built when first needed: a fit read from the cache may never meet a new example."""
        if self._kernel_space is None:
            self._kernel_space = KernelSpace(self._landmarks, self.settings_, self.model, self._mined)
        return self._kernel_space

    def _chosen_settings(self, progress: Progress) -> Settings:
        names = MINED_CHANNELS if len(self._training) <= MINED_UP_TO else ()
        mined = MinedSpace(self._training.examples, names, self._source, progress)
        chosen = stored.settings.get(
            f"{self._cache_name(self._training.first(SAMPLE), mined)}.json",
            lambda: asdict(choose_settings(self._training, self.model, mined, progress)),
        )
        return Settings(**chosen)

    def _cache_name(self, training: TrainingSet, mined: MinedSpace, *more: object) -> str:
        versions = stored.VERSION, FEATURE_VERSION, model_id(self.model)
        return digest(versions, training.digest, mined.digest(), *more)

    def _scores(self, rows: Sequence[np.ndarray]) -> np.ndarray:
        return np.sum([row @ s.coefficients for row, s in zip(rows, self._solutions, strict=False)], axis=0)

    def _predictions(self, scores: np.ndarray) -> Predictions:
        probabilities = self._calibration.probabilities(scores)
        return Predictions(self.labels_, probabilities.argmax(axis=1), probabilities)
