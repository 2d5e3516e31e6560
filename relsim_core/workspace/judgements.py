"""Work out from a dataset's log which label each example has now, and who gave it."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from relsim_core.data.annotators import majority
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.deriving import without_cycle_collection
from relsim_core.data.documents import ANNOTATOR, SETTLEMENT, Relation
from relsim_core.workspace.events import Event, Log, in_force
from relsim_core.workspace.store import Workspace

DEFAULT_ANNOTATOR = "me"
Votes = dict[str, str]
"""Each annotator's label."""


class Visit(NamedTuple):
    time: int
    """A position in the log."""
    skipped: bool
    """Whether the annotator has only ever skipped the example."""


@dataclass
class Judgements:
    """What annotators have said, by `Example.uid`."""

    votes: dict[str, Votes] = field(default_factory=dict)
    """Each annotator's latest label. Settling leaves these alone, so agreement is measured before it."""
    seen: dict[str, dict[str, Visit]] = field(default_factory=lambda: defaultdict(dict))
    """By annotator, when they last labelled or skipped each example."""
    final: dict[str, str] = field(default_factory=dict)
    """The settled label or else, unless there is a tie, the one with the most votes. Oldest first."""
    settled: dict[str, str] = field(default_factory=dict)
    settled_by: dict[str, str] = field(default_factory=dict)
    disputed: dict[str, Votes] = field(default_factory=dict)
    """The votes that differ from each other, or from an earlier settlement."""
    renamed: dict[str, str] = field(default_factory=dict)
    """What the source's labels are called now."""

    @property
    def given_by(self) -> dict[str, str]:
        return {uid: SETTLEMENT if uid in self.settled else ANNOTATOR for uid in self.final}


class _Scope(NamedTuple):
    owners: tuple[object, ...]
    """Held so that their ids, the cache's key, are not used again."""
    uids: frozenset[str]
    voted_on: dict[str, Relation]


def judgements(workspace: Workspace, dataset: Dataset, task: Task | None = None) -> Judgements:
    """Of the examples that the dataset, or this task of it, has now. Votes that came in its files count too."""
    scope = _scope(dataset, task)
    return tally(Log(workspace, dataset.id).events(), scope.uids, scope.voted_on)


@cached(LRUCache(4), key=lambda dataset, task: (id(dataset), id(task)), lock=Lock())
def _scope(dataset: Dataset, task: Task | None) -> _Scope:
    uids = frozenset(example.uid for example in (task or dataset).examples)
    voted_on = {f"{d.id}/{r.id}": r for d in dataset.documents for r in d.relations if r.votes}
    return _Scope((dataset, task), uids, {uid: relation for uid, relation in voted_on.items() if uid in uids})


@without_cycle_collection()
def tally(events: Sequence[Event], uids: Container[str], voted_on: Mapping[str, Relation] | None = None) -> Judgements:
    """A settlement, or a newer edit of the source, closes the vote: only later votes can dispute it."""
    said = Judgements()
    open_votes = _file_votes(said, voted_on or {})
    answered: dict[str, None] = {}
    for time, (kind, uid, value, annotator, _, _) in enumerate(in_force(events)):
        if kind == "rename":
            _rename(said, open_votes.values(), value["labels"], value["in_source"])
        elif kind == "update" and value["has_renames"]:
            said.renamed.clear()
        elif uid not in uids:
            continue
        elif kind == "skip":
            visit = said.seen[annotator].get(uid)
            said.seen[annotator][uid] = Visit(time, visit is None or visit.skipped)
        elif kind in ("label", "settle"):
            said.seen[annotator][uid] = Visit(time, False)
            answered[uid] = None
            if kind == "label":
                said.votes.setdefault(uid, {})[annotator] = value
                open_votes.setdefault(uid, {})[annotator] = value
            else:
                said.settled[uid], said.settled_by[uid] = value, annotator
                open_votes.pop(uid, None)
        elif kind == "source" and value["overrides"]:
            for closed in (open_votes, answered, said.settled, said.settled_by):
                closed.pop(uid, None)
    for uid in answered:
        if label := said.settled.get(uid) or majority(open_votes[uid].values()):
            said.final[uid] = label
    for uid, votes in open_votes.items():
        if uid in said.settled:
            votes = {f"settled by {said.settled_by[uid]}": said.settled[uid]} | votes
        if len(votes) > 1 and len(set(votes.values())) > 1:
            said.disputed[uid] = votes
    return said


def _file_votes(said: Judgements, voted_on: Mapping[str, Relation]) -> dict[str, Votes]:
    """Note the votes that came in the files. Returns those that the file's own label has not overruled."""
    open_votes = {}
    for uid, relation in voted_on.items():
        votes = said.votes[uid] = dict(relation.votes)
        for annotator in votes:
            said.seen[annotator][uid] = Visit(-1, False)
        if relation.given_by != SETTLEMENT and relation.label in (None, majority(votes.values())):
            open_votes[uid] = dict(votes)
    return open_votes


def _rename(said: Judgements, open_votes: Iterable[Votes], names: Mapping[str, str], in_source: bool) -> None:
    for labels in (*said.votes.values(), *open_votes, said.settled, said.renamed):
        labels.update({key: names[label] for key, label in labels.items() if label in names})
    if not in_source:
        said.renamed = {**names, **said.renamed}
