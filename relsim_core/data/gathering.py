"""Gather the documents of several files: give each its part, its label from a key file, and a name of its own."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from relsim_core.data.annotators import Copy
from relsim_core.data.documents import Document, SourceTable
from relsim_core.data.pairs import task_of
from relsim_core.data.records import Reading
from relsim_core.wording import counted, some

_ORDER = ("train", "dev", "test", "unlabelled")


def gather(readings: Sequence[Reading], remarks: list[str]) -> tuple[list[Copy], tuple[SourceTable, ...]]:
    """The documents, training files first, and the tables that their rows point to."""
    readings = [reading for reading in readings if reading.documents]
    if not any(reading.named_part == "train" or reading.states_parts for reading in readings):
        readings = [_as_training(reading) for reading in readings]
    readings.sort(key=lambda reading: _ORDER.index(reading.named_part))
    remarks += _remarks_on_parts(readings) + _remarks_on_mentions(readings)
    annotated = {_collection(r) for r in readings if any(x.label for d in r.documents for x in d.relations)}
    copies: list[Copy] = []
    tables: list[SourceTable] = []
    for reading in readings:
        documents = reading.documents
        if _collection(reading) not in annotated:
            documents = [d._replace(exhaustive=False) if d.exhaustive else d for d in documents]
        if reading.table:
            if tables:
                documents = [d._replace(row=d.row and (len(tables), d.row[1])) for d in documents]
            tables.append(reading.table)
        copies += [Copy(reading.file, reading.annotators.get(i, ""), d) for i, d in enumerate(documents)]
    return copies, tuple(tables)


def _as_training(reading: Reading) -> Reading:
    """With nothing else to learn from, a file is training data whatever its name."""
    training = replace(reading, documents=[document._replace(part="train") for document in reading.documents])
    training.named_part = "train"
    return training


def _collection(reading: Reading) -> str:
    """What was annotated as a whole. If no pair in it has a label, its relations were never sought."""
    return reading.file.rpartition("/")[0] + "/" if reading.one_document else reading.file


def _remarks_on_parts(readings: Sequence[Reading]) -> list[str]:
    files: dict[str, dict[str, None]] = defaultdict(dict)
    for reading in readings:
        name = _collection(reading).removeprefix("/") or f"the {reading.format} files"
        files["as their records say" if reading.states_parts else reading.named_part][name] = None
    if sum(map(len, files.values())) < 2:
        return []
    return [f"Parts: {'; '.join(f'{part}: {some(names, 10)}' for part, names in files.items())}."]


def _remarks_on_mentions(readings: Sequence[Reading]) -> list[str]:
    documents = (document for reading in readings for document in reading.documents if not document.single_pair)
    if count := sum(len(mention.fragments) > 1 for document in documents for mention in document.mentions):
        return [
            f"{counted(count, 'discontinuous mention')}: the fragments are kept, and models read the whole stretch."
        ]
    return []


def with_answers(copies: list[Copy], readings: Sequence[Reading]) -> list[Copy]:
    """Label records from key files, and drop the unlabelled copy of a record that another file labels."""
    if len(readings) < 2 or not any(_is_blank(copy.document) for copy in copies):
        return copies
    answers = {id: label for reading in readings for id, label in reading.answers.items()}
    keyed_part = "test" if any(copy.document.part == "test" for copy in copies) else "train"
    labelled_in = {_record(c.document): c.file for c in copies if c.document.single_pair and not _is_blank(c.document)}
    kept = []
    for copy in copies:
        document = copy.document
        if _is_blank(document):
            if labelled_in.get(_record(document), copy.file) != copy.file:
                continue
            if document.part == keyed_part and document.name in answers:
                answered = document.relations[0]._replace(label=answers[document.name])
                copy = Copy(copy.file, copy.annotator, document._replace(relations=(answered,)))
        kept.append(copy)
    return kept


def _is_blank(document: Document) -> bool:
    return document.single_pair and bool(document.relations) and document.relations[0].label is None


def _record(document: Document) -> tuple[str, ...]:
    return task_of(document), document.part, document.name, document.text


def with_unique_names(copies: Sequence[Copy], remarks: list[str]) -> list[Document]:
    """Files that share a part may each count from 1; then the file's name goes before the id."""
    documents = [copy.document for copy in copies]
    if len({document.name for document in documents}) == len(documents):
        return documents
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for position, document in enumerate(documents):
        groups[task_of(document), "unlabelled" if _is_blank(document) else document.part].append(position)
    for positions in groups.values():
        if len({documents[i].name or documents[i].id for i in positions}) == len(positions):
            continue
        files = dict.fromkeys(copies[i].file for i in positions)
        if len(files) > 1:
            remarks.append(f"Ids repeat across {some(files)}, so each has its file's name.")
        seen: Counter[str] = Counter()
        for i in positions:
            name = f"{copies[i].file}:{documents[i].name}" if len(files) > 1 else documents[i].name
            seen[name] += 1
            documents[i] = documents[i]._replace(name=name if seen[name] == 1 else f"{name}:{seen[name]}")
    return documents
