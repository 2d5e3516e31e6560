"""Label new examples, each with its confidence and its nearest training example."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.markup import tagged
from relsim_core.models.base import System
from relsim_core.progress import Progress, silent

NOTES = ("confidence", "neighbour id", "neighbour", "neighbour label", "neighbour similarity")


def label_examples(system: System, examples: Sequence[Example], progress: Progress = silent) -> tuple[Example, ...]:
    """The examples with predicted labels, and `NOTES` on each. A label that one came with is kept as a note."""
    predictions, nearest = system.classify(examples, progress), system.nearest(examples, progress)
    rows = zip(
        predictions.labels, predictions.confidence, nearest.positions[:, 0], nearest.similarities[:, 0], strict=True
    )
    labelled = []
    for example, (label, confidence, position, similarity) in zip(examples, rows, strict=True):
        near = system.train_[position]
        about = (near.id, tagged(near), str(near.label), f"{similarity:.3f}") if similarity > 0 else ("",) * 4
        notes = [*zip(NOTES, (f"{100 * confidence:.1f}", *about), strict=True)]
        notes += [("given label", example.label)] if example.label is not None else []
        notes += [note for note in example.notes if note[0] not in NOTES]
        labelled.append(replace(example, label=label, notes=tuple(notes)))
    return tuple(labelled)


def label_dataset(
    training: Dataset, new: Dataset, fitted: Callable[[Task], System], progress: Progress = silent
) -> Dataset:
    """Where the two have task names in common, each task labels its namesake; otherwise each labels everything."""
    named = {task.name: task.examples for task in new.tasks}
    matched = [task for task in training.tasks if task.name in named]
    if len(matched) < len(named) and not (matched and len(training.tasks) == 1):
        matched, named = list(training.tasks), dict.fromkeys((task.name for task in training.tasks), new.examples)
    tasks = tuple(Task(task.name, label_examples(fitted(task), named[task.name], progress)) for task in matched)
    return Dataset(training.name, tasks)
