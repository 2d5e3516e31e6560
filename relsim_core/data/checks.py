"""What a researcher should know about a dataset before trusting a score on it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.wording import counted, some

_TYPING = re.compile(r"(?<=\w)([ _-](?=\w)|\.$)")

Case = tuple[str, Example]
"""An example and the part it is in."""


class Finding(NamedTuple):
    task: str
    kind: str
    message: str
    cases: tuple[Case, ...] = ()


class LabelCount(NamedTuple):
    task: str
    label: str
    train: int
    test: int


def label_counts(dataset: Dataset) -> list[LabelCount]:
    return [row for task in dataset.tasks for row in commonest_first(task)]


def commonest_first(task: Task) -> list[LabelCount]:
    train, test = (Counter(str(e.label) for e in part) for part in (task.train, task.test))
    labels = sorted(train | test, key=lambda label: (-train[label], -test[label], label))
    return [LabelCount(task.name, label, train[label], test[label]) for label in labels]


def findings(dataset: Dataset) -> list[Finding]:
    return [finding for task in dataset.tasks for finding in (*label_findings(task), *_repeats(task))]


def label_findings(task: Task) -> Iterator[Finding]:
    if not task.train:
        yield Finding(task.name, "no labels", "There is nothing to learn from until some examples are labelled.")
        return
    if len(task.labels) == 1:
        message = f"Every training example is labelled {task.labels[0]}. A classifier needs at least two labels."
        yield Finding(task.name, "single class", message)
    known = set(task.labels)
    if unseen := tuple(("test", e) for e in task.test if e.label not in known):
        names = some(sorted({str(e.label) for _, e in unseen}))
        message = f"No training example is labelled {names}, so {counted(len(unseen), 'test example')} must fail."
        yield Finding(task.name, "test-only labels", message, unseen)
    spellings = defaultdict(list)
    for label in sorted(known | {str(e.label) for _, e in unseen}):
        spellings[_TYPING.sub("", unicodedata.normalize("NFKC", label).casefold())].append(label)
    if alike := [" / ".join(group) for group in spellings.values() if len(group) > 1]:
        yield Finding(
            task.name, "similar labels", f"These are spelled differently, so count as different labels: {some(alike)}."
        )


def _repeats(task: Task) -> Iterator[Finding]:
    by_text: dict[str, list[Case]] = defaultdict(list)
    for part, examples in (("train", task.train), ("dev", task.dev), ("test", task.test)):
        for example in examples:
            by_text[example.text.lower()].append((part, example))
    duplicates, conflicts, overlaps = [], [], []
    for cases in by_text.values():
        if len(cases) == 1:
            continue
        if cases[0][0] == "train" != cases[-1][0]:
            overlaps.append(cases)
        by_arguments = defaultdict(list)
        for case in cases:
            by_arguments[case[1].modifier_span, case[1].head_span].append(case)
        for same in by_arguments.values():
            if len({example.label for _, example in same}) > 1:
                conflicts.append(same)
            elif len(same) > len({part for part, _ in same}):
                duplicates.append(same)
    if conflicts:
        message = f"Given more than once with different labels: {counted(len(conflicts), 'example')}."
        yield Finding(task.name, "conflicting labels", message, tuple(chain(*conflicts)))
    if duplicates:
        message = f"Given more than once with the same label: {counted(len(duplicates), 'example')}."
        yield Finding(task.name, "duplicates", f"{message} Scores hold out copies together.", tuple(chain(*duplicates)))
    if overlaps:
        message = f"In both the training part and the dev or test part: {counted(len(overlaps), 'text')}."
        remedy = "Scores leave out of training those with the same arguments too."
        yield Finding(task.name, "train-test overlap", f"{message} {remedy}", tuple(chain(*overlaps)))
