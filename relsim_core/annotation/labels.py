"""Give labels, and work out from the log which label each example has now."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from relsim_core.annotation.scopes import entries, keys_of, scope_for
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.workspace import log
from relsim_core.workspace.log import Event

DEFAULT_ANNOTATOR = "me"


class Visit(NamedTuple):
    time: int
    """A position in the log."""
    skipped: bool
    """Whether the annotator has only ever skipped the example."""


@dataclass
class Judgements:
    """What annotators have said of a task's examples, by example key."""

    votes: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each annotator's latest label. Settling leaves these alone, so agreement is measured before it."""
    seen: dict[str, dict[str, Visit]] = field(default_factory=lambda: defaultdict(dict))
    """By annotator, when they last labelled or skipped each example."""
    final: dict[str, str] = field(default_factory=dict)
    """The label with the most votes; on a tie, the settled label if there is one. Oldest first."""
    settled: dict[str, str] = field(default_factory=dict)
    disputed: dict[str, dict[str, str]] = field(default_factory=dict)
    """The votes that differ and were not settled since."""


class Changes(NamedTuple):
    """How many labels `corrected` changes in each part, and how many unlabelled examples gain one."""

    train: int = 0
    test: int = 0
    added: int = 0

    @property
    def total(self) -> int:
        return sum(self)


def settle(task: Task, example: Example, label: str, annotator: str = DEFAULT_ANNOTATOR) -> str:
    """Decide an example's label, whatever was said before. Returns a token for `undo`."""
    return log.append(Event(scope_for(task), "settle", example.key, label, annotator))[0]


def undo(task: Task, token: str, annotator: str = DEFAULT_ANNOTATOR) -> None:
    log.append(Event(scope_for(task), "undo", token, annotator=annotator))


def judgements(task: Task) -> Judgements:
    result = Judgements()
    standing: dict[str, dict[str, str]] = {}
    settled = result.settled
    for time, event in enumerate(log.in_force(entries(task))):
        if event.kind in ("label", "settle", "skip"):
            seen = result.seen[event.annotator]
            skipped = event.kind == "skip" and (event.key not in seen or seen[event.key].skipped)
            seen[event.key] = Visit(time, skipped)
        if event.kind == "label":
            result.votes.setdefault(event.key, {})[event.annotator] = event.value
            standing.setdefault(event.key, {})[event.annotator] = event.value
        elif event.kind == "settle":
            standing[event.key] = {event.annotator: event.value}
            settled[event.key] = event.value
    present = set(keys_of(task)) if standing else set()
    result.votes = {key: votes for key, votes in result.votes.items() if key in present}
    for key, votes in standing.items():
        if key not in present:
            continue
        if len(labels := set(votes.values())) == 1:
            result.final[key] = labels.pop()
            continue
        result.disputed[key] = votes
        (best, most), (_, next_most) = Counter(votes.values()).most_common(2)
        if most > next_most or key in settled:
            result.final[key] = best if most > next_most else settled[key]
    return result


def new_labels(task: Task) -> dict[int, str]:
    """By position in `task.examples`, the labels that differ from the source's."""
    final = judgements(task).final
    if not final:
        return {}
    rows = enumerate(zip(keys_of(task), task.examples, strict=True))
    return {i: final[key] for i, (key, example) in rows if final.get(key, example.label) != example.label}


def changes(task: Task) -> Changes:
    positions = new_labels(task)
    train = sum(i < len(task.train) for i in positions)
    added = sum(i >= len(task.train) + len(task.test) for i in positions)
    return Changes(train, len(positions) - train - added, added)


def corrected(task: Task) -> Task:
    """The task with fixes applied and newly labelled examples added to training; itself if there are none."""
    return relabelled(task, new_labels(task))


def relabelled(task: Task, new: Mapping[int, str]) -> Task:
    """The task with these labels, by position in `task.examples`."""
    if not new:
        return task
    examples = list(task.examples)
    for position, label in new.items():
        examples[position] = replace(examples[position], label=label)
    train_end, test_end = len(task.train), len(task.train) + len(task.test)
    rest = examples[test_end:]
    return replace(
        task,
        train=(*examples[:train_end], *(example for example in rest if example.label is not None)),
        test=tuple(examples[train_end:test_end]),
        unlabelled=tuple(example for example in rest if example.label is None),
    )


def corrected_dataset(dataset: Dataset) -> Dataset:
    """Every task corrected. A changed dataset is no longer the benchmark, so published scores don't apply."""
    tasks = tuple(corrected(task) for task in dataset.tasks)
    if all(new is old for new, old in zip(tasks, dataset.tasks, strict=True)):
        return dataset
    return replace(dataset, tasks=tasks, benchmark=None)
