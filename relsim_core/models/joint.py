"""A system that learns where mentions are, together with their relations."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Self

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.models.base import System
from relsim_core.models.span_network import SpanTargets
from relsim_core.progress import Progress


class JointSystem(System):
    """Extraction fits it once, and averages its view of the mentions with the frozen finder's."""

    @abstractmethod
    def fit_jointly(self, examples: Sequence[Example], spans: SpanTargets, progress: Progress) -> Self:
        """`fit`, learning from the sentences of `spans` too, which may have no pair."""

    @abstractmethod
    def span_probabilities(self, sentences: Sequence[str]) -> list[np.ndarray]:
        """For each sentence, shape (first words, lengths, types), as in the `SpanTargets` that it learned from."""

    @abstractmethod
    def for_measuring(self, progress: Progress) -> tuple[Self, set[str]]:
        """A copy that was not trained on some of the sentences, and those. It takes far less than a new fit."""
