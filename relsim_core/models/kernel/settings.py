"""The `kernel` system's channels and settings."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from relsim_core.errors import RelSimError
from relsim_core.mining.evidence import CHANNELS

CONTEXT_CHANNELS = {
    "modifier": "modifier in context",
    "head": "head in context",
    "forward": "prompt, modifier to head",
    "backward": "prompt, head to modifier",
    "between": "words between, meaning",
    "wording": "words between, wording",
}
"""The channel of each part of the context features."""
MINED_CHANNELS = {channel.title: channel for channel in CHANNELS}
CHANNEL_NAMES = (*CONTEXT_CHANNELS.values(), *MINED_CHANNELS)
_CONTEXT_WEIGHTS = dict(zip(CONTEXT_CHANNELS.values(), (0.18, 0.18, 0.2, 0.18, 0.16, 0.1), strict=True))


def all_weights(
    given: Mapping[str, float], without: Collection[str] = (), channels: Collection[str] = CHANNEL_NAMES
) -> dict[str, float]:
    """A weight for every channel: 0 for any not given, and for those in `without`."""
    try:
        given = {name: float(weight) for name, weight in dict(given).items()}
    except (TypeError, ValueError):
        raise RelSimError(f'Channel weights look like {{"head in context": 0.5}}; got {given!r}.') from None
    if unknown := [name for name in (*given, *without) if name not in channels]:
        raise RelSimError(f"Unknown channel {unknown[0]!r}. Choose from: {'; '.join(channels)}.")
    for name, weight in given.items():
        if not 0 <= weight < math.inf:
            raise RelSimError(f"The weight of {name!r} must be 0 or more, not {weight}.")
    weights = {name: 0.0 if name in without else given.get(name, 0.0) for name in channels}
    if not any(weights.values()):
        raise RelSimError("At least one channel needs a weight above 0.")
    return weights


@dataclass(frozen=True)
class Settings:
    weights: Mapping[str, float] = field(default_factory=lambda: all_weights(_CONTEXT_WEIGHTS))
    """By channel. Only their ratios matter."""
    sharpness: float = 1.5
    """The context kernel is `exp(sharpness * (cosine - 1))`."""
    ridge: float = 0.05
    flip: float = 0.0
    """How much, from 0 to 1, an example also counts with its arguments and its label's direction swapped."""

    @property
    def context_weights(self) -> list[float]:
        """For each part of the context features, adding up to 1 unless all are 0."""
        weights = [self.weights[name] for name in CONTEXT_CHANNELS.values()]
        return [weight / (sum(weights) or 1) for weight in weights]

    @property
    def mined_shares(self) -> dict[str, float]:
        """The share of the kernel of each mined channel in use. Context has the rest."""
        total = sum(self.weights.values())
        return {name: self.weights[name] / total for name in MINED_CHANNELS if self.weights[name]}

    @property
    def context_share(self) -> float:
        return max(1 - sum(self.mined_shares.values()), 0)
