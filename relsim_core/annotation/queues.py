"""What to label next."""

from typing import NamedTuple

import numpy as np

from relsim_core.annotation.learner import Learner
from relsim_core.annotation.rows import rows_of
from relsim_core.annotation.selection import most_informative
from relsim_core.data.dataset import Example, Task
from relsim_core.evaluation.audit import worst_first
from relsim_core.models.kernel.calibration import Calibration
from relsim_core.models.predictions import Predictions
from relsim_core.workspace.judgements import Judgements


class Queue(NamedTuple):
    title: str
    empty: str
    """What it means when the queue has run out."""
    settles: bool = False
    """Whether an answer is a decision, rather than one annotator's opinion."""


QUEUES = {
    "uncertain": Queue("Least certain first", "You have seen every training example."),
    "suspects": Queue("Suspected errors", "The model contradicts no label that is still open.", settles=True),
    "disagreements": Queue("Disagreements", "There is no disagreement to settle.", settles=True),
    "order": Queue("In order", "You have seen every example."),
    "random": Queue("Random", "You have seen every example."),
    "skipped": Queue("Skipped by me", "You have no skipped examples."),
    "mine": Queue("Labelled by me", "You have not labelled anything yet."),
}


class Upcoming(NamedTuple):
    rows: list[int]
    """Positions in `task.examples`, the next one first."""
    left: int


def upcoming(
    queue: str,
    task: Task,
    said: Judgements,
    annotator: str,
    learner: Learner | None,
    count: int,
    search: str = "",
) -> Upcoming:
    """The next `count` examples for one annotator. The model never picks a dev or test example: labels that were
    given where it asked would skew its score."""
    examples, (uids, shuffled, training), seen = task.examples, rows_of(task), said.seen[annotator]
    rows = list(training if queue == "uncertain" else range(len(uids)))
    if search:
        rows = [row for row in rows if examples[row].matches(search)]
    if queue == "disagreements":
        rows = [row for row in rows if uids[row] in said.disputed]
    elif queue in ("skipped", "mine"):
        rows = [row for row in rows if uids[row] in seen and (queue == "skipped") == seen[uids[row]].skipped]
    elif queue == "suspects":
        passed = {key for key, visit in seen.items() if visit.skipped} | said.settled.keys()
        rows = _suspects(learner, [row for row in rows if uids[row] not in passed])
        return Upcoming(rows[:count], len(rows))
    else:
        rows = [row for row in rows if uids[row] not in seen]
    if queue in ("disagreements", "skipped", "mine"):
        # What was just dealt with goes to the back.
        rows.sort(key=lambda row: seen[uids[row]].time if uids[row] in seen else -1)
    elif queue == "uncertain":
        rows.sort(key=shuffled.__getitem__)
        return Upcoming(_least_certain(learner, np.array(rows, dtype=np.int64), count), len(rows))
    elif queue == "random":
        # Every annotator gets the same order, so their work overlaps.
        rows.sort(key=lambda row: (*_precedence(examples[row]), shuffled[row]))
    else:
        rows.sort(key=lambda row: _precedence(examples[row]))
    return Upcoming(rows[:count], len(rows))


def _precedence(example: Example) -> tuple[bool, bool]:
    """Unlabelled examples come first, and within each kind those of the training part."""
    return example.label is not None, example.part != "train"


def _least_certain(learner: Learner | None, rows: np.ndarray, count: int) -> list[int]:
    """Examples that have no label come before those that could only get a second opinion."""
    if learner is None:
        return rows[:count].tolist()
    labelled = learner.targets[rows] >= 0
    chosen = most_informative(learner, rows[~labelled], count)
    if len(chosen) < count:
        rest = rows[labelled]
        chosen += rest[np.argsort(learner.margins(rest), kind="stable")[: count - len(chosen)]].tolist()
    return chosen


def _suspects(learner: Learner | None, rows: list[int]) -> list[int]:
    if learner is None or not learner.ready:
        return []
    known = np.flatnonzero(learner.targets >= 0)
    scores, targets, negative = learner.scores[known], learner.targets[known], learner.metric.negative
    special = learner.classes.index(negative) if negative in learner.classes else None
    calibration = Calibration.fit(scores, targets, special)
    held_out = Predictions(tuple(learner.classes), scores.argmax(axis=1), calibration.probabilities(scores))
    wanted = set(rows)
    return [row for row in known[worst_first(targets, held_out)].tolist() if row in wanted]
