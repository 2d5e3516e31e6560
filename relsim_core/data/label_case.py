"""Labels, or types, that differ only in letter case, as when a spreadsheet saves `true` as `TRUE`."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from relsim_core.data.documents import Document, Mention, Relation
from relsim_core.wording import some

AS_WRITTEN = "label as written"


def in_one_case(name: str, documents: Sequence[Document], remarks: list[str]) -> Sequence[Document]:
    """Each such label takes its task's commonest spelling in training, and keeps its own as a note."""
    uses = Counter((r.task, r.label, d.part == "train") for d in documents for r in d.relations if r.label)

    def rank(task_and_label: tuple[str, str]) -> tuple[int, int, bool, str]:
        task, label = task_and_label
        return -uses[task, label, True], -uses[task, label, False], label.isupper(), label

    commonest_first = sorted({(task, label) for task, label, _ in uses}, key=rank)
    usual: dict[tuple[str, str], str] = {}
    changed: dict[tuple[str, str | None], str] = {}
    for task, label in commonest_first:
        if (spelling := usual.setdefault((task, label.casefold()), label)) != label:
            changed[task, label] = spelling
    if not changed:
        return documents
    for task in dict.fromkeys(task for task, _ in changed):
        spellings = (f"{old!r} as {new!r}" for (its_task, old), new in changed.items() if its_task == task)
        remarks.append(f"{task or name}: read {some(spellings)}.")

    def respelled(document: Document, relation: Relation) -> Relation:
        if (relation.task, relation.label) not in changed:
            return relation
        notes = relation.notes
        if AS_WRITTEN not in dict(document.notes + notes):
            notes += ((AS_WRITTEN, str(relation.label)),)
        return relation._replace(label=changed[relation.task, relation.label], notes=notes)

    return [d._replace(relations=tuple(respelled(d, r) for r in d.relations)) for d in documents]


def types_in_one_case(documents: Sequence[Document], remarks: list[str]) -> Sequence[Document]:
    """Each mention type takes its commonest spelling."""
    usual: dict[str, str] = {}
    changed = {}
    for type, _ in Counter(mention.type for document in documents for mention in document.mentions).most_common():
        if (spelling := usual.setdefault(unicodedata.normalize("NFC", type).casefold(), type)) != type:
            changed[type] = spelling
    if not changed:
        return documents
    remarks.append(f"Types: read {some(f'{old!r} as {new!r}' for old, new in changed.items())}.")

    def respelled(mention: Mention) -> Mention:
        return mention._replace(type=changed[mention.type]) if mention.type in changed else mention

    return [document._replace(mentions=tuple(map(respelled, document.mentions))) for document in documents]
