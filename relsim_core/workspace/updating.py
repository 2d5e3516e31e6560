"""Bring a new edition of a file into its dataset: work out what changes, show it, then apply it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.deriving import documented, without_cycle_collection
from relsim_core.data.documents import ANNOTATOR, MODEL, SETTLEMENT
from relsim_core.data.markup import tagged
from relsim_core.data.metric import relation_of
from relsim_core.errors import RelSimError
from relsim_core.wording import counted, some
from relsim_core.workspace import library
from relsim_core.workspace.corrections import marked_by
from relsim_core.workspace.editions import is_pairs_for_documents, names_parts, next_edition
from relsim_core.workspace.events import Event, Log
from relsim_core.workspace.judgements import Judgements, tally
from relsim_core.workspace.library import Entry
from relsim_core.workspace.marks import edit_event, marks_by_document
from relsim_core.workspace.snapshots import Snapshot
from relsim_core.workspace.store import Workspace
from relsim_core.workspace.text_edits import edits_between

_PEOPLE = (ANNOTATOR, SETTLEMENT)


class Disagreement(NamedTuple):
    example: Example
    """With the file's label."""
    annotated: str
    file_wins: bool


@dataclass
class Update:
    entry: Entry
    snapshot: Snapshot
    added: list[Example] = field(default_factory=list)
    removed: list[Example] = field(default_factory=list)
    changed: list[tuple[Example, Example]] = field(default_factory=list)
    """Before and after, where the text, the arguments, the part or the file's label differ."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Labels that the file has renamed throughout. The annotations follow."""
    disagreements: list[Disagreement] = field(default_factory=list)
    removed_with_labels: int = 0
    labels_only: bool = False
    events: list[Event] = field(default_factory=list)

    def summary(self) -> list[str]:
        lines = [f"{len(self.added):,} added, {len(self.changed):,} changed, {len(self.removed):,} removed."]
        if self.labels_only:
            lines.append("The file holds pairs, not documents, so the documents stay and take its labels.")
        if self.renamed:
            names = some(f"{old!r} to {new!r}" for old, new in self.renamed.items())
            lines.append(f"Renamed in the file, and so in your annotations: {names}.")
        if self.disagreements:
            newer = sum(disagreement.file_wins for disagreement in self.disagreements)
            lines.append(
                f"The file and your annotations disagree on {counted(len(self.disagreements), 'label')}. The newer "
                f"edit wins: the file's on {newer:,}, yours on {len(self.disagreements) - newer:,}."
            )
        if self.removed_with_labels:
            lines.append(
                f"You had labelled {self.removed_with_labels:,} of those removed. A row that comes back has its "
                "label again, and `relsim export --removed` writes them."
            )
        return lines

    def details(self) -> dict[str, list[dict[str, str]]]:
        """A table of the examples concerned, for each kind of change."""
        return {
            "disagreements": [
                _row(example) | {"yours": annotated, "kept": "the file's" if file_wins else "yours"}
                for example, annotated, file_wins in self.disagreements
            ],
            "changed": [
                _row(new) | {f"{name} before": cell for name, cell in _row(old).items() if cell != _row(new)[name]}
                for old, new in self.changed
            ],
            "removed": list(map(_row, self.removed)),
            "added": list(map(_row, self.added)),
        }


def _row(example: Example) -> dict[str, str]:
    return {"id": example.id, "sentence": tagged(example), "label": example.label or "", "part": example.part}


@without_cycle_collection()
def plan_update(workspace: Workspace, entry: Entry, incoming: Dataset, unlinked: str | None = None) -> Update:
    """Changes nothing until it is given to `apply_update`. Without `unlinked`, the dataset's choice stays."""
    stored, incoming = library.snapshot_of(workspace, entry), documented(incoming)
    events = Log(workspace, entry.id).events()
    present = marked_by(stored.dataset(entry.name, entry.id), events)
    # The files that a dataset follows by their path are all there is to it. Any other may have been split on import.
    keep_parts = not entry.path and not names_parts(incoming)
    update = Update(entry, next_edition(stored, present, incoming, unlinked is None, keep_parts))
    update.labels_only = is_pairs_for_documents(present, incoming)
    update.events += _text_edits(events, stored, update.snapshot)
    following = marked_by(update.snapshot.dataset(entry.name, entry.id), [*events, *update.events])
    before, after = ({example.uid: example for example in dataset.examples} for dataset in (present, following))
    update.added = [example for uid, example in after.items() if uid not in before]
    update.removed = [example for uid, example in before.items() if uid not in after]
    kept = [(before[uid], example) for uid, example in after.items() if uid in before]
    update.changed = [(old, new) for old, new in kept if _shown(old) != _shown(new)]
    said = tally(events, before.keys() | after.keys())
    update.removed_with_labels = sum(example.uid in said.final for example in update.removed)
    retired = {f"{d.id}/{r.id}": r.label for d in reversed(stored.retired) for r in d.relations}
    returned = [(replace(new, label=retired[new.uid]), new) for new in update.added if new.uid in retired]
    _compare_labels(update, [*kept, *returned], said, _exported_labels(events, after))
    return update


