"""The `kernel` system: kernel ridge regression on a frozen encoder's features and the mined channels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from relsim_core.data.dataset import Example
from relsim_core.data.metric import Metric
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.encoder.one_pass import Reader
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import Source
from relsim_core.mining.sources import choose_source
from relsim_core.models.base import Ability, Explanation, State, System
from relsim_core.models.folds import Fold
from relsim_core.models.kernel.one_pass import OnePassKernel, suits
from relsim_core.models.kernel.prompted import PromptedKernel
from relsim_core.models.predictions import Predictions
from relsim_core.progress import Progress, silent

_VARIANTS: dict[str, type[System]] = {"prompted": PromptedKernel, "one pass": OnePassKernel}


@dataclass(eq=False, repr=False)
class Kernel(System):
    """Scores each label by a weighted vote of all training examples, with weights from ridge regression.

    `model` reads the sentences and `source` gives the mined channels; None is the default model's vectors.
    `channel_weights` maps channel names to weights, and a channel not named gets 0. None chooses them by
    leave-one-out, as the other settings always are. A channel named in `without` gets 0 either way.
    `one_pass` reads each sentence once for all its pairs; None does so where sentences have three or more.
    The work is done by `variant_`. A tie goes to the label that sorts first.
    """

    name = "kernel"
    abilities = frozenset(
        {Ability.EXPLAIN, Ability.EMBED, Ability.HOLD_OUT, Ability.WEIGH_CHANNELS, Ability.MINE, Ability.RELABEL}
    )
    tuned_options = ("channel_weights",)

    model: str = DEFAULT_MODEL
    source: Source | None = None
    metric: Metric | None = None
    channel_weights: Mapping[str, float] | None = None
    without: Sequence[str] = ()
    one_pass: bool | None = None

    @classmethod
    def choose_source(cls, name: str | None, model: str, corpus: CorpusSource | None) -> Source:
        """`model` reads the sentences. Mining with it too, or in each sentence, would take hours for little."""
        return choose_source(name or ("corpus" if corpus else "model"), DEFAULT_MODEL, corpus)

    @property
    def channel_weights_(self) -> dict[str, float]:
        return self.chosen_settings()["weights"]

    @property
    def settings_(self) -> Any:
        return self.variant_.settings_

    def chosen_settings(self) -> dict[str, Any]:
        return self.variant_.chosen_settings()

    def channel_removals(self) -> dict[str, dict[str, Any]]:
        used = [name for name, weight in self.channel_weights_.items() if weight]
        return {name: {"without": (*self.without, name)} for name in used} if len(used) > 1 else {}

    def classify_read(self, examples: Sequence[Example], read: Reader, progress: Progress = silent) -> Predictions:
        return self.variant_.classify_read(examples, read, progress)

    def explain(self, target: Example | int) -> Explanation:
        check_is_fitted(self)
        return self.variant_.explain(target)

    def embed(self, examples: Sequence[Example], progress: Progress = silent) -> np.ndarray | sparse.csr_array:
        check_is_fitted(self)
        return self.variant_.embed(examples, progress)

    def _fit(self, progress: Progress) -> None:
        one_pass = suits(self.train_) if self.one_pass is None else self.one_pass
        self._start("one pass" if one_pass else "prompted")
        self.variant_._fit(progress)

    def _classify(self, examples: Sequence[Example], progress: Progress) -> Predictions:
        return self.variant_._classify(examples, progress)

    def _held_out(self, progress: Progress) -> Predictions:
        return self.variant_._held_out(progress)

    def _cross_validate(self, folds: Sequence[Fold], progress: Progress) -> list[Predictions]:
        """Every fold uses the variant of the whole."""
        return self._new_variant()._cross_validate(folds, progress)

    def _train_embedding(self, progress: Progress) -> np.ndarray | sparse.csr_array:
        return self.variant_._train_embedding(progress)

    def _state(self) -> State:
        return {"variant": self._variant_name, "learned": self.variant_._state()}

    def _restore(self, state: State) -> None:
        self._start(state["variant"])
        self.variant_._restore(state["learned"])

    def _start(self, variant_name: str) -> None:
        self._variant_name = variant_name
        self.variant_ = self._new_variant()

    def _new_variant(self) -> System:
        """With this system's training examples, and those of its parameters that the variant has."""
        variant = _VARIANTS[self._variant_name]()
        variant.set_params(**{name: getattr(self, name) for name in variant.get_params()})
        variant._take(self.train_, self.classes_, self.metric_, self.example_groups_)
        return variant
