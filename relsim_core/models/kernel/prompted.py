"""The `kernel` system for pairs that are read one at a time, each with a prompt in both directions."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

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
from relsim_core.models.base import State
from relsim_core.models.kernel import stored
from relsim_core.models.kernel.fit import BLOCK, all_rows, factorise, landmark_count
from relsim_core.models.kernel.ridge import Ridge
from relsim_core.models.kernel.settings import MINED_CHANNELS, Settings, all_weights
from relsim_core.models.kernel.space import KernelSpace, MinedSpace
from relsim_core.models.kernel.training_set import TrainingSet, content_digest
from relsim_core.models.kernel.tuning import MINED_UP_TO, SAMPLE, SettingsScorer, choose_settings, starting_settings
from relsim_core.models.kernel.vote import KernelVote
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent

# Between these many comparisons, a part's rows of the kernel are worth their place on disk.
_FEWEST_STORED, _MOST_STORED = 500_000, 50_000_000


@dataclass(frozen=True, eq=False)
class SavedReading:
    """What the encoder made of the training sentences. A fresh fit leaves this in the cache until it is needed."""

    scale: Standardiser
    landmark_features: np.ndarray
    train_vectors: np.ndarray


@dataclass(eq=False, repr=False)
class PromptedKernel(KernelVote):
    """The parameters are those of `Kernel`."""

    model: str = DEFAULT_MODEL
    source: Source | None = None
    metric: Metric | None = None
    channel_weights: Mapping[str, float] | None = None
    without: Sequence[str] = ()

    def chosen_settings(self) -> dict[str, Any]:
        return {"weights": dict(self.settings_.weights)}

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray:
        return context_vectors(examples, self.model, progress, reference=self._scale)

    def _fit(self, progress: Progress) -> None:
        own_weights = None if self.channel_weights is None else all_weights(self.channel_weights, self.without)
        self._start(saved=None)
        chosen = self._tuned_settings(progress)
        self.settings_ = replace(chosen, weights=own_weights) if own_weights else chosen
        self._mined = MinedSpace.build(self._landmarks, self.settings_.mined_shares, self._source, progress)
        self._learn_labels(progress)

    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions:
        kept = self._stored_kernels(examples, progress)
        if not kept:
            self._read(examples, progress)
        scores = np.empty((len(examples), len(self.labels_)))
        for start in range(0, len(examples), BLOCK):
            part = slice(start, start + BLOCK)
            if len(examples) > BLOCK and not kept:
                progress("Classifying", start, len(examples))
            scores[part] = self._votes([rows[part] for rows in kept] or self._kernels(examples[part]))
        return self._predictions(scores)

    def _train_embedding(self, progress: Progress) -> np.ndarray:
        return self._saved.train_vectors if self._saved else self.embed(self.train_, progress)

    def _state(self) -> State:
        return self._vote_state() | {
            "settings": asdict(self.settings_),
            "mined": self._mined.state(),
            "mean": self._scale.mean,
            "spread": self._scale.spread,
            "landmark_features": self._landmark_features(),
            "train_vectors": self._train_embedding(silent),
            "coefficients": self._coefficients,
        }

    def _restore(self, state: State) -> None:
        scale = Standardiser(self.model, state["mean"], state["spread"])
        self._start(SavedReading(scale, state["landmark_features"], state["train_vectors"]))
        self.settings_ = Settings(**state["settings"])
        self._mined = MinedSpace.restored(self._source, state["mined"])
        self._restore_vote(state, state["coefficients"])

    def _start(self, saved: SavedReading | None) -> None:
        """Put the examples in the order of their keys, so that nothing depends on row order."""
        self._saved, self._source = saved, self.source or MaskedSource()
        keys = [(example.key, example.types, example.label) for example in self.train_]
        self._arrange(sorted(range(len(keys)), key=keys.__getitem__), baseline=np.zeros(len(self.labels_)))
        count = len(saved.landmark_features) if saved else landmark_count(len(keys))
        self._landmarks = self._training.examples[:count]

    def _tuned_settings(self, progress: Progress) -> Settings:
        channels = MINED_CHANNELS if len(self._training) <= MINED_UP_TO else ()
        mined = MinedSpace.build(self._training.examples, channels, self._source, progress)
        sample, start = self._training.first(SAMPLE), starting_settings(self._training, self.without)
        scorer = SettingsScorer(sample, self.model, mined, self._cache_name(sample, mined))
        name = stored.name(scorer.name, sample.targets, sample.labels, sample.negative, start, sorted(self.without))

        def choose() -> dict[str, Any]:
            encode_missing(self.train_, self.model, progress)
            return asdict(choose_settings(scorer, start, self.without, progress))

        return Settings(**stored.settings.get(f"{name}.json", choose))

    def _label_codes(self) -> list[np.ndarray]:
        return self._training.label_codes(self.settings_.flip)

    def _prepare_ridges(self, progress: Progress) -> list[Ridge]:
        def build() -> list[Ridge]:
            # A saved model has its landmarks' features, and an exact one needs no others.
            if not self._saved or len(self._landmarks) < len(self._training):
                self._read(self._training.examples, progress)
            progress("Fitting the kernel", 0, 1)
            return factorise(self._training, self._space.gram(), self._kernels, self.settings_.ridge, progress)

        return build() if self._saved else stored.ridges(self._kernel_name, len(self._training), build)

    def _kernels(self, examples: Sequence[Example]) -> list[np.ndarray]:
        return self._space.rows(examples)

    def _stored_kernels(self, examples: Sequence[Example], progress: Progress) -> list[np.ndarray]:
        """`_kernels` for a part that may be scored again under other labels, or else nothing.

        Mined evidence can change while the sentences stay the same, so rows that use it are never stored.
        """
        comparisons = len(examples) * len(self._landmarks)
        if self._saved or self._mined.indexes or not _FEWEST_STORED <= comparisons <= _MOST_STORED:
            return []

        def build() -> list[np.ndarray]:
            self._read(examples, progress)
            return all_rows(examples, self._kernels, progress)

        return stored.rows.get(f"{stored.name(self._kernel_name, content_digest(examples))}.rows", build)

    def _read(self, examples: Sequence[Example], progress: Progress) -> None:
        """Read and mine what these examples lack in one go, rather than block by block."""
        encode_missing(examples, self.model, progress)
        if self._mined.indexes:
            self._source.evidence(examples, progress)

    @property
    def _kernel_name(self) -> str:
        sizes = len(self._landmarks), len(self._label_codes())
        return stored.name(self._cache_name(self._training, self._mined), self.settings_, sizes)

    def _cache_name(self, training: TrainingSet, mined: MinedSpace) -> str:
        return stored.name(FEATURE_VERSION, model_id(self.model), training.digest, mined.digest())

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

        def build() -> KernelSpace:
            features, count = self._landmark_features(), len(self._label_codes())
            return KernelSpace(self._landmarks, features, self._scale, self.settings_, self._mined, count)

        return self._memo.get("space", build)
