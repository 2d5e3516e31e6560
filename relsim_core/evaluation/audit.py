"""Find the training labels that are most likely wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.models.base import Predictions, System
from relsim_core.progress import Progress, silent


@dataclass(frozen=True)
class Suspect:
    position: int
    """Its place among the examples that were audited."""
    example: Example
    suggested: str
    confidence: float
    """The held-out probability of the suggestion."""
    own_probability: float
    """The held-out probability of the label that it has."""

    @property
    def doubt(self) -> float:
        """What suspects are ranked by."""
        return self.confidence - self.own_probability


def suspects(examples: Sequence[Example], predictions: Predictions) -> list[Suspect]:
    """The examples whose label the predictions contradict, worst first.

    The predictions must have been made without the examples' own labels.
    """
    column = {label: i for i, label in enumerate(predictions.classes)}
    given = np.array([column.get(str(example.label), -1) for example in examples], dtype=np.int64)
    own = np.where(given >= 0, predictions.probabilities[np.arange(len(given)), given], 0.0)
    confidence = predictions.confidence
    found = [
        Suspect(i, examples[i], predictions.classes[predictions.chosen[i]], float(confidence[i]), float(own[i]))
        for i in np.flatnonzero(predictions.chosen != given).tolist()
    ]
    return sorted(found, key=lambda s: (-s.doubt, s.example.key))


def audit(system: System, progress: Progress = silent) -> list[Suspect]:
    """The suspects among a fitted system's training examples."""
    return suspects(system.train_, system.held_out(progress))
