"""Label new examples, each with its confidence and its nearest training example."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.deriving import documented, relabelled
from relsim_core.data.documents import MODEL, Change
from relsim_core.data.formats.table_writing import can_give_back
from relsim_core.data.markup import tagged
from relsim_core.data.writing import FORMATS
from relsim_core.models.base import Ability, System
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted, some

DETAILS = ("confidence", "neighbour id", "neighbour", "neighbour label", "neighbour similarity")
Columns = dict[str, dict[str, str]]
"""By `Example.uid`, the cells to add to its row."""


class Answer(NamedTuple):
    label: str | None
    details: dict[str, str]
    """Under the names in `DETAILS`."""


def answers(system: System, examples: Sequence[Example], progress: Progress = silent) -> list[Answer]:
    predictions = system.classify(examples, progress)
    neighbours = [("", "", "", "")] * len(examples)
    if system.can(Ability.EMBED):
        nearest = system.nearest(examples, progress)
        for row, (position, similarity) in enumerate(
            zip(nearest.positions[:, 0], nearest.similarities[:, 0], strict=True)
        ):
            if similarity > 0:
                near = system.train_[position]
                neighbours[row] = (near.id, tagged(near), str(near.label), f"{similarity:.3f}")
    return [
        Answer(label, dict(zip(DETAILS, (f"{100 * confidence:.1f}", *neighbour), strict=True)))
        for label, confidence, neighbour in zip(predictions.labels, predictions.confidence, neighbours, strict=True)
    ]


@dataclass(frozen=True)
class Labelled:
    new: Dataset
    """As it came."""
    by_task: dict[str, dict[str, Answer]]
    """For each trained task, its answers by `Example.uid`."""
    notices: list[str]

    def written_as(self, format: str) -> tuple[Dataset, Columns]:
        """What to give the writer of a format.

        A user's table keeps its rows and cells: predictions fill its label column only if nobody has, and several
        tasks' answers for one row stand side by side. Elsewhere the prediction is the label.
        """
        is_their_table = FORMATS[format.lower()].write_cells is not None and can_give_back(self.new)
        found = {uid: answer for answers in self.by_task.values() for uid, answer in answers.items()}
        if len(found) < sum(map(len, self.by_task.values())):
            return (self.new, self._side_by_side()) if is_their_table else (self._task_by_task(), {})
        given = {e.uid: e.label for e in self.new.examples if e.label is not None and e.given_by != MODEL}
        if is_their_table and given:
            return self.new, {uid: {"predicted": answer.label or ""} | answer.details for uid, answer in found.items()}
        columns = {uid: dict(answer.details) for uid, answer in found.items()}
        for uid in given.keys() & found.keys():
            columns[uid]["given label"] = given[uid]
        return relabelled(self.new, {uid: Change(answer.label, MODEL) for uid, answer in found.items()}), columns

    def _side_by_side(self) -> Columns:
        columns: Columns = {}
        for task, answers in self.by_task.items():
            for uid, answer in answers.items():
                cells = {"predicted": answer.label or ""} | answer.details
                columns.setdefault(uid, {}).update({f"{task} {name}": cell for name, cell in cells.items()})
        return columns

    def _task_by_task(self) -> Dataset:
        def labelled(example: Example, answer: Answer) -> Example:
            given = (("given label", example.label),) if example.label is not None else ()
            own = (note for note in example.notes if note[0] not in DETAILS)
            return replace(example, label=answer.label, given_by=MODEL, notes=(*answer.details.items(), *given, *own))

        examples = self.new.examples
        tasks = (Task(task, tuple(labelled(e, found[e.uid]) for e in examples)) for task, found in self.by_task.items())
        return documented(Dataset(self.new.name, tuple(tasks)))


def label_dataset(
    training: Dataset, new: Dataset, fitted: Callable[[Task], System], progress: Progress = silent
) -> Labelled:
    """Each task labels the examples of its namesake. If the two have no task in common, each labels them all."""
    new = documented(new)
    named = {task.name.casefold(): task for task in new.tasks}
    work = [
        (task, named.pop(task.name.casefold()).examples) for task in training.tasks if task.name.casefold() in named
    ]
    notices = []
    if not work:
        work = [(task, new.examples) for task in training.tasks]
    elif named:
        count = counted(sum(len(task.examples) for task in named.values()), "example")
        notices.append(f"Not labelled, as no model is for {some(task.name for task in named.values())}: {count}.")
    by_task = {
        task.name: dict(zip((e.uid for e in examples), answers(fitted(task), examples, progress), strict=True))
        for task, examples in work
        if examples
    }
    return Labelled(new, by_task, notices)
