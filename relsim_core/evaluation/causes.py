"""Why each error happened, in plain words."""

from dataclasses import dataclass

import numpy as np

from relsim_core.data.metric import flipped
from relsim_core.evaluation.runs import Outcome
from relsim_core.models.base import NEAREST, System
from relsim_core.progress import Progress, silent

CAUSES = {
    "little evidence": "It is among the tenth of the examples with the least to go on.",
    "no close neighbour": "Its nearest training example is further away than for four examples in five.",
    "neighbours disagree": f"No label holds more than three of its {NEAREST} nearest training examples.",
    "decided by a tie": "Two labels came out level, or nothing voted.",
    "direction flipped": "The relation is right and its direction is wrong.",
    "other weights would fix it": "Some point of the weight grid gets it right.",
    "no weights can": "All 726 points of the weight grid get it wrong.",
    "label probably wrong": "The system is sure, and the nearest training examples side with it.",
    "outweighed": "Nothing above applies: the evidence for another label was stronger.",
}
_LITTLE, _FAR, _AGREEMENT, _SURE = 0.1, 0.2, 0.8, 0.8


@dataclass(frozen=True, eq=False)
class Error:
    row: int
    """Its place in the outcome."""
    causes: tuple[str, ...]
    misled_by: int | None
    """The nearest training example that has the wrong answer as its label, if one is near."""
    similarity: float
    fixing_weights: np.ndarray | None
    """For `neighbours`, whether each point of the weight grid gets it right."""


def explain_errors(system: System, outcome: Outcome, progress: Progress = silent) -> list[Error]:
    """The most confident error first."""
    wrong = np.flatnonzero(~outcome.correct)
    wrong = wrong[np.argsort(-outcome.predictions.confidence[wrong], kind="stable")]
    code = {label: i for i, label in enumerate(system.labels_)}
    gold, chosen = np.array([code.get(label, -1) for label in outcome.gold]), outcome.predictions.chosen
    nearest, evidence = system.nearest(outcome.queries, progress), system.evidence(outcome.queries)
    present = nearest.similarities > 0
    labels = np.where(present, system.targets_[nearest.positions], -2)
    misleading = labels == chosen[:, None]
    largest_bloc = ((labels[:, :, None] == labels[:, None, :]) & present[:, None, :]).sum(axis=2).max(axis=1)
    closeness = nearest.similarities[:, 0]
    found = {
        "little evidence": (evidence < np.quantile(evidence, _LITTLE)) | (evidence == 0),
        "no close neighbour": (closeness < np.quantile(closeness, _FAR)) | (closeness == 0),
        "neighbours disagree": largest_bloc < _AGREEMENT * present.sum(axis=1),
        "direction flipped": np.array([flipped(label) for label in outcome.gold]) == np.array(outcome.predicted),
        "label probably wrong": (misleading.mean(axis=1) >= _AGREEMENT) & ~(labels == gold[:, None]).any(axis=1),
        "decided by a tie": system.tied(outcome.queries, outcome.predictions),
    }
    choices = system.grid_choices(outcome.queries, progress)
    fixing = None if choices is None else choices == gold[:, None]
    if fixing is not None:
        fixable = fixing.any(axis=1)
        found |= {"other weights would fix it": fixable, "no weights can": ~fixable}
        found["label probably wrong"] &= ~fixable
    else:
        found["label probably wrong"] &= outcome.predictions.confidence >= _SURE
    # A label that training never saw cannot be predicted, however right it is.
    found["label probably wrong"] &= gold >= 0

    def error(row: int) -> Error:
        causes = tuple(cause for cause in CAUSES if cause in found and found[cause][row]) or ("outweighed",)
        place = int(misleading[row].argmax())
        misled_by = int(nearest.positions[row, place]) if misleading[row, place] else None
        similarity = float(nearest.similarities[row, place])
        return Error(row, causes, misled_by, similarity, None if fixing is None else fixing[row])

    return [error(row) for row in wrong.tolist()]
