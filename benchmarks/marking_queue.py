"""What the marking desk's queue and suggestions save, with CoNLL04's gold standing in for the annotator.

The project is the training part without its marks. Cards, queue and model are the desk's own, and the model is given
the time to catch up before each sentence. Scores are of a model fitted on all finished sentences.

Every sentence there states a relation. With `--one-relation`, each of the five relations in turn is the only one that
is marked and scored, with a seed of its own, so that most sentences state none, as in raw text.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks._shared import public_data, report
from relsim_core.annotation.marking.assistant import Assistant, fitted
from relsim_core.annotation.marking.cards import Card, Mark, add_suggestions, marking_card, may_join
from relsim_core.annotation.marking.dealing import deal
from relsim_core.annotation.marking.project import Project
from relsim_core.annotation.marking.queues import Seat
from relsim_core.annotation.marking.schema_text import parse_schema
from relsim_core.annotation.marking.texts import raw_document
from relsim_core.data.documents import Document, Mention
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.extraction.marked import MarkedSentences
from relsim_core.extraction.scoring import score_sentences
from relsim_core.extraction.terms import TermLists
from relsim_core.workspace import library
from relsim_core.workspace.layers import FINISHED, MarkChange
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.marks import marks_event
from relsim_core.workspace.snapshots import Snapshot
from relsim_core.workspace.store import Workspace

SCHEMA = parse_schema(
    "Peop, Org, Loc, Other",
    "Work_For (Peop -> Org)\nKill (Peop -> Peop)\nOrgBased_In (Org -> Loc)\nLive_In (Peop -> Loc)\n"
    "Located_In (Loc -> Loc)",
)
QUEUED, RANDOM, COUNTED_FROM = 300, (300, 450, 600), 200
SEAT = Seat("gold")


def mention_actions(suggested: Sequence[Mark], gold: Sequence[Mention]) -> int:
    """A click, a drag and a key are an action each. A drag over suggestions replaces them, with the first's type."""
    left, actions, current_type = list(suggested), 0, None
    for mention in sorted(gold, key=lambda mention: mention.span):
        start, end = mention.span
        under = [mark for mark in left if mark["fragments"][0][0] < end and start < mark["fragments"][0][1]]
        left = [mark for mark in left if mark not in under]
        needs_key = mention.type != (under[0]["type"] if under else current_type)
        is_in_place = [mark["fragments"] for mark in under] == [[[start, end]]]
        if needs_key:
            actions, current_type = actions + 2, mention.type
        elif not is_in_place:
            actions += 1
    return actions + 2 * len(left)


def link_actions(suggested: Sequence[Mark], gold: Document) -> int:
    """A link takes two clicks, and a key if the types leave a choice. Any change takes a click and a key."""
    types = {mention.id: mention.type for mention in gold.mentions}
    left, actions = {(link["modifier"], link["head"]): link["label"] for link in suggested}, 0
    for relation in gold.relations:
        ends = relation.modifier, relation.head
        if ends in left:
            actions += 0 if left.pop(ends) == relation.label else 2
        elif left.get(ends[::-1]) == relation.label:
            del left[ends[::-1]]
            actions += 2
        else:
            options = [kind for kind in SCHEMA.relations if may_join(kind, *map(types.__getitem__, ends))]
            actions += 2 if len(options) == 1 else 3
    return actions + 2 * len(left)


def actions_for(card: Card, gold: Document, assistant: Assistant) -> tuple[int, int]:
    """With suggestions and without, Enter included. The mentions are put right first, and the model links those."""
    shown = [{"id": m.id, "fragments": [list(m.span)], "type": m.type} for m in gold.mentions]
    relinked = marking_card(assistant.project, card["position"], SEAT.annotator)
    add_suggestions(relinked, assistant, SEAT, shown)
    helped = mention_actions(card["mentions"], gold.mentions) + link_actions(relinked["links"], gold)
    return helped + 1, mention_actions([], gold.mentions) + link_actions([], gold) + 1