def apply_update(workspace: Workspace, update: Update) -> None:
    library.replace_content(workspace, update.entry, update.snapshot, update.events)


def record_export(workspace: Workspace, dataset: Dataset) -> None:
    """If the file comes back in an update, this tells its owner's edits from labels that are merely out of date."""
    log = Log(workspace, dataset.id)
    if (events := log.events()) and events[-1].kind != "export":
        with suppress(RelSimError):  # a read-only workspace can still be exported from
            log.append(Event("export"))


def _shown(example: Example) -> tuple[object, ...]:
    return example.text, example.modifier_span, example.head_span, example.part, example.label


def _text_edits(events: Sequence[Event], old: Snapshot, new: Snapshot) -> list[Event]:
    has_marks = marks_by_document(events)
    texts = {d.id: d.text for d in (*reversed(old.retired), *old.documents) if d.id in has_marks}
    edited = (document for document in new.documents if texts.get(document.id, document.text) != document.text)
    return [edit_event(document.id, edits_between(texts[document.id], document.text)) for document in edited]


def _exported_labels(events: Sequence[Event], uids: Mapping[str, Example]) -> dict[str, str]:
    """The annotators' labels as they stood at the last export."""
    last = max((position for position, event in enumerate(events) if event.kind == "export"), default=0)
    return tally(events[:last], uids).final


def _compare_labels(
    update: Update, kept: Sequence[tuple[Example, Example]], said: Judgements, exported: Mapping[str, str]
) -> None:
    """Where the file's label was edited since RelSim last saw it, it overrides the annotations made until now."""
    has_renames = _has_renames(kept, said.renamed)
    taken_in = said.renamed if has_renames else {}
    labels = [(_called(old.label, taken_in), new.label) for old, new in kept]
    update.renamed = _renamed_in_file(labels, {*said.final.values(), *said.renamed.values()})
    update.events.append(Event("update", value={"has_renames": has_renames}))
    if update.renamed:
        update.events.append(Event("rename", value={"labels": update.renamed, "in_source": True}))
    for (old, new), (was, now) in zip(kept, labels, strict=True):
        was, as_exported = _called(was, update.renamed), _called(exported.get(new.uid), update.renamed)
        # A row that was exported with a correction, and has its old label again, was changed back by hand.
        changed_back = as_exported is not None and old.given_by != new.given_by and new.given_by in _PEOPLE
        is_edit = (now != was or changed_back) and now not in (None, as_exported) and new.given_by != MODEL
        annotated = _called(said.final.get(new.uid), update.renamed)
        shown = now if has_renames else _called(now, said.renamed)
        disagrees = annotated is not None and shown not in (None, annotated)
        if annotated is not None and disagrees:
            update.disagreements.append(Disagreement(new, annotated, is_edit))
        overrides = is_edit and (disagrees or new.uid in said.disputed)
        if overrides or (was not in (None, now)):
            update.events.append(Event("source", new.uid, {"was": was, "label": now, "overrides": overrides}))


def _called(label: str | None, names: Mapping[str, str]) -> str | None:
    return None if label is None else names.get(label, label)


def _has_renames(kept: Sequence[tuple[Example, Example]], renamed: Mapping[str, str]) -> bool:
    """Whether the file uses the names that labels were given in RelSim, as an export does."""
    affected = [(old.label, new.label) for old, new in kept if old.label in renamed]
    return sum(now == _called(was, renamed) for was, now in affected) > sum(now == was for was, now in affected)


def _renamed_in_file(labels: Sequence[tuple[str | None, str | None]], annotated: set[str]) -> dict[str, str]:
    """A relation was renamed if it is gone from the file, and most of its rows have one name that is new.

    One row alone may as well have been corrected, unless only the letter case changed.
    """
    became: dict[str, Counter[str]] = defaultdict(Counter)
    for was, now in labels:
        if was is not None and now is not None:
            became[relation_of(was)][relation_of(now)] += 1
    in_use = {name for counts in became.values() for name in counts}
    known = became.keys() | set(map(relation_of, annotated))
    names: dict[str, str] = {}
    for old, counts in became.items():
        ((new, rows),) = counts.most_common(1)
        is_clear = new.casefold() == old.casefold() or (new not in known and 2 * rows > max(counts.total(), 2))
        if old not in in_use and is_clear:
            names |= {old + direction: new + direction for direction in ("", "(e1,e2)", "(e2,e1)")}
    used = annotated | {was for was, _ in labels}
    return {old: new for old, new in names.items() if old in used}
