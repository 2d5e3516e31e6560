"""Several annotators' copies of a document become one, whose relations hold each annotator's label."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from itertools import combinations
from pathlib import PurePosixPath

import msgspec

from relsim_core.data.documents import Document, Mention, Relation, Schema, pair_id
from relsim_core.data.files import stem
from relsim_core.text.tokens import Span
from relsim_core.wording import counted, some

Fragments = tuple[Span, ...]


class Copy(msgspec.Struct):
    """A document as one file has it."""

    file: str
    annotator: str
    """Empty unless the file names them."""
    document: Document


def merge_annotators(copies: list[Copy], schema: Schema, remarks: list[str]) -> list[Copy]:
    if _count_annotators(copies) < 2:
        return copies
    alike: dict[Hashable, list[Copy]] = defaultdict(list)
    for copy in copies:
        alike[_identity(copy.document)].append(copy)
    shared = {key: same for key, same in alike.items() if 1 < len(same) == _count_annotators(same)}
    shared = _without_chance_repeats(shared, copies)
    if not shared:
        return copies
    merged = {key: _merged(same, schema) for key, same in shared.items()}
    remarks.append(_agreement([copy.document for copy in merged.values()]))
    kept = []
    for copy in copies:
        key = _identity(copy.document)
        if key not in shared:
            kept.append(copy)
        elif copy is shared[key][0]:
            kept.append(merged[key])
    return kept


def _identity(document: Document) -> Hashable:
    if document.single_pair:
        return document.part, document.text, document.mentions, document.relations[0].task
    return document.part, document.text, document.source_id


def _count_annotators(copies: list[Copy]) -> int:
    """Each file counts as another annotator's."""
    return len({(copy.file, copy.annotator) for copy in copies})


def _without_chance_repeats(shared: dict[Hashable, list[Copy]], copies: list[Copy]) -> dict[Hashable, list[Copy]]:
    """Two files of pairs are two annotators' only if most of the smaller is in the other."""
    sizes = Counter(copy.file for copy in copies)
    overlaps = Counter(files for same in shared.values() for files in combinations([copy.file for copy in same], 2))

    def are_annotators(same: list[Copy]) -> bool:
        first, second = same[0].file, same[1].file
        return not same[0].document.single_pair or 2 * overlaps[first, second] > min(sizes[first], sizes[second])

    return {key: same for key, same in shared.items() if are_annotators(same)}


def _names(copies: Sequence[Copy]) -> list[str]:
    """As the files give them, or else the file's name, or its folder's where the files are named alike."""
    for name_of in (stem, lambda file: PurePosixPath(file).parent.name):
        names = [copy.annotator or name_of(copy.file) for copy in copies]
        if len(set(names)) == len(names):
            return names
    return [f"{copy.file} {copy.annotator}".strip() for copy in copies]


def _merged(same: list[Copy], schema: Schema) -> Copy:
    # A copy with nothing marked was never annotated, as in doccano's `unknown.jsonl`.
    marked = [copy for copy in same if copy.document.mentions] or same[:1]
    if len(marked) == 1:
        return marked[0]
    documents = dict(zip(_names(marked), (copy.document for copy in marked), strict=True))
    first = marked[0].document
    mentions = {m.fragments: m for m in first.mentions} if first.single_pair else _all_mentions(documents)
    relations = [
        relation
        for (modifier, head), links in _links_by_pair(documents, schema.symmetric).items()
        for relation in _voted(mentions[modifier].id, mentions[head].id, links, documents, schema.negative)
    ]
    exhaustive = any(document.exhaustive for document in documents.values())
    document = first._replace(mentions=tuple(mentions.values()), relations=tuple(relations), exhaustive=exhaustive)
    return Copy(marked[0].file, "", document)


def _all_mentions(documents: dict[str, Document]) -> dict[Fragments, Mention]:
    """What any annotator marked, with the type that most gave it."""
    markings: dict[Fragments, list[Mention]] = defaultdict(list)
    for document in documents.values():
        for mention in document.mentions:
            markings[mention.fragments].append(mention)
    mentions = {}
    for number, (fragments, marked) in enumerate(sorted(markings.items()), 1):
        types = Counter(mention.type for mention in marked)
        notes = marked[0].notes + ((("types given", ", ".join(types)),) if len(types) > 1 else ())
        mentions[fragments] = marked[0]._replace(id=f"T{number}", type=types.most_common(1)[0][0], notes=notes)
    return mentions


def _links_by_pair(
    documents: dict[str, Document], symmetric: frozenset[str]
) -> dict[tuple[Fragments, Fragments], dict[str, list[Relation]]]:
    """For each ordered pair, each annotator's links. A symmetric link counts for the order that was seen first."""
    pairs: dict[tuple[Fragments, Fragments], dict[str, list[Relation]]] = {}
    for annotator, document in documents.items():
        fragments = {mention.id: mention.fragments for mention in document.mentions}
        for relation in document.relations:
            pair = fragments[relation.modifier], fragments[relation.head]
            if relation.label in symmetric and pair not in pairs and pair[::-1] in pairs:
                pair = pair[1], pair[0]
            pairs.setdefault(pair, {}).setdefault(annotator, []).append(relation)
    return pairs


def _voted(
    modifier: str, head: str, links: dict[str, list[Relation]], documents: dict[str, Document], negative: str
) -> list[Relation]:
    """One relation, or several where an annotator gave the pair several labels, the commonest labels first."""
    every_link = [link for given in links.values() for link in given]
    uses = Counter(link.label for link in every_link)
    said = {
        annotator: sorted((link.label for link in links.get(annotator, ())), key=lambda label: -uses[label])
        for annotator in documents
    }
    notes = tuple(dict.fromkeys(note for link in every_link for note in link.notes))
    relations = []
    for rank in range(max(map(len, said.values()))):
        votes = []
        for annotator, labels in said.items():
            unlinked = negative if documents[annotator].exhaustive else None
            if label := labels[rank] if rank < len(labels) else unlinked:
                votes.append((annotator, label))
        id = pair_id(modifier, head) + (f"#{rank + 1}" if rank else "")
        voted = every_link[0]._replace(id=id, modifier=modifier, head=head, notes=notes, name="")
        relations.append(voted._replace(label=majority([label for _, label in votes]), votes=tuple(votes)))
    return relations


def majority(labels: Collection[str]) -> str | None:
    """None in a tie."""
    if len(labels) == 1:
        return next(iter(labels))
    ranked = Counter(labels).most_common(2)
    tied = len(ranked) == 2 and ranked[0][1] == ranked[1][1]
    return ranked[0][0] if ranked and not tied else None


def _agreement(documents: Sequence[Document]) -> str:
    judged = [relation for document in documents for relation in document.relations if len(relation.votes) > 1]
    merged = f"Merged the copies of {counted(len(documents), 'document')}"
    if not judged:
        return f"{merged}."
    annotators = dict.fromkeys(annotator for relation in judged for annotator, _ in relation.votes)
    agreed = sum(len({label for _, label in relation.votes}) == 1 for relation in judged)
    agreement = (
        f"{merged} by {counted(len(annotators), 'annotator')} ({some(annotators)}). "
        f"Their agreement is {agreed / len(judged):.0%}: "
        f"{agreed:,} of the {counted(len(judged), 'pair')} that any of them labelled."
    )
    if agreed == len(judged):
        return agreement
    tied = sum(relation.label is None for relation in judged)
    return (
        f"{agreement} In dispute: {len(judged) - agreed:,}. The majority wins, and a tie ({tied:,}) stays unlabelled."
    )