def score(documents: Sequence[Document], scored: MarkedSentences) -> float:
    extractor = fitted(documents, SCHEMA, TermLists(), DEFAULT_MODEL)
    assert extractor
    found = extractor.annotate([sentence.text for sentence in scored.sentences])
    return score_sentences(scored, [sentence.above(extractor.threshold) for sentence in found]).strict.f1


def simulate(workspace: Workspace, gold: Sequence[Document], scored: MarkedSentences, seed: int) -> dict[str, float]:
    """The project's id seeds its random order."""
    raw = tuple(raw_document(d.id, d.text)._replace(sentences=((0, len(d.text)),)) for d in gold)
    entry = library.add(
        workspace, library.Entry(f"seed-{seed}", f"seed-{seed}", is_project=True), Snapshot(raw, SCHEMA)
    )
    project = Project(workspace, library.read(workspace, entry))
    assistant, counted, figures = Assistant(project, DEFAULT_MODEL), [], {}
    for done in range(QUEUED):
        before = assistant.extractor
        assistant.learn(only_if_due=True)
        if assistant.extractor is not before:
            assistant.read(assistant.pool())
            assistant.rank()
        card = deal(project, assistant, SEAT).ahead[0]
        document = gold[card["position"]]
        if done >= COUNTED_FROM:
            counted.append(actions_for(card, document, assistant))
        if done == COUNTED_FROM:
            # The queue has taken the hardest, so those that follow in random order are easier than the whole.
            following = [p for p in project.shuffled if not project.is_finished(p)][: QUEUED - COUNTED_FROM]
            cards = [marking_card(project, position, SEAT.annotator) for position in following]
            for other in cards:
                add_suggestions(other, assistant, SEAT)
            figures |= _mean_actions("the rest", [actions_for(c, gold[c["position"]], assistant) for c in cards])
        change = MarkChange((0, len(document.text)), document.mentions, document.relations, state=FINISHED)
        project.append(marks_event(document.id, change, SEAT.annotator))
    figures |= _mean_actions("the queue's", counted)
    orders = {f"queue, {QUEUED}": project.finished(), **{f"random, {n}": project.shuffled[:n] for n in RANDOM}}
    for name, positions in orders.items():
        documents = [gold[position] for position in positions]
        figures[f"End-to-end F1: {name} sentences"] = score(documents, scored)
        figures[f"Mentions in all: {name} sentences"] = sum(len(document.mentions) for document in documents)
    return figures


def _mean_actions(which: str, counts: Sequence[tuple[int, int]]) -> dict[str, float]:
    helped, alone = np.mean(counts, axis=0)
    about = f"Actions a sentence after {COUNTED_FROM}, {which}"
    return {f"{about}, with suggestions": helped, f"{about}, without": alone}


def with_only(relation: str | None, documents: Sequence[Document], part: str) -> list[Document]:
    """Those of one part. None keeps all relations."""
    return [
        document._replace(relations=tuple(r for r in document.relations if relation in (None, r.label)))
        for document in documents
        if document.part == part
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--one-relation", action="store_true")
    options = parser.parse_args()
    documents, runs = load_dataset(public_data() / "conll04").documents, defaultdict(list)
    trials: list[tuple[int, str | None]] = [(seed, None) for seed in options.seeds]
    if options.one_relation:
        trials = list(enumerate(kind.name for kind in SCHEMA.relations))
    with tempfile.TemporaryDirectory() as folder:
        for seed, relation in trials:
            gold = with_only(relation, documents, "train")
            scored = MarkedSentences.of(
                with_only(relation, documents, options.part), SCHEMA._replace(unlinked="negative")
            )
            for name, value in simulate(Workspace(Path(folder)), gold, scored, seed).items():
                runs[name].append(value)
            print(f"Seed {seed}: {', '.join(f'{values[-1]:.1f}' for values in runs.values())}", flush=True)
    for name, values in runs.items():
        report(name, f"{np.mean(values):.1f}", f"({', '.join(f'{value:.1f}' for value in values)})")


if __name__ == "__main__":
    main()
