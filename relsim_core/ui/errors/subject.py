"""The predictions that the Errors page is about: the sidebar's system's, or the user's own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from relsim_core.errors import RelSimError
from relsim_core.evaluation.causes import Diagnosis, diagnose, diagnose_answers
from relsim_core.evaluation.results import signed
from relsim_core.evaluation.run_log import RecordedRun, RunLog
from relsim_core.evaluation.runs import Outcome
from relsim_core.evaluation.tables import Table
from relsim_core.models.base import Ability, System
from relsim_core.progress import Progress
from relsim_core.ui.long_jobs import UNASKED_UP_TO
from relsim_core.ui.recording import record_task, recorded_result
from relsim_core.ui.view import View


@dataclass(frozen=True, eq=False)
class Subject:
    view: View
    part: str
    own: RecordedRun | None = None
    """The user's predictions."""
    borrows: bool = False
    """Whether those are shown with the neighbours and evidence of the sidebar's system, which must be fitted first."""

    @property
    def system(self) -> System | None:
        return self.view.run().system if self.borrows or not self.own else None

    @property
    def outcome(self) -> Outcome:
        return recorded_outcome(self.view, self.own, self.part) if self.own else self.view.outcome(self.part)

    @property
    def key(self) -> tuple[object, ...]:
        """For what is derived from it. Borrowed neighbours follow the tab's weights, which the outcome does not."""
        return self.outcome, self.system and self.system.config

    def diagnose(self, progress: Progress) -> Diagnosis:
        if system := self.system:
            return diagnose(system, self.outcome, progress, borrowed=bool(self.own))
        return diagnose_answers(self.view.task.labels, self.outcome)

    def sign(self, table: Table) -> Table:
        """Only the headline's part has a command. Any other is named in the signature."""
        view, own = self.view, self.own
        if own and not own.is_comparable:
            signature = own.signature
        else:
            result = recorded_result(view, own.number, one_task=True) if own else record_task(view)
            signature = result.run.signature
            if signature.split.startswith(self.outcome.method):
                return signed(table, [result])
        signature = replace(signature, split=self.outcome.method)
        return replace(table, note=f"{table.note} {signature.warning}".strip(), signatures=[signature.text])


def is_quick_to_fit(view: View) -> bool:
    """If not, a user's own predictions open without the sidebar's system."""
    return len(view.task.train) <= UNASKED_UP_TO and not view.config.can(Ability.TRAIN_SLOWLY)


def answered_parts(view: View, run: RecordedRun, parts: Sequence[str]) -> list[str]:
    def find(progress: Progress) -> list[str]:
        log = RunLog(view.workspace)
        return [part for part in parts if any(log.predictions(run.number, view.task.parts[part]).labels)]

    return view.derived(("answered parts", run.number, view.task.name), find)


def recorded_outcome(view: View, run: RecordedRun, part: str) -> Outcome:
    """A recorded run's answers for one part of the view's task."""
    task = view.task

    def score(progress: Progress) -> Outcome:
        examples = task.parts.get(part, task.train)
        predictions = RunLog(view.workspace).predictions(run.number, examples)
        if not any(predictions.labels):
            raise RelSimError(f"{run.title} has no answers for the {part} part of {task.name}.")
        method = part if part in ("test", "dev") else run.signature.split
        return Outcome.of(examples, predictions, view.config.metric or task.metric, part, method, task.symmetric)

    return view.derived(("recorded outcome", run.number, task.name, part), score)
