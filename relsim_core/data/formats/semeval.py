"""SemEval-2007 Task 4, SemEval-2010 Task 8 and KBP37: a numbered, tagged sentence, then lines about it."""

import re
from collections.abc import Iterator

from relsim_core.data.dataset import Example
from relsim_core.data.markup import TAG, untag
from relsim_core.data.records import Reading, make_example
from relsim_core.errors import RelSimError

_START = re.compile(r'([^\s"]++)[ \t]++(["“].*)|(\d++)[ \t]++(.*<[eE][12]>.*)')
_COMMENT = re.compile(r"comment\s*:", re.IGNORECASE)
_JUDGEMENT = re.compile(
    r'(?:^|(?<=[\s,"]))([^\s,"=()][^,"=()]{0,200}?)\s*\(\s*e([12])\s*,\s*e([12])\s*\)\s*=\s*["“]?([\w?]*)',
    re.IGNORECASE,
)
_SENSE = re.compile(r'WordNet\(e([12])\)\s*=\s*"([^",]*)', re.IGNORECASE)
_QUERY = re.compile(r'Query\s*=[^"=]*"(.*)"', re.IGNORECASE)
_ANSWERS = {"true": "true", "false": "false", "?": ""}


def is_semeval(first_lines: list[str]) -> bool:
    lines = [line.strip() for line in first_lines if line.strip()]
    starts = {i: match for i, line in enumerate(lines) if (match := _START.fullmatch(line)) and TAG.search(line)}
    if not starts:
        return False
    tagged = sum(bool(TAG.search(line)) for line in lines)
    above = [line for line in lines[: min(starts)] if not re.match(r"\d+\s", line)]
    if any("\t" in line or TAG.search(line) for line in above):
        return False  # a table's header or rows
    following = [lines[i + 1] for i in starts if i + 1 < len(lines) and i + 1 not in starts]
    if 2 * sum("\t" not in line and not TAG.search(line) for line in following) >= tagged:
        return True
    # Unlabelled, a line a record. A table with the label first looks alike, but its labels repeat.
    ids = {match[1] for match in starts.values() if match[1] and match[1][-1].isdigit()}
    return 3 * len(ids) >= 2 * tagged and all(lines[i].count("\t") <= 1 for i in starts)


def read_semeval(name: str, lines: list[str]) -> Reading:
    reading = Reading(name, "SemEval-2010")
    for number, block in _blocks(lines, reading):
        try:
            example, task = _record(block)
        except RelSimError as error:
            reading.reject(f"line {number}", error)
        else:
            reading.add(f"line {number}", example, task)
    if any(record.task for record in reading.records):
        reading.format = "SemEval-2007"
    return reading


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


def _record(block: list[str]) -> tuple[Example, str]:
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
    return make_example(id, text, e1, e2, label, tuple(note for note in notes if note[1])), task
