"""brat's standoff: for each document a text, `X.txt`, and a line for each thing marked in it, `X.ann`."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, combinations, count

from relsim_core.data import limits
from relsim_core.data.dataset import Dataset
from relsim_core.data.decoding import decode
from relsim_core.data.documents import Document, Mention, Notes, Relation
from relsim_core.data.files import File
from relsim_core.data.formats.draft import Draft
from relsim_core.data.formats.output import UNTYPED, document_losses, links_of
from relsim_core.data.records import MALFORMED, Reading
from relsim_core.errors import RelSimError
from relsim_core.wording import some

NAME = "brat"
CONFIGURATION = "annotation.conf"
_ANNOTATION_SUFFIXES = ("ann", "a1", "a2", "rel")
_SPAN = re.compile(r"(\S+) +(\d+ +\d+(?:;\d+ \d+)*)(?:\s(.*))?")
_SYMMETRIC = re.compile(r"^[ \t]*([^\s#<]\S*)[ \t].*<REL-TYPE>:\S*symmetric", re.MULTILINE)
_NOTE, _REFERENCE = "note", "reference"
_RESERVED_NAME = re.compile(r"readme|licen[cs]e|copyright|(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_EQUIVALENTS = 100


def recognises(first_lines: list[str]) -> bool:
    return any(re.match(r"T\d+\t\S+ \d+ \d+", line) for line in first_lines[:5])


def read_collection(files: list[File]) -> tuple[list[Reading], list[File]]:
    """A reading for each text that has annotations, and the files that are no part of those."""
    texts = {file.name[:-4]: file for file in files if file.name.lower().endswith(".txt")}
    annotations: dict[str, list[File]] = defaultdict(list)
    for file in files:
        base, _, suffix = file.name.rpartition(".")
        if suffix.lower() in _ANNOTATION_SUFFIXES and base in texts:
            annotations[base].append(file)
    settings = [file for file in files if file.name.endswith(CONFIGURATION)]
    symmetric = {label for file in settings for label in _SYMMETRIC.findall(decode(file.content, file.name))}
    readings = [_read(texts[base], group, symmetric) for base, group in annotations.items()]
    used = {file.name for base, group in annotations.items() for file in (texts[base], *group)}
    return readings, [file for file in files if file.name not in used and file not in settings]


def _read(text: File, annotations: list[File], symmetric: set[str]) -> Reading:
    reading = Reading(annotations[-1].name, NAME, one_document=True)
    lines = []
    for file in annotations:
        limits.check_record_count(file.name, file.content.count(b"\n"))
        for number, line in enumerate(re.split(r"\r\n?|\n", decode(file.content, file.name)), 1):
            if len(fields := line.split(None, 1)) == 2:
                lines.append((number, fields[0], fields[1].rstrip()))
    draft = Draft(decode(text.content, text.name))
    notes, triggers = _notes(lines), {id: rest.split()[0].rpartition(":")[2] for _, id, rest in lines if id[0] == "E"}
    # Mentions come first, as a relation may stand above them.
    for number, id, rest in sorted(lines, key=lambda line: line[1][0] != "T"):
        try:
            if id[0] == "T":
                _add_mention(draft, id, rest, notes.get(id, ()))
            elif id[0] == "R":
                _add_relation(draft, id, rest, notes.get(id, ()), triggers)
            elif id[0] == "*":
                reading.symmetric.add(_add_equivalence(draft, rest))
        except MALFORMED as error:
            reading.reject(f"line {number}", error)
    if triggers:
        reading.remark("events are not read, but their triggers are mentions.")
    reading.symmetric |= symmetric & {relation.label for relation in draft.relations.values()}
    if not reading.problems:
        reading.add(draft.document(text.name.rpartition("/")[2][:-4]))
    return reading


def _notes(lines: list[tuple[int, str, str]]) -> dict[str, Notes]:
    """Attributes, annotators' notes and references, by the id of what they speak of."""
    notes: dict[str, Notes] = defaultdict(tuple)
    for _, id, rest in lines:
        if id[0] in "AM#N" and len(fields := rest.split(None, 2)) > 1:
            kind, target, value = fields[0], fields[1], "".join(fields[2:])
            if id[0] == "#":
                notes[target] += ((_NOTE, value),)
            elif id[0] == "N":
                notes[target] += ((_REFERENCE, value.split("\t")[0]),)
            else:
                notes[target] += ((kind, value or "true"),)
    return notes


def _add_mention(draft: Draft, id: str, rest: str, notes: Notes) -> None:
    if not (match := _SPAN.fullmatch(rest)):
        raise RelSimError(f"expected {id} as in: T1<TAB>Type 0 5<TAB>text")
    type, offsets, words = match.groups()
    fragments = [(int(start), int(end)) for start, end in map(str.split, offsets.split(";"))]
    if words and len(fragments) == 1:
        fragments = [draft.locate(fragments[0], words)]
    elif words and " ".join(draft.text[start:end] for start, end in fragments).split() != words.split():
        starts = accumulate((end - start + 1 for start, end in fragments), initial=0)
        fragments = [
            draft.locate((a, b), words[at : at + b - a]) for (a, b), at in zip(fragments, starts, strict=False)
        ]
    draft.mention(id, fragments, type, notes)


