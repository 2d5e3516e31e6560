"""Rearrange a dataset's parts: split off a test part, or keep one part alone."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import replace

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.errors import RelSimError

PARTS = ("train", "test", "unlabelled")


def only_part(dataset: Dataset, part: str) -> Dataset:
    if part not in PARTS:
        raise RelSimError(f"Unknown part {part!r}. Choose from: {', '.join(PARTS)}.")
    emptied: dict = {other: () for other in PARTS if other != part}
    kept = replace(dataset, tasks=tuple(replace(task, **emptied) for task in dataset.tasks), benchmark=None)
    if not kept.examples:
        raise RelSimError(f"{dataset.name} has no {part} part.")
    return kept


def stratified_split(dataset: Dataset, test_share: float, seed: int = 0) -> Dataset:
    """Give each task without a test part one, with that share of each label.

    Examples of the same text stay on one side, so nothing leaks, and every label keeps a training example.
    The result depends on the seed and the content, not on the order of rows.
    """
    if not 0 < test_share < 1:
        raise RelSimError(f"The test share must lie between 0 and 1, not {test_share}.")
    tasks = tuple(task if task.test else _split(task, test_share, seed) for task in dataset.tasks)
    return replace(dataset, tasks=tasks)


def _split(task: Task, test_share: float, seed: int) -> Task:
    by_text: dict[str, list[Example]] = defaultdict(list)
    for example in task.train:
        by_text[example.text].append(example)
    sizes = Counter(example.label for example in task.train)
    room = {label: min(round(size * test_share), size - 1) for label, size in sizes.items()}
    held_out = set()
    for text in sorted(by_text, key=lambda text: hashlib.blake2b(f"{seed} {text}".encode()).digest()):
        labels = [example.label for example in by_text[text]]
        if all(labels.count(label) <= room[label] for label in set(labels)):
            held_out.add(text)
            for label in labels:
                room[label] -= 1
    return replace(
        task,
        train=tuple(example for example in task.train if example.text not in held_out),
        test=tuple(example for example in task.train if example.text in held_out),
    )
