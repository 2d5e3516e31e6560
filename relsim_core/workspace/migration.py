"""Carry a workspace of release 0.2.0 over to `workspace.sqlite`. Its own files are only read."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from urllib.parse import unquote

from cachetools import cached
from filelock import FileLock

from relsim_core.data.annotators import majority
from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import documented
from relsim_core.data.documents import Document, RelationType, Schema
from relsim_core.data.records import pair_document
from relsim_core.data.releases import RELEASES, identified
from relsim_core.errors import RelSimError
from relsim_core.paths import scratch_folder
from relsim_core.workspace import library
from relsim_core.workspace.database import database_path
from relsim_core.workspace.events import PART, Event, Log, in_force, now
from relsim_core.workspace.library import SAMPLE_NAMES, Entry
from relsim_core.workspace.snapshots import Snapshot
from relsim_core.workspace.sources import read_sample
from relsim_core.workspace.store import Workspace
from relsim_core.workspace.version_1 import OldEvent, OldTask, read_dataset, read_log

_ABOUT_AN_EXAMPLE = ("label", "settle", "skip", "tags", "note")
_OLD_SAMPLES = ("sample", "sample-multiway")
_log = logging.getLogger("relsim")


class _OldLog:
    def __init__(self, workspace: Workspace) -> None:
        self.events = read_log(workspace)
        self.said: dict[str, list[OldEvent]] = defaultdict(list)
        for event in self.events:
            self.said[event.scope].append(event)
        self.scopes = [event for event in self.events if event.kind == "scope"]
        self.projects = [event for event in self.events if event.kind == "project"]
        self.claimed: set[str] = set()
        """The scopes whose own dataset has been found."""

    def sentences(self, project: OldEvent) -> list[str]:
        said = self.said[project.scope]
        return list(dict.fromkeys(text for event in said if event.kind == "sentences" for text in event.value))

    def project_behind(self, dataset: Dataset) -> OldEvent | None:
        texts = {example.text for example in dataset.examples}
        named = (project for project in reversed(self.projects) if [project.key] == [t.name for t in dataset.tasks])
        return next((project for project in named if texts <= set(self.sentences(project))), None)

    def events_for(self, dataset: Dataset, project: OldEvent | None = None, is_new: bool = False) -> list[Event]:
        """What was said of a dataset. One that `is_new` to the workspace takes the labels of a scope that is
        claimed only if it is that very file."""
        tasks_in: dict[str, list[OldTask]] = defaultdict(list)
        for task in map(OldTask, dataset.tasks if self.scopes or project else ()):
            if project:
                tasks_in[project.scope].append(task)
                continue
            for scope in self.scopes:
                is_open = not is_new or scope.scope not in self.claimed or scope.value == task.labels
                if is_open and task.resembles(scope, self.said[scope.scope]):
                    tasks_in[scope.scope].append(task)
        for scope in self.scopes:
            if any(is_new or task.name == scope.key for task in tasks_in.get(scope.scope, ())):
                self.claimed.add(scope.scope)
        return _with_old_outcomes(list(self._converted(tasks_in, len(dataset.tasks) > 1)))

    def _converted(self, tasks_in: Mapping[str, Sequence[OldTask]], several_tasks: bool) -> Iterator[Event]:
        for old in self.events:
            targets: list[tuple[str, object]] = []
            for task in tasks_in.get(old.scope, ()):
                if old.kind in _ABOUT_AN_EXAMPLE:
                    value = task.spelled(old.value) if old.kind in ("label", "settle") else old.value
                    targets += [(uid, value) for uid in task.uids.get(old.key, ())]
                elif old.kind == "relations":
                    targets.append((task.name if several_tasks else "", old.value))
                elif old.kind == "undo":
                    targets = [(old.key, None)]
            for copy, (key, value) in enumerate(targets):  # rows of the same content shared their events
                token = f"{old.token}{PART}{copy}" if copy else old.token
                yield Event(old.kind, key, value, old.annotator, token, old.time)

    def project_content(self, project: OldEvent) -> tuple[Snapshot, list[Event]]:
        """Its sentences become documents, with the pairs that were marked in them."""
        said = in_force([Event(*old[1:]) for old in self.said[project.scope]])
        pairs: dict[str, dict[str, list[list[int]]]] = defaultdict(dict)
        for event in said:
            if event.kind == "mark":
                text, *spans = event.value
                pairs[text][event.key] = spans
        sentences = enumerate(self.sentences(project), 1)
        documents = tuple(d for number, text in sentences for d in _sentence(number, text, pairs[text].values()))
        defined: list = next((event.value for event in reversed(said) if event.kind == "relations"), [])
        relations = tuple(
            RelationType(name + direction, definition)
            for name, definition, directed in defined
            for direction in (("(e1,e2)", "(e2,e1)") if directed else ("",))
        )
        snapshot = Snapshot(documents, Schema(relations=relations, unlinked="skip", tasks=("",)))
        return snapshot, self.events_for(snapshot.dataset(project.key, ""), project)


def _sentence(number: int, text: str, pairs: Collection[Sequence[Sequence[int]]]) -> Iterator[Document]:
    """A document for each marked pair, or else one that is still to be marked."""
    if not pairs:
        yield Document(str(number), text, sentences=((0, len(text)),), name=str(number), raw=True)
    for count, ((a, b), (c, d)) in enumerate(pairs, 1):
        name = f"{number}.{count}" if count > 1 else str(number)
        yield pair_document(name, name, text, (a, b), (c, d), None, part="train")


def _with_old_outcomes(events: list[Event]) -> list[Event]:
    """Later votes could overturn a settlement then, and cannot now. Where they did, their label is settled."""
    votes: dict[str, dict[str, str]] = {}
    settled: dict[str, str] = {}
    last: dict[str, Event] = {}
    for event in in_force(events):
        if event.kind == "settle":
            votes[event.key], settled[event.key] = {event.annotator: event.value}, event.value
        elif event.kind == "label" and event.key in settled:
            votes[event.key][event.annotator], last[event.key] = event.value, event
    for uid, event in last.items():
        if (label := majority(votes[uid].values())) not in (None, settled[uid]):
            events.append(event._replace(kind="settle", value=label, token=f"{event.token}{PART}settled"))
    return events


def migrate(workspace: Workspace) -> None:
    """The new file is filled apart and moved into place whole, so a kill midway leaves nothing to trip over."""
    scratch = Workspace(workspace.path(".migrating"))
    try:
        with FileLock(workspace.path(".migrating.lock")):
            if database_path(workspace).exists():
                return
            shutil.rmtree(scratch.root, ignore_errors=True)
            _fill(scratch, workspace)
            database_path(scratch).replace(database_path(workspace))
            shutil.rmtree(scratch.root)
    except OSError as error:
        raise RelSimError(f"{workspace.root} is from RelSim 0.2.0, and could not be upgraded: {error}.") from error


@cached(cache={}, lock=Lock())
def migrated_copy(workspace: Workspace) -> Workspace:
    """For reading a workspace that cannot be written to."""
    copy = Workspace(scratch_folder())
    _fill(copy, workspace)
    return copy


def _fill(new: Workspace, old: Workspace) -> None:
    log = _OldLog(old)
    live_projects = set()
    for path, dataset in _old_datasets(old):
        is_benchmark = path.parent.name == "benchmarks"
        name = dataset.name if is_benchmark else _usable_name(new, dataset.name)
        project = log.project_behind(dataset)
        if project and not dataset.tasks[0].test:
            library.add(new, Entry("", name, is_project=True), *log.project_content(project))
            live_projects.add(project.scope)
        else:
            entry = Entry(name if is_benchmark else "", name)
            library.add(new, entry, Snapshot.of(dataset), log.events_for(dataset, project))
    for project in log.projects:
        if project.scope not in live_projects:
            library.add(new, Entry("", project.key, is_project=True, removed=now()), *log.project_content(project))
    for name in _OLD_SAMPLES if log.scopes else ():
        Log(new, name).append(*log.events_for(read_sample(name)))
    strikes = (Event(*event[1:]) for event in log.said[""])
    Log(new).append(*strikes, Event("migrated", value=sorted(log.claimed)))


def _usable_name(workspace: Workspace, name: str) -> str:
    taken = {other.casefold() for other in (*SAMPLE_NAMES, *RELEASES, *library.imported_names(workspace))}
    return library.free_name(workspace, name) if name.casefold() in taken else name


def _old_datasets(workspace: Workspace) -> Iterator[tuple[Path, Dataset]]:
    fetched = (path for name in RELEASES if (path := workspace.path("benchmarks", f"{name}.json")).exists())
    for path in (*fetched, *sorted(workspace.path("datasets").glob("*.json"))):
        try:
            yield path, identified(documented(read_dataset(path, unquote(path.stem))))
        except RelSimError as error:
            _log.warning("Not upgraded: %s", error)


@contextmanager
def labels_from_version_1(workspace: Workspace, dataset: Dataset) -> Iterator[list[Event]]:
    """The events that 0.2.0 held for data that it never kept. Store them inside the block."""
    if not workspace.path("annotations.sqlite").exists():
        yield []
        return
    log = _OldLog(workspace)
    earlier = {scope for event in Log(workspace).events() if event.kind == "migrated" for scope in event.value}
    log.claimed = set(earlier)
    yield log.events_for(dataset, is_new=True)
    if log.claimed != earlier:
        Log(workspace).append(Event("migrated", value=sorted(log.claimed - earlier)))
