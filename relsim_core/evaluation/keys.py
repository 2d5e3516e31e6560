"""The key that answers are scored against: a file of ids and labels, or any dataset."""

from pathlib import Path
from typing import NamedTuple

from relsim_core.data.answers import holds_answers, read_answers
from relsim_core.data.metric import relation_of
from relsim_core.errors import RelSimError
from relsim_core.evaluation.scorers import key_of
from relsim_core.workspace.loading import available_datasets, load_dataset


class Key(NamedTuple):
    labels: dict[str, str]
    """By id."""
    symmetric: frozenset[str] = frozenset()


def load_key(name_or_path: str) -> Key:
    path = Path(name_or_path)
    if name_or_path not in available_datasets() and path.is_file() and holds_answers(path.read_bytes()):
        return Key(read_answers(path))
    dataset = load_dataset(name_or_path)
    if not (labels := key_of(dataset)):
        raise RelSimError(f"{name_or_path} has no labelled examples, so it cannot be a key.")
    declared = {relation for task in dataset.tasks for relation in task.symmetric}
    return Key(labels, frozenset(declared & set(map(relation_of, labels.values()))))
