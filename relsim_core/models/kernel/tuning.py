"""Choose the `kernel` system's settings by leave-one-out on the training data."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

import numpy as np

from relsim_core.encoder.context import standardiser
from relsim_core.encoder.context_encoder import FLIPPED_PARTS
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.kernel.ridge import solve
from relsim_core.models.kernel.settings import CONTEXT_CHANNELS, Settings, all_weights
from relsim_core.models.kernel.space import MinedSpace, halves, radial, scale_by_types
from relsim_core.models.kernel.training_set import TrainingSet
from relsim_core.models.mention_types import TypeIndex
from relsim_core.progress import Progress, silent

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


def choose_settings(
    training: TrainingSet, model: str, mined: MinedSpace, without: Collection[str], progress: Progress = silent
) -> Settings:
    """Change one setting at a time, for as long as that clearly lowers the leave-one-out log loss."""
    best = starting_settings(training, without)
    scorer = SettingsScorer(training.first(SAMPLE), model, mined)
    losses = scorer.losses(best)
    knobs = list(_knobs([name for name in (*CONTEXT_CHANNELS.values(), *scorer.mined) if name not in without]))
    for done, directions in enumerate(knobs):
        progress("Choosing settings by leave-one-out", done, len(knobs))
        start = best
        for step in directions:
            while (candidate := step(best)) != best and _clearly_less(tried := scorer.losses(candidate), losses):
                best, losses = candidate, tried
            if best != start:
                break
    progress("Choosing settings by leave-one-out", len(knobs), len(knobs))
    return best


class SettingsScorer:
    """Keeps each channel's cosines, so that trying a setting costs one solve."""

    def __init__(self, training: TrainingSet, model: str, mined: MinedSpace) -> None:
        self.training, self.mined = training, dict(mined.own_cosines())
        self._types = TypeIndex.of(training.examples)
        parts = standardiser(training.examples, model).unit_parts(training.examples).swapaxes(0, 1)
        self._straight = np.stack([part @ part.T for part in parts])
        self._flipped = np.stack([part @ parts[other].T for part, other in zip(parts, FLIPPED_PARTS, strict=True)])

    def held_out(self, settings: Settings) -> np.ndarray:
        weights = np.array(settings.context_weights, dtype=np.float32)
        straight, flipped = radial(np.tensordot(weights, self._straight, 1), settings), None
        if settings.flip:
            flipped = radial(np.tensordot(np.sqrt(weights * weights[FLIPPED_PARTS]), self._flipped, 1), settings)
        scale_by_types(straight, flipped, self._types, self._types.train)
        for name, share in settings.mined_shares.items():
            straight += share * self.mined[name]
        training = self.training
        systems = zip(halves(straight, flipped, settings.flip), training.label_codes(settings.flip), strict=False)
        scores = [solve(k, codes[training.targets], settings.ridge, training.groups).held_out for k, codes in systems]
        return np.sum(scores, axis=0)

    def losses(self, settings: Settings) -> np.ndarray:
        scores, targets = self.held_out(settings), self.training.targets
        return Calibration.fit(scores, targets, self.training.negative).losses(scores, targets)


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
        return Settings(**{**vars(settings), name: ladder[rung]})

    return step


def _weight_step(name: str, factor: float) -> Step:
    """Weights stay whole hundredths from 0 to 1, which a slider shows exactly."""

    def step(settings: Settings) -> Settings:
        weight = settings.weights[name] * factor or (0.1 if factor > 1 else 0)
        return replace(settings, weights={**settings.weights, name: min(round(weight, 2), 1.0)})

    return step
