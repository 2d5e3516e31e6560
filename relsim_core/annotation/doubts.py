"""The likely wrong training labels that the user has yet to settle."""

from functools import partial
from typing import NamedTuple

from relsim_core.annotation.fallback import with_best_system
from relsim_core.annotation.labels import corrected, judgements
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.markup import tagged
from relsim_core.evaluation.audit import Suspect, audit
from relsim_core.models.systems import Recipe
from relsim_core.progress import Progress, silent


class Doubts(NamedTuple):
    system: str
    rows: list[dict[str, object]]
    """One for each label, the worst first."""
    corrected: bool
    notices: list[str]


def unsettled(task: Task, suspects: list[Suspect]) -> list[Suspect]:
    settled = judgements(task).settled
    return [suspect for suspect in suspects if suspect.example.key not in settled] if settled else suspects


def audit_dataset(dataset: Dataset, recipe: Recipe | None, original: bool, progress: Progress = silent) -> Doubts:
    """With no recipe, by the best system that can run. `original` ignores all that the user has said."""
    found, is_corrected = [], False
    notices: list[str] = []
    for source in dataset.tasks:
        task = source if original else corrected(source)
        is_corrected |= task is not source
        if recipe:
            name, suspects = recipe.system, audit(recipe.build().fit(task.train, progress=progress), progress)
        else:
            name, suspects, notices = with_best_system(task.train, partial(audit, progress=progress), progress=progress)
        found += [(task.name, suspect) for suspect in (suspects if original else unsettled(source, suspects))]
    found.sort(key=lambda item: item[1].own_probability)
    return Doubts(name, [_row(*item) for item in found], is_corrected, notices)


def _row(task: str, suspect: Suspect) -> dict[str, object]:
    return {
        "task": task,
        "id": suspect.example.id,
        "label": suspect.example.label,
        "suggested": suspect.suggested,
        "confidence": round(100 * suspect.confidence, 1),
        "sentence": tagged(suspect.example),
    }
