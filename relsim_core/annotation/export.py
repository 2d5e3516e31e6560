"""A dataset with the user's labels, ready for any writer."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from relsim_core.annotation.fallback import with_best_system
from relsim_core.annotation.labels import corrected, judgements, new_labels, relabelled
from relsim_core.annotation.projects import project_of
from relsim_core.annotation.remarks import remarks
from relsim_core.annotation.scopes import entries, keys_of
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.parts import PARTS
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.evaluation.prediction import NOTES, label_examples
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted
from relsim_core.workspace import log

Notes = dict[str, dict[str, str]]
"""By example key, the extra columns."""


class Annotated(NamedTuple):
    dataset: Dataset
    notices: list[str]


def annotated(
    dataset: Dataset,
    annotators: bool = False,
    history: bool = False,
    predict: bool = False,
    model: str = DEFAULT_MODEL,
    progress: Progress = silent,
) -> Annotated:
    """The labels in force, with tags and notes. On request, who said what, every step of the log, and the
    model's labels for the examples that still have none."""
    tasks, notices = [], []
    for source in dataset.tasks:
        project = project_of(source)
        task = project.task if project else source
        labels = new_labels(task)
        notes: Notes = defaultdict(dict)
        _note_remarks(task, notes)
        if annotators:
            _note_annotators(task, notes)
        if history:
            _note_history(task, notes)
        found = _predict(task, labels, notes, model, progress) if predict else []
        if project and project.unmarked:
            found.append(f"Left out, with no arguments marked: {counted(len(project.unmarked), 'sentence')}.")
        if disputed := judgements(task).disputed:
            found.append(f"Open disagreements: {len(disputed)}. The majority wins; a tie changes nothing.")
        tasks.append(relabelled(_with_notes(task, notes), labels))
        notices += [f"{task.name}: {notice}" if len(dataset.tasks) > 1 else notice for notice in found]
    return Annotated(replace(dataset, tasks=tuple(tasks)), notices)


def _note_remarks(task: Task, notes: Notes) -> None:
    for key, remark in remarks(task).items():
        notes[key] |= {"tags": ", ".join(remark.tags), "note": remark.note}


def _note_annotators(task: Task, notes: Notes) -> None:
    said = judgements(task)
    settled_by = {event.key: event.annotator for event in log.in_force(entries(task)) if event.kind == "settle"}
    for key, example in zip(keys_of(task), task.examples, strict=True):
        votes, final = said.votes.get(key, {}), said.final.get(key)
        names = {name for name, label in votes.items() if label == final}
        if final is not None and said.settled.get(key) == final:
            names.add(settled_by[key])
        if votes or names:
            notes[key] |= {"annotator": ", ".join(sorted(names)), "original label": example.label or ""}
            notes[key] |= {f"label by {name}": label for name, label in sorted(votes.items())}


def _note_history(task: Task, notes: Notes) -> None:
    said = entries(task)
    standing = {event.token for event in log.in_force(said)}
    steps = defaultdict(list)
    for event in said:
        if event.kind in ("label", "settle", "skip"):
            step = {
                "time": event.time,
                "annotator": event.annotator,
                "action": event.kind,
                "label": event.value,
            }
            steps[event.key].append(step | {"undone": event.token not in standing})
    for key, history in steps.items():
        notes[key]["history"] = json.dumps(history, ensure_ascii=False)


def _predict(task: Task, labels: dict[int, str], notes: Notes, model: str, progress: Progress) -> list[str]:
    rest = {i: example for i, example in enumerate(task.examples) if example.label is None and i not in labels}
    if not rest:
        return []
    name, labelled, notices = with_best_system(
        corrected(task).train, lambda system: label_examples(system, list(rest.values()), progress), model, progress
    )
    for position, example in zip(rest, labelled, strict=True):
        labels[position] = str(example.label)
        notes[example.key] |= {"predicted by": name} | {note: text for note, text in example.notes if note in NOTES}
    return [*notices, f"Labelled by the {name} model: {counted(len(rest), 'example')}."]


def _with_notes(task: Task, notes: Notes) -> Task:
    """A column from an earlier export gives way to the new one."""
    parts = {part: list(getattr(task, part)) for part in PARTS}
    for examples in parts.values():
        for i, example in enumerate(examples):
            if new := {name: value for name, value in notes.get(example.key, {}).items() if value}:
                older = (note for note in example.notes if note[0] not in new)
                examples[i] = replace(example, notes=(*older, *new.items()))
    return Task(task.name, *map(tuple, parts.values()))
