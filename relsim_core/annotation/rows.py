"""What the learner and the queues need of a task's examples at every key press, worked out once."""

from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from relsim_core.data.dataset import Task


class Rows(NamedTuple):
    """In the order of `task.examples`."""

    uids: tuple[str, ...]
    shuffled: tuple[str, ...]
    """Hashes of the contents: sorting by them gives a random order that is the same for everyone."""
    training: tuple[int, ...]
    """The rows of the training part, labelled or not."""


def rows_of(task: Task) -> Rows:
    return _with_task(task)[1]


@cached(LRUCache(8), key=id, lock=Lock())
def _with_task(task: Task) -> tuple[Task, Rows]:
    """Holding the task keeps its id, the cache's key, from being used again."""
    examples, start = task.examples, len(task.train) + len(task.test)
    waiting = (row for row, example in enumerate(task.unlabelled, start) if example.part == "train")
    training = (*range(len(task.train)), *waiting)
    return task, Rows(tuple(e.uid for e in examples), tuple(e.key for e in examples), training)
