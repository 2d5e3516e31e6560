"""SemEval-2007 Task 4, SemEval-2010 Task 8 and KBP37: a numbered, tagged sentence, then lines about it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from relsim_core.data.dataset import Dataset, Example
from relsim_core.data.documents import Document
from relsim_core.data.formats.output import affecting, named_notes, tag_losses
from relsim_core.data.markup import TAG, tagged, untag, with_tags
from relsim_core.data.records import Reading, checked_pair, clean_label, pair_document
from relsim_core.errors import RelSimError
from relsim_core.wording import some

NAME = "SemEval-2010"
_START = re.compile(r'([^\s"]++)[ \t]++(["“].*)|(\d++)[ \t]++(.*<[eE][12]>.*)')
_COMMENT = re.compile(r"comment\s*:", re.IGNORECASE)
_JUDGEMENT = re.compile(
    r'(?:^|(?<=[\s,"]))([^\s,"=()][^,"=()]{0,200}?)\s*\(\s*e([12])\s*,\s*e([12])\s*\)\s*=\s*["“]?([\w?]*)',
    re.IGNORECASE,
)
_SENSE = re.compile(r'WordNet\(e([12])\)\s*=\s*"([^",]*)', re.IGNORECASE)
_QUERY = re.compile(r'Query\s*=[^"=]*"(.*)"', re.IGNORECASE)
_ANSWERS = {"true": "true", "false": "false", "?": ""}
_LINE_BREAK = re.compile(r"[\r\n]")
_ID = re.compile(r'[^\s"<]+')
_TASK = re.compile(r"\w[\w :/-]*")
_NOTES_2007 = {"comment", "modifier sense", "head sense", "query"}


def recognises(first_lines: list[str]) -> bool:
    lines = [line.strip() for line in first_lines if line.strip()]
    starts = {i: match for i, line in enumerate(lines) if (match := _START.fullmatch(line)) and TAG.search(line)}
    if not starts:
        return False
    sentences = sum(bool(TAG.search(line)) for line in lines)
    above = [line for line in lines[: min(starts)] if not re.match(r"\d+\s", line)]
    if any("\t" in line or TAG.search(line) for line in above):
        return False  # a table's header or rows
    following = [lines[i + 1] for i in starts if i + 1 < len(lines) and i + 1 not in starts]
    if 2 * sum("\t" not in line and not TAG.search(line) for line in following) >= sentences:
        return True
    # Unlabelled, a line a record. A table with the label first looks alike, but its labels repeat.
    ids = {match[1] for match in starts.values() if match[1] and match[1][-1].isdigit()}
    return 3 * len(ids) >= 2 * sentences and all(lines[i].count("\t") <= 1 for i in starts)


def read(reading: Reading, lines: list[str]) -> None:
    for number, block in _blocks(lines, reading):
        try:
            document = _record(block, reading.part())
        except RelSimError as error:
            reading.reject(f"line {number}", error)
        else:
            reading.add_pair(f"line {number}", document)
    if any(document.relations[0].task for document in reading.documents):
        reading.format = "SemEval-2007"


def _blocks(lines: list[str], reading: Reading) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line number and its lines that are not blank."""
    start = 0
    block: list[str] = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line:
            continue
        if (TAG.search(line) and not _COMMENT.match(line)) or (line[0].isdigit() and _START.fullmatch(line)):
            if block:
                yield start, block
            start, block = number, [line]
        elif block:
            block.append(line)
        else:
            reading.remark(f"line {number} was read as a title.")
    if block:
        yield start, block


def _record(block: list[str], part: str) -> Document:
    match = _START.fullmatch(block[0])
    if not match:
        raise RelSimError('expected an id and a quoted sentence, as in: 1 "The <e1>...</e2>."')
    id, sentence = match[1] or match[3], match[2] or match[4]
    if match[2]:
        sentence = sentence[1:-1] if sentence[-1] in '"”' else sentence[1:]
    text, e1, e2 = untag(sentence)
    about = block[1:]
    notes = []
    if about and (comment := _COMMENT.match(about[-1])):
        notes.append(("comment", about.pop()[comment.end() :].strip()))
    if len(about) > 1:
        raise RelSimError(f"expected a label and at most one comment, but {about[1][:60]!r} follows")
    label, task = "".join(about), ""
    if "=" in label and (judgement := _JUDGEMENT.search(label)):
        task, first, second, answer = judgement.groups()
        if first == second or answer.lower() not in _ANSWERS:
            raise RelSimError(f'expected {task}(e1,e2) or (e2,e1) = "true", "false" or "?"')
        senses = dict(_SENSE.findall(label))
        query = _QUERY.search(label)
        notes[:0] = [
            ("modifier sense", senses.get(first, "").strip("?")),
            ("head sense", senses.get(second, "").strip("?")),
            ("query", query[1].strip() if query else ""),
        ]
        label = _ANSWERS[answer.lower()]
        e1, e2 = (e1, e2) if first == "1" else (e2, e1)
    elif _SENSE.match(label):
        raise RelSimError('the line after the sentence lacks its relation, as in: Cause-Effect(e2,e1) = "true"')
    filled = tuple([note for note in notes if note[1]])
    return pair_document(id, id, *checked_pair(text, e1, e2), clean_label(label), filled, task, part)


