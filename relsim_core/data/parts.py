"""Rearrange a dataset's parts: split off a test part, or keep one part alone."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import replace

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.deriving import derive, documented
from relsim_core.errors import RelSimError


def only_part(dataset: Dataset, part: str) -> Dataset:
    """The labelled examples of train, dev or test, or all the unlabelled ones, with their documents."""
    parts = Task("", ()).parts
    if part not in parts:
        raise RelSimError(f"Unknown part {part!r}. Choose from: {', '.join(parts)}.")
    emptied: dict = {other: () for other in parts if other != part}
    tasks = tuple(replace(task, **emptied) for task in dataset.tasks)
    if not (used := {example.document for task in tasks for example in task.examples}):
        raise RelSimError(f"{dataset.name} has no {part} part.")
    documents = tuple(d for d in dataset.documents if d.id in used or (d.part == part and not d.single_pair))
    return replace(dataset, tasks=tasks, documents=documents, benchmark=None)


def stratified_split(dataset: Dataset, test_share: float, seed: int = 0) -> Dataset:
    """Give each task without a test part one, with about that share of each label.

    A document, and records of the same text, stay on one side, so nothing leaks, and every label keeps a training
    example. The result depends on the seed and the content, not on the order of rows.
    """
    if not 0 < test_share < 1:
        raise RelSimError(f"The test share must lie between 0 and 1, not {test_share}.")
    dataset = documented(dataset)
    texts = {document.id: document.text for document in dataset.documents}
    held_out = {id for task in dataset.tasks if not task.test for id in _held_out(task, texts, test_share, seed)}
    documents = tuple(d._replace(part="test") if d.id in held_out else d for d in dataset.documents)
    return derive(replace(dataset, documents=documents))


def _held_out(task: Task, texts: dict[str, str], test_share: float, seed: int) -> set[str]:
    by_text: dict[str, list[Example]] = defaultdict(list)
    for example in task.train:
        by_text[texts[example.document]].append(example)
    sizes = Counter(example.label for example in task.train)
    room = {label: min(round(size * test_share), size - 1) for label, size in sizes.items()}
    held_out: set[str] = set()
    for text in sorted(by_text, key=lambda text: hashlib.blake2b(f"{seed} {text}".encode()).digest()):
        labels = Counter(example.label for example in by_text[text])
        if all(count <= room[label] for label, count in labels.items()):
            held_out.update(example.document for example in by_text[text])
            for label, count in labels.items():
                room[label] -= count
    return held_out
