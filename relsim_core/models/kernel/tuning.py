"""Choose the `kernel` system's settings by leave-one-out on the training data."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from relsim_core.encoder.context import standardiser
from relsim_core.encoder.context_encoder import FLIPPED_PARTS
from relsim_core.models.kernel import stored
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.kernel.ridge import ExactRidge, Ridge
from relsim_core.models.kernel.settings import CONTEXT_CHANNELS, Settings, all_weights
from relsim_core.models.kernel.space import MinedSpace, kernels_from
from relsim_core.models.kernel.training_set import TrainingSet
from relsim_core.models.kernel.vote import solve_labels
from relsim_core.models.mention_types import TypeIndex
from relsim_core.progress import Progress

SAMPLE = 1500
"""Settings are chosen on at most this many examples."""
MINED_UP_TO = 500
"""Mined channels help small training sets. For larger ones they add little and take long."""
STANDARD_ERRORS = 2.0
"""How clearly a step must lower the loss. Following every gain fits the noise of a small training set."""
_PARAPHRASE_WEIGHT = 0.15
_FLIP = 0.9

Step = Callable[[Settings], Settings]


def starting_settings(training: TrainingSet, without: Collection[str]) -> Settings:
    weights = dict(Settings().weights)
    if len(training) <= MINED_UP_TO:
        weights["paraphrases"] = _PARAPHRASE_WEIGHT
    return Settings(all_weights(weights, without), flip=_FLIP if training.directed else 0)


@dataclass(eq=False)
class SettingsScorer:
    """Scores any settings on one sample. Each one's regressions are stored, so other labels cost little."""

    training: TrainingSet
    model: str
    mined: MinedSpace
    name: str
    """Follows from the other three, less the labels."""

    def losses(self, settings: Settings) -> np.ndarray:
        scores, targets = self.held_out(settings), self.training.targets
        return Calibration.fit(scores, targets, self.training.negative).losses(scores, targets)

    def held_out(self, settings: Settings) -> np.ndarray:
        training, codes = self.training, self.training.label_codes(settings.flip)

        def build() -> list[Ridge]:
            return [ExactRidge.of(gram, settings.ridge, training.groups) for gram in self._grams(settings, len(codes))]

        ridges = stored.ridges(stored.name(self.name, settings, len(codes)), len(training), build)
        return solve_labels(ridges, codes, np.eye(len(training.labels), dtype=np.float32)[training.targets])[1]

    def _grams(self, settings: Settings, count: int) -> list[np.ndarray]:
        """`KernelSpace.gram`, from cosines that serve all settings."""
        own_parts, flipped_parts, mined = self._cosines
        weights, types = np.array(settings.context_weights, dtype=np.float32), TypeIndex.of(self.training.examples)
        straight, flipped = np.tensordot(weights, own_parts, 1), None
        if settings.flip:
            flipped = np.tensordot(np.sqrt(weights * weights[FLIPPED_PARTS]), flipped_parts, 1)
        used = [(name, mined[name]) for name in settings.mined_shares]
        return kernels_from(straight, flipped, used, types, types.train, settings)[:count]

    @cached_property
    def _cosines(self) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray]]:
        """Among the examples: on each context channel, the same with one side flipped, and on each mined channel."""
        examples = self.training.examples
        parts = standardiser(examples, self.model).unit_parts(examples).swapaxes(0, 1)
        straight = np.stack([part @ part.T for part in parts])
        flipped = np.stack([part @ parts[other].T for part, other in zip(parts, FLIPPED_PARTS, strict=True)])
        return straight, flipped, dict(self.mined.own_cosines())


def choose_settings(scorer: SettingsScorer, start: Settings, without: Collection[str], progress: Progress) -> Settings:
    """Change one setting at a time, for as long as that clearly lowers the leave-one-out log loss."""
    best, losses = start, scorer.losses(start)
    knobs = list(_knobs([name for name in (*CONTEXT_CHANNELS.values(), *scorer.mined.indexes) if name not in without]))
    for done, directions in enumerate(knobs):
        progress("Choosing settings by leave-one-out", done, len(knobs))
        before = best
        for step in directions:
            while (candidate := step(best)) != best and _clearly_less(tried := scorer.losses(candidate), losses):
                best, losses = candidate, tried
            if best != before:
                break
    progress("Choosing settings by leave-one-out", len(knobs), len(knobs))
    return best


def _clearly_less(new: np.ndarray, old: np.ndarray) -> bool:
    """By a paired test. The added 1 keeps a handful of examples from deciding anything."""
    gains = old - new
    return bool(gains.sum() > STANDARD_ERRORS * gains.std() * np.sqrt(len(gains)) + 1)


def _knobs(channels: list[str]) -> Iterator[tuple[Step, Step]]:
    """For each setting, a step up and a step down."""
    for name, ladder in (
        ("flip", (0.0, 0.5, _FLIP)),
        ("ridge", (0.01, 0.05, 0.2, 0.8)),
        ("sharpness", (0.5, 1.0, 1.5, 2.2, 3.2)),
    ):
        yield _setting_step(name, ladder, 1), _setting_step(name, ladder, -1)
    for name in channels:
        yield _weight_step(name, 2), _weight_step(name, 0.5)


def _setting_step(name: str, ladder: tuple[float, ...], direction: int) -> Step:
    def step(settings: Settings) -> Settings:
        rung = min(max(ladder.index(getattr(settings, name)) + direction, 0), len(ladder) - 1)
        changed: dict[str, Any] = {name: ladder[rung]}
        return replace(settings, **changed)

    return step


def _weight_step(name: str, factor: float) -> Step:
    """Weights stay whole hundredths from 0 to 1, which a slider shows exactly."""

    def step(settings: Settings) -> Settings:
        weight = settings.weights[name] * factor or (0.1 if factor > 1 else 0)
        return replace(settings, weights={**settings.weights, name: min(round(weight, 2), 1.0)})

    return step