def write(dataset: Dataset) -> bytes:
    entries = [(task.name, e) for task in dataset.tasks for examples in task.parts.values() for e in examples]
    if not _ids_hold(dataset):
        entries = [(task, replace(example, id=str(i))) for i, (task, example) in enumerate(entries, 1)]
    if _is_2007(dataset):
        records = [_record_2007(task, example) for task, example in entries]
    elif all(e.label is None and e.id.isdecimal() and not e.notes for _, e in entries):
        records = [[f'{e.id}\t"{tagged(e)}"'] for _, e in entries]
    else:
        records = [
            [f'{e.id}\t"{tagged(e)}"', e.label or "", f"Comment: {_comment(e)}".rstrip(), ""] for _, e in entries
        ]
    return "".join(f"{_LINE_BREAK.sub(' ', line)}\n" for record in records for line in record).encode()


def _comment(example: Example) -> str:
    return named_notes(example.notes).get("comment", "")


def _is_2007(dataset: Dataset) -> bool:
    """SemEval-2007's layout names a relation and answers true or false; SemEval-2010's gives one label."""
    labels = {example.label for example in dataset.examples}
    named = all(_TASK.fullmatch(task.name) for task in dataset.tasks)
    return named and labels <= {"true", "false", None} and (labels != {None} or len(dataset.tasks) > 1)


def _ids_hold(dataset: Dataset) -> bool:
    groups = [task.examples for task in dataset.tasks] if _is_2007(dataset) else [dataset.examples]
    return all(len({e.id for e in g if _ID.fullmatch(e.id)}) == len(g) for g in groups)


def _record_2007(task: str, example: Example) -> list[str]:
    notes = named_notes(example.notes)
    senses = [notes.get("modifier sense", "?"), notes.get("head sense", "?")]
    direction = "e1,e2"
    if example.head_span < example.modifier_span:
        senses, direction = senses[::-1], "e2,e1"
    return [
        f'{example.id} "{with_tags(example.text, *sorted([example.modifier_span, example.head_span]))}"',
        f'WordNet(e1) = "{senses[0]}", WordNet(e2) = "{senses[1]}", '
        f'{task}({direction}) = "{example.label or "?"}", Query = "{notes.get("query", "")}"',
        *([f"Comment: {notes['comment']}"] if "comment" in notes else []),
        "",
    ]


def losses(dataset: Dataset) -> Iterator[str]:
    examples, is_2007 = dataset.examples, _is_2007(dataset)
    if any(task.train and (task.test or task.dev) for task in dataset.tasks):
        yield "Train and test run together in one file. To keep them apart, export each part by itself."
    if len(dataset.tasks) > 1 and not is_2007:
        yield "The tasks run together in one file."
    if not _ids_hold(dataset):
        yield "The ids repeat or hold spaces or quotes, so the examples are numbered afresh."
    if any(any(example.types) for example in examples):
        yield "The types of the arguments are left out."
    kept = _NOTES_2007 if is_2007 else {"comment"}
    if lost := sorted({name for example in examples for name, _ in example.notes} - kept):
        yield f"These notes are left out: {some(lost, 10)}."
    yield from affecting((e.id for e in examples if not e.has_sentence), "A bare pair becomes a two-word sentence")
    broken = (e.id for e in examples if _LINE_BREAK.search(e.text + _comment(e)))
    yield from affecting(broken, "Line breaks become spaces")
    confusing = re.compile(rf'{TAG.pattern}|^comment\s*:|^\d\S*\s+["“]|\)\s*=', re.IGNORECASE)
    unreadable = (e.id for e in examples if confusing.search(e.label or ""))
    yield from affecting(unreadable, "A label that looks like another kind of line will not read back")
    yield from tag_losses(dataset)
