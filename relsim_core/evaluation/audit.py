"""Find the training labels that are most likely wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relsim_core.data.dataset import Example
from relsim_core.models.base import System
from relsim_core.models.predictions import Predictions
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


def worst_first(given: np.ndarray, held_out: Predictions) -> np.ndarray:
    """The positions where the prediction is not the `given` class, the least probable label first.

    That finds wrong labels better than the rival's lead does, which is also large where two labels are both fair.
    """
    contradicted = np.flatnonzero(held_out.chosen != given)
    return contradicted[np.argsort(_own_probabilities(given, held_out)[contradicted], kind="stable")]


def _own_probabilities(given: np.ndarray, held_out: Predictions) -> np.ndarray:
    """A class of -1 is one that the system does not know. Without probabilities, all labels are as doubtful."""
    if held_out.probabilities is None:
        return np.zeros(len(given))
    return np.where(given >= 0, held_out.probabilities[np.arange(len(given)), given], 0.0)


def suspects(examples: Sequence[Example], held_out: Predictions) -> list[Suspect]:
    """Worst first. The predictions must have been made without the examples' own labels."""
    column = {label: i for i, label in enumerate(held_out.classes)}
    given = np.array([column.get(str(example.label), -1) for example in examples], dtype=np.int64)
    labels, confidence, own = held_out.labels, held_out.confidence, _own_probabilities(given, held_out)
    return [
        Suspect(i, examples[i], labels[i], float(confidence[i]), float(own[i]))
        for i in worst_first(given, held_out).tolist()
    ]


def audit(system: System, progress: Progress = silent) -> list[Suspect]:
    """The suspects among a fitted system's training examples."""
    return suspects(system.train_, system.held_out(progress))