def _add_relation(draft: Draft, id: str, rest: str, notes: Notes, triggers: dict[str, str]) -> None:
    label, *arguments = rest.split("\t")[0].split()
    if len(arguments) != 2:
        raise RelSimError("expected a relation as in: R1<TAB>Type Arg1:T1 Arg2:T2")
    if arguments[0].lower().startswith("arg2:"):
        arguments.reverse()
    modifier, head = (argument.rpartition(":")[2] for argument in arguments)
    draft.link(triggers.get(modifier, modifier), triggers.get(head, head), label, id, notes)


def _add_equivalence(draft: Draft, rest: str) -> str:
    """Each two members of the set are linked. Returns the label."""
    label, *members = rest.split()
    if len(members) > _MAX_EQUIVALENTS:
        raise RelSimError(f"the set has more than the limit of {_MAX_EQUIVALENTS} members")
    for modifier, head in combinations(members, 2):
        draft.link(modifier, head, label, f"{modifier}-{head}")
    return label


def write(dataset: Dataset) -> bytes:
    """A zip of the files."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in _files(dataset).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _files(dataset: Dataset) -> dict[str, bytes]:
    """The files by name, in a folder for each part if there are several."""
    several_parts = len({document.part for document in dataset.documents}) > 1
    files = {CONFIGURATION: _configuration(dataset).encode()}
    uses: Counter[str] = Counter()
    for document in dataset.documents:
        base = f"{document.part}/{_file_name(document.name)}" if several_parts else _file_name(document.name)
        uses[base.lower()] += 1
        if uses[base.lower()] > 1:
            base += f"+{uses[base.lower()]}"
        files[f"{base}.txt"] = document.text.encode()
        files[f"{base}.ann"] = "".join(f"{line}\n" for line in _lines(dataset, document)).encode()
    return files


def _file_name(name: str) -> str:
    """Safe on any system, and not one that a reader passes over."""
    safe = re.sub(r"[^\w.-]+", "_", name).strip("._")[:60] or "document"
    return f"_{safe}" if _RESERVED_NAME.match(safe) else safe


def _word(name: str) -> str:
    """brat's types and labels hold no spaces."""
    return "_".join(name.split())


def _lines(dataset: Dataset, document: Document) -> Iterator[str]:
    own_ids = all(re.fullmatch(r"T[1-9]\d*", mention.id) for mention in document.mentions)
    ids = {mention.id: mention.id if own_ids else f"T{i}" for i, mention in enumerate(document.mentions, 1)}
    marks: list[tuple[str, Mention | Relation]] = [(ids[mention.id], mention) for mention in document.mentions]
    for mention in document.mentions:
        # No fragment may hold a line end.
        lines = (re.compile(r"\S(?:[^\r\n]*\S)?").finditer(document.text, *span) for span in mention.fragments)
        fragments = [match for matches in lines for match in matches]
        offsets = ";".join(f"{match.start()} {match.end()}" for match in fragments)
        yield f"{ids[mention.id]}\t{_word(mention.type) or UNTYPED} {offsets}\t{' '.join(m[0] for m in fragments)}"
    for number, link in enumerate(links_of(dataset, document), 1):
        marks.append((f"R{number}", link))
        yield f"R{number}\t{_word(str(link.label))} Arg1:{ids[link.modifier]} Arg2:{ids[link.head]}"
    attributes, comments = count(1), count(1)
    for id, mark in marks:
        for name, value in mark.notes:
            if name not in (_NOTE, _REFERENCE) and re.fullmatch(r"[\w-]+ [\w-]+", f"{name} {value}"):
                yield f"A{next(attributes)}\t{name} {id}{'' if value == 'true' else f' {value}'}"
            else:
                said = value if name == _NOTE else f"{name}: {value}"
                yield f"#{next(comments)}\tAnnotatorNotes {id}\t{' '.join(said.split())}"


def _configuration(dataset: Dataset) -> str:
    types = sorted({_word(m.type) or UNTYPED for document in dataset.documents for m in document.mentions})
    labels = sorted({str(link.label) for document in dataset.documents for link in links_of(dataset, document)})
    relations = ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"]
    for label in labels:
        symmetry = ", <REL-TYPE>:symmetric" if label in dataset.schema.symmetric else ""
        relations.append(f"{_word(label)}\tArg1:<ENTITY>, Arg2:<ENTITY>{symmetry}")
    return "\n".join(["[entities]", *types, "", "[relations]", *relations, "", "[events]", "", "[attributes]", ""])


def losses(dataset: Dataset) -> Iterator[str]:
    documents = dataset.documents
    names = {m.type for d in documents for m in d.mentions} | {r.label or "" for d in documents for r in d.relations}
    if spaced := sorted(name for name in names if _word(name) != name):
        yield f"Spaces in types and labels become underscores: {some(spaced)}."
    if lost := sorted({name for document in documents for name, _ in document.notes}):
        yield f"These notes on documents are left out: {some(lost, 10)}."
    yield from document_losses(dataset, kept=["fragments", "notes", "symmetry"])
