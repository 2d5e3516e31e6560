"""The key that answers are scored against: a file of ids and labels, or any dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from relsim_core.data.answers import holds_answers, read_answers
from relsim_core.data.dataset import Example
from relsim_core.data.metric import relation_of
from relsim_core.errors import RelSimError
from relsim_core.evaluation.protocol import scored_part
from relsim_core.evaluation.scorers import Scored, key_of, mirror_rows, score_answers
from relsim_core.workspace.loading import available_datasets, load_dataset
from relsim_core.workspace.store import Workspace


@dataclass(frozen=True)
class Key:
    labels: dict[str, str]
    """By id."""
    examples: Sequence[Example] = ()
    """In the same order, if the key is a dataset."""
    symmetric: frozenset[str] = frozenset()
    negative: str | None = None
    """The label of a dataset's unlinked pairs."""

    def score(self, answers: Mapping[str, str], metric: str | None, negative: str | None) -> Scored:
        negative = self.negative if negative is None else negative
        scored = score_answers(answers, self.labels, metric, negative, self.symmetric)
        return replace(scored, mirrors=mirror_rows(self.examples)) if scored.symmetric else scored


def load_key(name_or_path: str, workspace: Workspace, symmetric: Sequence[str] = ()) -> Key:
    path = Path(name_or_path)
    if name_or_path not in available_datasets(workspace) and path.is_file() and holds_answers(path.read_bytes()):
        return Key(read_answers(path), symmetric=frozenset(symmetric))
    dataset = load_dataset(name_or_path, symmetric=symmetric, workspace=workspace)
    labels, examples = key_of(dataset), [example for task in dataset.tasks for example in scored_part(task)[1]]
    if not labels:
        raise RelSimError(f"{name_or_path} has no labelled examples, so it cannot be a key.")
    if len(labels) < len(examples):
        raise RelSimError(f"{name_or_path} cannot be a key, since some of its examples have the same id.")
    declared = {relation for task in dataset.tasks for relation in task.symmetric}
    negative = next((task.negative for task in dataset.tasks if task.negative in labels.values()), None)
    return Key(labels, examples, frozenset(declared & set(map(relation_of, labels.values()))), negative)
