"""What a system trains on and is scored on: the one protocol that every system and command shares."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from relsim_core.data.dataset import Example, Task
from relsim_core.data.metric import flipped, relation_of
from relsim_core.errors import RelSimError
from relsim_core.models.folds import Fold, copy_key, document_of, example_groups, group_folds, lexical_folds, linked
from relsim_core.wording import counted

SPLITS = ("random", "lexical", "document")


@dataclass(frozen=True)
class PreparedTask(Task):
    """A task whose `train` is exactly what a system is fitted on."""

    left_out: int = 0
    """How many training examples were copies of scored ones."""
    split: str = "random"
    """One of `SPLITS`, or a column's name."""
    with_dev: bool = False
    """Whether a dev part joined training."""

    @classmethod
    def of(cls, task: Task, **changes: Any) -> Self:
        return cls(**{field.name: getattr(task, field.name) for field in fields(Task)} | changes)

    @cached_property
    def groups(self) -> np.ndarray:
        """A number for each training example, shared by those that the split keeps together."""
        groups = example_groups(self.train)
        if self.split in ("random", "lexical"):
            return groups
        values = list(map(document_of, self.train)) if self.split == "document" else _column(self.train, self.split)
        return linked(groups.tolist(), [value or row for row, value in enumerate(values)])

    @cached_property
    def _folds(self) -> list[Fold]:
        return (lexical_folds if self.split == "lexical" else group_folds)(self.train, self.groups)

    @property
    def has_folds(self) -> bool:
        return all(len(fold.train) for fold in self._folds)

    @property
    def folds(self) -> list[Fold]:
        if not self.has_folds:
            shared = {"random": "sentence", "lexical": "nouns"}.get(self.split, self.split)
            raise RelSimError(
                f"{self.name} cannot be split into folds: too many of its examples have the same {shared}. "
                "Choose another split, or give a test part."
            )
        return self._folds

    @property
    def folds_method(self) -> str:
        method = f"{len(self.folds)}-fold cross-validation"
        if self.split == "random":
            return method
        return f"{method} on unseen nouns" if self.split == "lexical" else f"{method} by {self.split}"


def prepare(task: Task, split: str = "random", with_dev: bool = False) -> PreparedTask:
    """Add dev to training if asked, and leave out the training examples that also stand in the scored part."""
    with_dev = with_dev and bool(task.dev)
    if with_dev:
        task = replace(task, train=task.train + task.dev, dev=())
    scored = set(map(copy_key, task.test or task.dev))
    train = tuple(example for example in task.train if copy_key(example) not in scored) if scored else task.train
    if task.train and len({example.label for example in train}) < min(2, len(task.labels)):
        raise RelSimError(
            f"{counted(len(task.train) - len(train), 'training example')} of the {len(task.train):,} in {task.name} "
            "also stand in the part to be scored, which leaves too little to train on. Give other examples to test on."
        )
    left_out, train = len(task.train) - len(train), _one_direction(train, task.symmetric)
    split = split.lower() if split.lower() in SPLITS else split
    if split not in SPLITS:
        # A misspelt column is refused now, not after the first fit.
        _column(train, split)
    return PreparedTask.of(task, train=train, left_out=left_out, split=split, with_dev=with_dev)


def prepared(task: Task) -> PreparedTask:
    """The task itself if it is prepared, or else under the defaults."""
    return task if isinstance(task, PreparedTask) else prepare(task)


def scored_part(task: Task) -> tuple[str, Sequence[Example]]:
    """The part that the headline comes from, and its examples. `folds` is the training part, cross-validated."""
    if task.test:
        return "test", task.test
    return ("dev", task.dev) if task.dev else ("folds", task.train)


def _one_direction(train: tuple[Example, ...], symmetric: frozenset[str]) -> tuple[Example, ...]:
    """A symmetric relation is learned as one label, so that its two directions do not split the vote."""
    labels = {str(example.label) for example in train}
    merged = {label: min(label, flipped(label)) for label in labels if relation_of(label) in symmetric}
    merged = {label: kept for label, kept in merged.items() if kept != label and kept in labels}
    return tuple(replace(x, label=merged[x.label]) if x.label in merged else x for x in train) if merged else train


def _columns(examples: Sequence[Example]) -> dict[str, str]:
    return {name.casefold(): name for example in examples for name, _ in example.notes}


def _column(examples: Sequence[Example], name: str) -> list[str]:
    columns = _columns(examples)
    if name.casefold() not in columns:
        raise RelSimError(f"Unknown split {name!r}. Choose from: {', '.join([*SPLITS, *columns.values()])}.")
    return [dict(example.notes).get(columns[name.casefold()], "").strip().casefold() for example in examples]
