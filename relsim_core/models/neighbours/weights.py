"""The five weights, the rest of a nearest-neighbour setting, and the grid that tuning searches."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from relsim_core.errors import RelSimError

MAX_K = 25
_HUNDREDTHS = 100


@dataclass(frozen=True)
class Weights:
    """`w_mod + w_head + w_rel = 1` and `w_hyp + w_coh = 1`, each taken to two decimals."""

    w_mod: float = 0.3
    w_head: float = 0.3
    w_rel: float = 0.4
    w_hyp: float = 0.5
    w_coh: float = 0.5

    def __post_init__(self) -> None:
        groups = ((self.w_mod, self.w_head, self.w_rel), (self.w_hyp, self.w_coh))
        if not all(min(group) >= -1e-9 and abs(sum(group) - 1) < 0.011 for group in groups):
            raise RelSimError(
                f"Weights must not be negative, with w_mod + w_head + w_rel = 1 and w_hyp + w_coh = 1; got {self}."
            )

    @classmethod
    def parse(cls, text: str) -> "Weights":
        try:
            w_mod, w_head, w_rel, w_hyp, w_coh = map(float, text.split(","))
        except ValueError:
            raise RelSimError(
                f"Expected five weights, w_mod,w_head,w_rel,w_hyp,w_coh, such as {cls()}; got {text!r}."
            ) from None
        return cls(w_mod, w_head, w_rel, w_hyp, w_coh)

    def __str__(self) -> str:
        return ",".join(f"{weight:g}" for weight in vars(self).values())

    @property
    def tenths(self) -> tuple[int, int, int]:
        """`w_mod`, `w_head` and `w_hyp` at a nearby grid point."""
        mod = round(10 * self.w_mod)
        return mod, min(round(10 * self.w_head), 10 - mod), round(10 * self.w_hyp)

    @classmethod
    def from_tenths(cls, mod: int, head: int, hyp: int) -> "Weights":
        return cls(mod / 10, head / 10, (10 - mod - head) / 10, hyp / 10, (10 - hyp) / 10)

    def on_grid(self) -> "Weights":
        return Weights.from_tenths(*self.tenths)

    def coefficients(self) -> np.ndarray:
        """A whole number for each of the five channels."""
        mod, head, rel, hyp, coh = (round(weight * _HUNDREDTHS) for weight in vars(self).values())
        return np.array([mod * hyp, mod * coh, head * hyp, head * coh, rel * (hyp + coh)], dtype=np.float64)


@dataclass(frozen=True)
class Setting:
    weights: Weights = field(default_factory=Weights)
    k: int = 1
    weighted: bool = False
    """Whether a neighbour's vote weighs its similarity rather than 1."""
    context: float = 0.0
    """The share of the similarity that the sentence gets; the five weights divide the rest."""

    def __post_init__(self) -> None:
        if not 1 <= self.k <= MAX_K:
            raise RelSimError(f"k must be from 1 to {MAX_K}; got {self.k}.")
        if not 0 <= self.context <= 1:
            raise RelSimError(f"The context weight must be from 0 to 1; got {self.context}.")

    def __str__(self) -> str:
        parts = [f"weights {self.weights}", f"k = {self.k}"]
        if self.weighted:
            parts.append("weighted vote")
        if self.context:
            parts.append(f"context {self.context:g}")
        return ", ".join(parts)

    def coefficients(self, five: np.ndarray | None = None) -> np.ndarray:
        """Shape (settings, channels): this setting's own, or its context weight mixed into each row of `five`."""
        five = self.weights.coefficients()[None] if five is None else five
        if not self.context:
            return five
        share = round(self.context * _HUNDREDTHS)
        return np.column_stack([five * (_HUNDREDTHS - share), five.sum(axis=1) * share])


BASELINE = Setting(Weights(0, 0, 1, 0.5, 0.5))
"""Nakov and Kozareva's baseline: paraphrases only."""


@cache
def grid() -> tuple[Weights, ...]:
    """All 726 weights in steps of 0.1."""
    return tuple(
        Weights.from_tenths(mod, head, hyp) for mod in range(11) for head in range(11 - mod) for hyp in range(11)
    )


@cache
def grid_coefficients() -> np.ndarray:
    return np.array([weights.coefficients() for weights in grid()])
