"""Which entries of the log speak of a task.

File names change, and one sentence may stand in two tasks, so neither names nor sentences will do. A scope
is instead a record of a task's examples and source labels, made at the first write. It applies to every
task that has mostly the same examples with the same labels: that asks the same question.
"""

import hashlib
from collections.abc import Mapping, Sequence
from threading import Lock

from cachetools import LRUCache, cached

from relsim_core.annotation.agreement import kappa
from relsim_core.data.dataset import Task
from relsim_core.workspace import log
from relsim_core.workspace.log import Event

# Kappa between two versions' source labels. Two questions about the same sentences can be correlated, so
# a task under another name has to agree more closely.
_SAME_NAME_KAPPA, _OTHER_NAME_KAPPA = 0.5, 0.9


class _Content:
    """A task's keys and labels, worked out once."""

    def __init__(self, task: Task) -> None:
        self.name = task.name
        self.keys = tuple(example.key for example in task.examples)
        # Sorted, so that of duplicates with conflicting labels the same one counts in any row order.
        labelled = sorted((key, e.label) for key, e in zip(self.keys, task.examples, strict=True) if e.label)
        self.labels: dict[str, str | None] = dict.fromkeys(self.keys) | dict(labelled)
        self.is_labelled = bool(labelled)
        self.verdicts: dict[str, bool] = {}
        used = sorted({label for _, label in labelled})
        self._spellings = {label.casefold(): label for label in used} | {label: label for label in used}

    def spelled(self, label: str) -> str:
        """The label in the task's own letter case, which another version of its file need not share."""
        return self._spellings.get(label) or self._spellings.get(label.casefold(), label)

    def respelled(self, event: Event) -> Event:
        if event.kind in ("label", "settle") and (label := self.spelled(event.value)) != event.value:
            return event._replace(value=label)
        return event


@cached(LRUCache(32), key=lambda task: (task.name, task.fingerprint), lock=Lock())
def _content(task: Task) -> _Content:
    return _Content(task)


def keys_of(task: Task) -> tuple[str, ...]:
    """The keys of `task.examples`, cached."""
    return _content(task).keys


def entries(task: Task) -> list[Event]:
    """Everything said about this task, oldest first, undone events included."""
    everything = log.events()
    scopes = {scope.scope for scope in _scopes(task, everything)}
    if not scopes:
        return []
    content = _content(task)
    return [content.respelled(event) for event in everything if event.scope in scopes]


def scope_for(task: Task) -> str:
    """The scope to write to, which is recorded now if none covers the task."""
    content = _content(task)
    labels = content.labels
    for scope in sorted(_scopes(task, log.events()), key=lambda scope: scope.key != task.name):
        if scope.kind == "project":
            return scope.scope
        if labels.keys() <= scope.value.keys() and (any(scope.value.values()) or not content.is_labelled):
            return scope.scope
    digest = hashlib.blake2b(repr(sorted(labels.items())).encode(), digest_size=12).hexdigest()
    log.append(Event(digest, "scope", task.name, labels, token=digest))
    return digest


def project_scope(task: Task) -> str | None:
    """The scope of the project that this task comes from, if it was started from plain sentences."""
    return next((scope.scope for scope in _scopes(task, log.events()) if scope.kind == "project"), None)


def _scopes(task: Task, everything: Sequence[Event]) -> list[Event]:
    recorded = [event for event in everything if event.kind in ("scope", "project")]
    if not recorded:
        return []
    content = _content(task)
    for scope in recorded:
        # A scope with no source labels shows its label set only as labels are given.
        undecided = scope.kind == "scope" and content.is_labelled and not any(scope.value.values())
        if undecided or scope.token not in content.verdicts:
            said = [event for event in everything if event.scope == scope.scope]
            content.verdicts[scope.token] = (
                _from_project(task, scope, said) if scope.kind == "project" else _same_question(content, scope, said)
            )
    matching = [scope for scope in recorded if content.verdicts[scope.token]]
    # A project's name can be used again once its dataset is removed; the latest one counts.
    return [scope for scope in matching if scope.kind == "project"][-1:] or matching


def _from_project(task: Task, project: Event, said: Sequence[Event]) -> bool:
    if task.name != project.key:
        return False
    sentences = {text for event in said if event.kind == "sentences" for text in event.value}
    return all(example.text in sentences for example in task.examples)


def _same_question(content: _Content, scope: Event, said: Sequence[Event]) -> bool:
    given = {(event.key, content.spelled(event.value)) for event in said if event.kind in ("label", "settle")}
    ours = {key: label for key, label in content.labels.items() if label}
    theirs = {key: content.spelled(label) for key, label in scope.value.items() if label}
    if not ours:
        return _mostly_shared(content.labels, {key: None for key in scope.value if key not in theirs})
    if not theirs:
        used = {label for _, label in given}
        same_label_set = not used or 2 * len(used.intersection(ours.values())) > len(used)
        return same_label_set and _mostly_shared(content.labels, scope.value)
    if not _mostly_shared(ours, theirs):
        return False
    # A label that the log itself put there is no sign of another question.
    pairs = [
        (theirs[key] if (key, ours[key]) in given else ours[key], theirs[key]) for key in ours.keys() & theirs.keys()
    ]
    agreement = kappa(pairs)
    return agreement is None or agreement >= (_SAME_NAME_KAPPA if scope.key == content.name else _OTHER_NAME_KAPPA)


def _mostly_shared(first: Mapping[str, object], second: Mapping[str, object]) -> bool:
    return 2 * len(first.keys() & second.keys()) >= max(min(len(first), len(second)), 1)
