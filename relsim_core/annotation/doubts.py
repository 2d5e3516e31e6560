"""The likely wrong training labels that the user has yet to settle."""

from functools import partial
from typing import NamedTuple

from relsim_core.annotation.fallback import with_best_system
from relsim_core.data.dataset import Dataset
from relsim_core.data.markup import tagged
from relsim_core.evaluation.audit import Suspect, audit
from relsim_core.models.config import Config
from relsim_core.progress import Progress, silent
from relsim_core.workspace.corrections import corrected
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.store import Workspace


class AuditReport(NamedTuple):
    system: str
    rows: list[dict[str, object]]
    """One for each label, the worst first."""
    corrected: bool
    notices: list[str]


def open_suspects(workspace: Workspace, dataset: Dataset, suspects: list[Suspect]) -> list[Suspect]:
    settled = judgements(workspace, dataset).settled
    return [suspect for suspect in suspects if suspect.example.uid not in settled]


def audit_dataset(
    workspace: Workspace, source: Dataset, config: Config | None, original: bool, progress: Progress = silent
) -> AuditReport:
    """With no config, by the best system that can run. `original` ignores all that the user has said."""
    dataset = source if original else corrected(workspace, source)
    found = []
    notices: list[str] = []
    for task in dataset.tasks:
        if config:
            name, suspects = config.system, audit(config.build().fit(task.train, progress=progress), progress)
        else:
            name, suspects, notices = with_best_system(task.train, partial(audit, progress=progress), progress=progress)
        found += [(task.name, each) for each in (suspects if original else open_suspects(workspace, source, suspects))]
    found.sort(key=lambda item: item[1].own_probability)
    return AuditReport(name, [_row(*item) for item in found], dataset is not source, notices)


def _row(task: str, suspect: Suspect) -> dict[str, object]:
    return {
        "task": task,
        "id": suspect.example.id,
        "label": suspect.example.label,
        "suggested": suspect.suggested,
        "confidence": round(100 * suspect.confidence, 1),
        "sentence": tagged(suspect.example),
    }
