"""Read what release 0.2.0 stored, and tell which tasks its labels applied to.

It had no ids. An example went by a hash of its content, and each label belonged to a scope: a record of one
task's examples and source labels. A scope applied to every task that resembled that record. Only the migration
uses these rules, so that what users saw then is what they get.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.errors import RelSimError
from relsim_core.storage import read_versioned
from relsim_core.workspace.store import Workspace

_SAME_NAME_KAPPA, _OTHER_NAME_KAPPA = 0.5, 0.9


class OldEvent(NamedTuple):
    scope: str
    kind: str
    key: str
    value: Any
    annotator: str
    token: str
    time: str


def read_log(workspace: Workspace) -> list[OldEvent]:
    path = workspace.path("annotations.sqlite")
    if not path.exists():
        return []
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            if database.execute("PRAGMA user_version").fetchone() == (0,):
                return []
            rows = database.execute("SELECT scope, kind, key, value, annotator, token, time FROM events ORDER BY id")
            return [OldEvent(scope, kind, key, json.loads(value), *rest) for scope, kind, key, value, *rest in rows]
    except sqlite3.Error as error:
        raise RelSimError(f"The annotation log {path} could not be read: {error}. Restore or move it.") from error


def read_dataset(path: Path, name: str) -> Dataset:
    with read_versioned(path, 1, "Import the dataset again.") as stored:
        tasks = tuple(
            Task(task["name"], _examples(task["train"]), _examples(task["test"]), _examples(task["unlabelled"]))
            for task in stored["tasks"]
        )
        return Dataset(name, tasks, stored["credit"])


def _examples(rows: list[list]) -> tuple[Example, ...]:
    return tuple(
        Example(id, text, (a, b), (c, d), label, has_sentence, tuple(map(tuple, notes)))
        for id, text, a, b, c, d, label, has_sentence, notes in rows
    )


class OldTask:
    """A task as a scope would record it."""

    def __init__(self, task: Task) -> None:
        self.name = task.name
        self.uids: dict[str, list[str]] = {}
        labelled = []
        for example in task.examples:
            self.uids.setdefault(key := example.key, []).append(example.uid)
            if example.label:
                labelled.append((key, example.label))
        self.labels: dict[str, str | None] = dict.fromkeys(self.uids) | dict(sorted(labelled))
        used = sorted({label for _, label in labelled})
        self._spellings = {label.casefold(): label for label in used} | {label: label for label in used}

    def spelled(self, label: str) -> str:
        """The label in the task's own letter case, which another version of its file need not share."""
        return self._spellings.get(label) or self._spellings.get(label.casefold(), label)

    def resembles(self, scope: OldEvent, said: Sequence[OldEvent]) -> bool:
        given = {(event.key, self.spelled(event.value)) for event in said if event.kind in ("label", "settle")}
        ours = {key: label for key, label in self.labels.items() if label}
        theirs = {key: self.spelled(label) for key, label in scope.value.items() if label}
        if not ours:
            return _mostly_shared(self.labels, {key: None for key in scope.value if key not in theirs})
        if not theirs:
            used = {label for _, label in given}
            same_label_set = not used or 2 * len(used.intersection(ours.values())) > len(used)
            return same_label_set and _mostly_shared(self.labels, scope.value)
        if not _mostly_shared(ours, theirs):
            return False
        # A label that the log itself put there is no sign of another task.
        shared = ours.keys() & theirs.keys()
        pairs = [(theirs[key] if (key, ours[key]) in given else ours[key], theirs[key]) for key in shared]
        return _agree(pairs, _SAME_NAME_KAPPA if scope.key == self.name else _OTHER_NAME_KAPPA)


def _mostly_shared(first: Mapping[str, object], second: Mapping[str, object]) -> bool:
    return 2 * len(first.keys() & second.keys()) >= max(min(len(first), len(second)), 1)


def _agree(pairs: Sequence[tuple[str, str]], least_kappa: float) -> bool:
    """In whole numbers, as 0.2.0 did it, so that a case on the threshold falls on the same side."""
    ours, theirs, n = Counter(a for a, _ in pairs), Counter(b for _, b in pairs), len(pairs)
    by_chance = sum(ours[label] * theirs[label] for label in ours)
    agreed = sum(a == b for a, b in pairs)
    return by_chance == n * n or (n * agreed - by_chance) / (n * n - by_chance) >= least_kappa
