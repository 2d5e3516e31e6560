"""A dataset with the user's labels, and the columns that say more of them, ready for any writer."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from relsim_core.annotation.fallback import with_best_system
from relsim_core.annotation.tags import remarks
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.deriving import relabelled, without_cycle_collection
from relsim_core.data.documents import MODEL, Change
from relsim_core.data.importing import Imported, with_test
from relsim_core.data.pairs import VOTE_PREFIX
from relsim_core.data.writing import FORMATS
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.errors import RelSimError
from relsim_core.evaluation.prediction import DETAILS, Columns, answers
from relsim_core.progress import Progress, silent
from relsim_core.wording import counted, some
from relsim_core.workspace import library
from relsim_core.workspace.corrections import corrected, marked
from relsim_core.workspace.events import Log, in_force
from relsim_core.workspace.excerpts import finished_only
from relsim_core.workspace.judgements import Judgements, judgements
from relsim_core.workspace.loading import source_of
from relsim_core.workspace.snapshots import Snapshot
from relsim_core.workspace.store import Workspace

PREDICTED_BY = "predicted by"


class Annotated(NamedTuple):
    dataset: Dataset
    columns: Columns
    notices: list[str]

    def for_format(self, format: str) -> "Annotated":
        """A format of whole documents gets only the finished sentences: the others would read back as negatives."""
        holds_documents = format.lower() in FORMATS and FORMATS[format.lower()].holds_documents
        if not holds_documents or (finished := finished_only(self.dataset)) is self.dataset:
            return self
        notice = "Only finished sentences are written, since this format cannot say that one is unread."
        return Annotated(finished, self.columns, [*self.notices, notice])


def annotated(workspace: Workspace, loaded: Dataset, annotators: bool = False, history: bool = False) -> Annotated:
    """The labels in force, with tags and notes. On request, who said what, and every step of the log."""
    return _annotated(workspace, source_of(workspace, loaded), annotators, history)


def removed_rows(workspace: Workspace, loaded: Dataset, annotators: bool = False, history: bool = False) -> Annotated:
    """The same for the examples that updates have taken away."""
    entry = library.find(workspace, id=loaded.id)
    stored = library.snapshot_of(workspace, entry) if entry else Snapshot((), loaded.schema)
    latest = {document.id: document for document in reversed(stored.retired)}
    if not latest:
        raise RelSimError(f"No update has removed anything from {loaded.name}.")
    retired = Snapshot(tuple(reversed(latest.values())), stored.schema).dataset(loaded.name, loaded.id)
    result = _annotated(workspace, retired, annotators, history)
    present = {example.uid for example in marked(workspace, loaded).examples}

    def gone(examples: Sequence[Example]) -> tuple[Example, ...]:
        return tuple(example for example in examples if example.uid not in present)

    tasks = tuple(
        replace(t, train=gone(t.train), dev=gone(t.dev), test=gone(t.test), unlabelled=gone(t.unlabelled))
        for t in result.dataset.tasks
    )
    return Annotated(replace(result.dataset, tasks=tasks), result.columns, [])


@without_cycle_collection()
def _annotated(workspace: Workspace, source: Dataset, annotators: bool, history: bool) -> Annotated:
    original = marked(workspace, source)
    dataset = corrected(workspace, original, credit_confirmed=True)
    said = judgements(workspace, original)
    columns: Columns = defaultdict(dict)
    _clear_outdated(dataset, said, columns)
    for uid, remark in remarks(workspace, source).items():
        columns[uid] |= {"tags": ", ".join(remark.tags), "note": remark.note}
    if annotators:
        _add_annotators(original, said, columns)
    if history:
        _add_history(Log(workspace, source.id), columns)
    notices = []
    if not library.is_kept(workspace, source.id) and (kept := library.imported_names(workspace)):
        notices.append(
            f"Nothing has been annotated under this path. Labels stay with their dataset ({some(kept)}): export that "
            "by its name, after `relsim import FILE --name NAME --update` if this file is a new version of it."
        )
    used = {example.document for example in dataset.examples}
    if waiting := sum(document.raw and document.id not in used for document in dataset.documents):
        notices.append(f"No example comes from {counted(waiting, 'document')} in which no pair is marked.")
    if said.disputed:
        notices.append(
            f"Open disagreements: {len(said.disputed)}. A settlement holds; else the majority wins, "
            "and a tie changes nothing."
        )
    return Annotated(dataset, dict(columns), notices)


def _clear_outdated(dataset: Dataset, said: Judgements, columns: Columns) -> None:
    """A file that RelSim wrote says who gave each label, which no longer holds once it is given anew."""
    for example in dataset.examples:
        notes = dict(example.notes)
        if notes.get(PREDICTED_BY) and example.given_by != MODEL:
            columns[example.uid] |= {name: "" for name in (PREDICTED_BY, *DETAILS) if name in notes}
        if notes.get("annotator") and "original label" in notes and example.uid in said.final:
            columns[example.uid]["annotator"] = _givers(said, example.uid)


def _givers(said: Judgements, uid: str) -> str:
    names = {name for name, label in said.votes.get(uid, {}).items() if label == said.final.get(uid)}
    if uid in said.settled:
        names.add(said.settled_by[uid])
    return ", ".join(sorted(names))


def _add_annotators(original: Dataset, said: Judgements, columns: Columns) -> None:
    for example in original.examples:
        uid = example.uid
        if uid in said.votes or uid in said.settled:
            columns[uid] |= {"annotator": _givers(said, uid), "original label": example.label or ""}
            columns[uid] |= {VOTE_PREFIX + name: label for name, label in sorted(said.votes.get(uid, {}).items())}


def _add_history(log: Log, columns: Columns) -> None:
    events = log.events()
    standing = {event.token for event in in_force(events)}
    steps = defaultdict(list)
    for event in events:
        step = {"time": event.time, "annotator": event.annotator, "action": event.kind, "label": event.value}
        if event.kind in ("label", "settle", "skip"):
            steps[event.key].append(step | {"undone": event.token not in standing})
        elif event.kind == "source":
            edit = {"action": "update", "label": event.value["label"], "was": event.value["was"], "undone": False}
            steps[event.key].append(step | edit)
    for uid, history in steps.items():
        columns[uid]["history"] = json.dumps(history, ensure_ascii=False)


def with_test_part(base: Annotated, test: Annotated) -> Annotated:
    joined = with_test(Imported(base.dataset, [], []), Imported(test.dataset, [], []))
    columns = base.columns | {f"test:{uid}": cells for uid, cells in test.columns.items()}
    return Annotated(joined.dataset, columns, [*base.notices, *test.notices, *joined.remarks])


def with_predictions(done: Annotated, model: str = DEFAULT_MODEL, progress: Progress = silent) -> Annotated:
    """A model's labels for the examples that still have none."""
    columns, notices, labels = dict(done.columns), list(done.notices), {}

    def predict(task: Task) -> list[str]:
        name, found, warnings = with_best_system(
            task.train, lambda system: answers(system, task.unlabelled, progress), model, progress
        )
        for example, answer in zip(task.unlabelled, found, strict=True):
            labels[example.uid] = Change(answer.label, MODEL)
            columns[example.uid] = columns.get(example.uid, {}) | {PREDICTED_BY: name} | answer.details
        return [*warnings, f"Labelled by the {name} model: {counted(len(found), 'example')}."]

    for task in done.dataset.tasks:
        prefix = f"{task.name}: " if len(done.dataset.tasks) > 1 else ""
        notices += [prefix + notice for notice in (predict(task) if task.unlabelled else ())]
    return Annotated(relabelled(done.dataset, labels), columns, notices)
