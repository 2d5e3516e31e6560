"""Why each error happened, in plain words, and how often the same holds of right answers."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from relsim_core.data.metric import flipped
from relsim_core.evaluation.runs import Outcome
from relsim_core.models.base import System
from relsim_core.models.nearest import NEAREST
from relsim_core.progress import Progress, silent

CAUSES = {
    "no answer": "The predictions have none for it.",
    "label unseen in training": "No training example has its label.",
    "little evidence": "It is among the tenth of the examples with the least to go on.",
    "no close neighbour": "Its nearest training example is further away than for four examples in five.",
    "neighbours disagree": f"No label holds more than three of its {NEAREST} nearest training examples.",
    "decided by a tie": "Two labels came out level, or nothing voted.",
    "direction flipped": "The relation is right and its direction is wrong.",
    "other weights would fix it": "Some point of the weight grid gets it right. Of a right answer: gets it wrong.",
    "no weights can": "All 726 points of the weight grid get it wrong. Of a right answer: all get it right.",
    "label probably wrong": "The system is sure, the nearest examples agree, and it seldom confuses these two labels.",
    "outweighed": "Nothing above applies: the evidence for another label was stronger.",
}
_LITTLE, _FAR, _AGREEMENT, _SURE = 0.1, 0.2, 0.8, 0.8
_RARER_THAN_AT_LARGE, _RARE = 0.2, 0.05
_UNKNOWN, _NO_NEIGHBOUR = -1, -2


@dataclass(frozen=True, eq=False)
class Error:
    row: int
    """Its place in the outcome."""
    causes: tuple[str, ...]
    misled_by: int | None = None
    """The nearest training example that has the wrong answer as its label, if one is near."""
    fixing_weights: np.ndarray | None = None
    """Whether each point of the weight grid gets it right, for a system that can try them all."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    errors: list[Error]
    """The most confident first."""
    among_right: dict[str, float]
    """The share of the right answers that each cause holds of. A cause as common there explains nothing."""


def diagnose(system: System, outcome: Outcome, progress: Progress = silent, borrowed: bool = False) -> Diagnosis:
    """A `borrowed` system did not make the predictions, and only lends its neighbours and evidence."""
    code: dict[str | None, int] = {label: i for i, label in enumerate(system.labels_)}
    gold, chosen = (np.array([code.get(x, _UNKNOWN) for x in labels]) for labels in (outcome.gold, outcome.predicted))
    nearest, evidence = system.nearest(outcome.queries, progress), system.evidence(outcome.queries)
    present = nearest.similarities > 0
    near_labels = np.where(present, system.targets_[nearest.positions], _NO_NEIGHBOUR)
    same_label = (near_labels[:, :, None] == near_labels[:, None, :]) & present[:, None, :]
    largest_bloc = same_label.sum(axis=2).max(axis=1)
    closeness = nearest.similarities[:, 0]
    found = _in_the_answers(system.labels_, outcome) | {
        "little evidence": _among_the_least(evidence, _LITTLE),
        "no close neighbour": _among_the_least(closeness, _FAR),
        "neighbours disagree": largest_bloc < _AGREEMENT * present.sum(axis=1),
        "label probably wrong": doubtful_labels(gold, chosen, outcome.predictions.confidence, near_labels),
    }
    fixing = None
    if not borrowed:
        found["decided by a tie"] = system.tied(outcome.queries, outcome.predictions)
        if (choices := system.grid_choices(outcome.queries, progress)) is not None:
            fixing = choices == gold[:, None]
            changeable = (fixing != outcome.correct[:, None]).any(axis=1)
            found |= {"other weights would fix it": changeable, "no weights can": ~changeable}
    found["outweighed"] = ~np.any(list(found.values()), axis=0)

    def with_neighbour(error: Error) -> Error:
        misleading = np.flatnonzero(near_labels[error.row] == chosen[error.row])
        misled_by = int(nearest.positions[error.row, misleading[0]]) if len(misleading) else None
        return replace(error, misled_by=misled_by, fixing_weights=None if fixing is None else fixing[error.row])

    diagnosis = _diagnosis(outcome, found)
    return replace(diagnosis, errors=list(map(with_neighbour, diagnosis.errors)))


def diagnose_answers(training_labels: Collection[str], outcome: Outcome) -> Diagnosis:
    """Only the causes that need no system."""
    return _diagnosis(outcome, _in_the_answers(training_labels, outcome))


def _in_the_answers(training_labels: Collection[str], outcome: Outcome) -> dict[str, np.ndarray]:
    reverse = {label: flipped(label) for label in set(outcome.gold)}
    judged = zip(outcome.gold, outcome.judged, strict=True)
    return {
        "no answer": np.array([answer is None for answer in outcome.predicted]),
        "label unseen in training": ~np.isin(outcome.gold, list(training_labels)),
        "direction flipped": np.array([answer != truth and answer == reverse[truth] for truth, answer in judged]),
    }


def _among_the_least(amounts: np.ndarray, share: float) -> np.ndarray:
    """Nothing at all counts too, unless that is the rule, as for known words in a test on unseen nouns."""
    return (amounts < np.quantile(amounts, share)) | ((amounts == 0) & (np.median(amounts) > 0))


def _diagnosis(outcome: Outcome, found: Mapping[str, np.ndarray]) -> Diagnosis:
    """`found` says for each cause which rows it holds of."""
    wrong = np.flatnonzero(~outcome.correct)
    wrong = wrong[np.argsort(-outcome.predictions.confidence[wrong], kind="stable")]
    in_order = [cause for cause in CAUSES if cause in found]
    errors = [Error(row, tuple(cause for cause in in_order if found[cause][row])) for row in wrong.tolist()]
    right = outcome.correct & ~outcome.idle
    among_right = {cause: float(holds[right].mean()) if right.any() else 0.0 for cause, holds in found.items()}
    return Diagnosis(errors, among_right)


def doubtful_labels(
    gold: np.ndarray, chosen: np.ndarray, confidence: np.ndarray, near_labels: np.ndarray
) -> np.ndarray:
    """Where the `gold` label is more likely wrong than the `chosen` one. `near_labels` has shape (examples, nearest).

    A confusion that recurs is the system's own: an Other that looks like a relation fools it every time. Slips of the
    pen fall anywhere, so a label is doubted only if it is rare among such answers, and far rarer than at large.
    """
    supported = (near_labels == chosen[:, None]).mean(axis=1) >= _AGREEMENT
    # Without confidences the comparison is false, and the rest decides.
    unsure = confidence < _SURE
    candidates = supported & ~unsure & (gold != _UNKNOWN) & ~(near_labels == gold[:, None]).any(axis=1)
    confusions = Counter(zip(gold[supported].tolist(), chosen[supported].tolist(), strict=True))
    answers, labels = Counter(chosen[supported].tolist()), Counter(gold.tolist())
    doubtful = np.zeros(len(gold), bool)
    for row in np.flatnonzero(candidates):
        share_among_others = (confusions[gold[row], chosen[row]] - 1) / max(answers[chosen[row]] - 1, 1)
        share_at_large = labels[gold[row]] / len(gold)
        doubtful[row] = share_among_others < min(_RARE, _RARER_THAN_AT_LARGE * share_at_large)
    return doubtful
