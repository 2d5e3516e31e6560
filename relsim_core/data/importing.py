"""From files to a dataset: read each file, then sort the records into tasks and parts."""

import gc
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.decoding import decode
from relsim_core.data.files import File, stem, unpack
from relsim_core.data.formats.documents import read_brat
from relsim_core.data.formats.recognise import FORMAT_NAMES, Choices, read_file
from relsim_core.data.label_case import in_one_case
from relsim_core.data.records import PART_NAMES, NotData, Problem, Reading
from relsim_core.data.releases import identified, release_files
from relsim_core.errors import RelSimError
from relsim_core.wording import counted, some

_PART_WORDS = PART_NAMES | dict.fromkeys(("key", "keys", "score"), "test")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")


@dataclass
class Batch:
    """The readings of the files that were given together, and the names of those that hold no data."""

    readings: list[Reading] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Imported:
    dataset: Dataset
    """Without the bad records."""
    problems: list[Problem]
    remarks: list[str]


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Reading makes millions of objects and no cycles; looking for cycles would take most of its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_cycle_collection()
def read_files(files: Iterable[tuple[str, bytes]], choices: Choices | None = None) -> Batch:
    """Read files of any format, given by name and content, archives included."""
    chosen = release_files(unpack(files))
    batch = Batch()
    contents = dict(chosen)
    for file in chosen:
        base, _, suffix = file.name.rpartition(".")
        if suffix == "ann" and f"{base}.txt" in contents:
            text = decode(contents[f"{base}.txt"], f"{base}.txt")
            batch.readings.append(read_brat(file.name, stem(file.name), decode(file.content, file.name), text))
        elif not (suffix == "txt" and f"{base}.ann" in contents):
            _read_into(batch, file, choices or {}, alone=len(chosen) == 1)
    return batch


def _read_into(batch: Batch, file: File, choices: Choices, alone: bool) -> None:
    try:
        readings = read_file(file, choices)
    except NotData:
        if alone:
            raise
        batch.passed_over.append(file.name)
        return
    has_examples = any(reading.records for reading in readings)
    meant_as_table = alone or file.name.lower().endswith(_TABLE_SUFFIXES)
    for reading in readings:
        if _is_unclear(reading) and (has_examples or not meant_as_table) and reading.file not in choices:
            batch.passed_over.append(reading.file)
        else:
            batch.readings.append(reading)


def _is_unclear(reading: Reading) -> bool:
    return reading.layout is not None and not reading.layout.complete


@_without_cycle_collection()
def assemble(name: str, batch: Batch) -> Imported:
    readings = batch.readings
    for reading in readings:
        if reading.layout and _is_unclear(reading):
            found = some((name[:40] for name in reading.layout.names), 10)
            raise RelSimError(
                f"{reading.file}: cannot tell where the arguments are. No text has <e1> and <e2> tags, "
                f"and no two columns are named modifier and head (found: {found}). "
                "Tag or name them so, or pick the columns on the Data page or with `relsim convert --column`."
            )
    problems = [problem for reading in readings for problem in reading.problems]
    if not problems and not any(reading.records for reading in readings):
        raise RelSimError(_why_empty(name, batch))
    remarks = [remark for reading in readings for remark in reading.remarks]
    if batch.passed_over:
        remarks.append(f"Not read as data: {some(batch.passed_over)}.")
    dataset = identified(Dataset(name, _tasks(name, readings, remarks)))
    return Imported(dataset, problems, remarks)


def _why_empty(name: str, batch: Batch) -> str:
    if any(reading.answers for reading in batch.readings):
        return f"{batch.readings[0].file} holds ids and labels, but no sentence with <e1> and <e2> tags."
    if batch.readings:
        remarks = [remark for reading in batch.readings for remark in reading.remarks]
        return " ".join([f"There are no examples in {some(r.file for r in batch.readings)}.", *remarks[:3]])
    return f"There are no examples in {name}. RelSim reads {FORMAT_NAMES}."


def _part_by_name(file: str) -> str:
    """The part that the file's own name gives, or else the nearest folder's."""
    for step in reversed(PurePosixPath(file).parts):
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", step)
        if len(parts := {_PART_WORDS[w.lower()] for w in words if w.lower() in _PART_WORDS}) == 1:
            return parts.pop()
    return "train"


def _tasks(name: str, readings: list[Reading], remarks: list[str]) -> tuple[Task, ...]:
    file_parts = [_part_by_name(reading.file) for reading in readings]
    if not any(reading.records and part == "train" for reading, part in zip(readings, file_parts, strict=True)):
        file_parts = ["train"] * len(readings)
    groups: dict[str, dict[str, list[tuple[str, Example]]]] = defaultdict(lambda: defaultdict(list))
    for reading, file_part in zip(readings, file_parts, strict=True):
        for example, task, part in reading.records:
            groups[task or name][part or file_part].append((reading.file, example))
    keys = [reading for reading in readings if reading.answers]
    tasks = []
    for task, parts in groups.items():
        if dev := parts.pop("dev", None):
            target = "train" if parts["test"] else "test"
            parts[target] += dev
            remarks.append(f"{task}: the {target} part takes in the {counted(len(dev), 'dev example')}.")
        for part in ("train", "test"):
            parts[part] = _with_answers(parts[part], keys if part == "test" or not parts["test"] else [])
        everything = [entry for part in ("train", "test", "unlabelled") for entry in parts[part]]
        train = [entry for entry in parts["train"] + parts["unlabelled"] if entry[1].label is not None]
        test = [entry for entry in parts["test"] if entry[1].label is not None]
        unlabelled = [entry for entry in everything if entry[1].label is None]
        examples = (_with_unique_ids(part, remarks) for part in (train, test, unlabelled))
        tasks.append(in_one_case(Task(task, *examples), remarks))
    return tuple(tasks)


def _with_answers(entries: list[tuple[str, Example]], keys: list[Reading]) -> list[tuple[str, Example]]:
    """Label records from key files, and drop the unlabelled copy of a record that another file labels."""
    if all(example.label is not None for _, example in entries):
        return entries
    labelled = {(e.id, e.text): file for file, e in entries if e.label is not None}
    answers = {id: label for key in keys for id, label in key.answers.items()}
    return [
        (file, replace(e, label=answers[e.id]) if e.label is None and e.id in answers else e)
        for file, e in entries
        if e.label is not None or labelled.get((e.id, e.text), file) == file
    ]


def _with_unique_ids(entries: Sequence[tuple[str, Example]], remarks: list[str]) -> tuple[Example, ...]:
    """Files that share a part may each count from 1; then the file's name goes before the id."""
    if len({example.id for _, example in entries}) == len(entries):
        return tuple(example for _, example in entries)
    remarks.append(f"Ids repeat across {some(dict.fromkeys(f for f, _ in entries))}, so each has its file's name.")
    seen: Counter[str] = Counter()
    examples = []
    for file, example in entries:
        id = f"{file}:{example.id}"
        seen[id] += 1
        examples.append(replace(example, id=id if seen[id] == 1 else f"{id}:{seen[id]}"))
    return tuple(examples)


def with_test(base: Imported, extra: Imported | None = None) -> Imported:
    """Make all of `extra` the test part of `base`; its unlabelled examples stay unlabelled."""
    if extra is None:
        return base
    tasks = {task.name.casefold(): task for task in base.dataset.tasks}
    remarks = base.remarks + extra.remarks
    if replaced := sum(len(task.test) for task in tasks.values()):
        remarks.append(f"The test file replaces the data's own {counted(replaced, 'test example')}.")
    tasks = {key: replace(task, test=()) for key, task in tasks.items()}
    for source in extra.dataset.tasks if tasks else ():
        key = source.name.casefold()
        unnamed = source.name == extra.dataset.name or base.dataset.tasks[0].name == base.dataset.name
        if len(tasks) == len(extra.dataset.tasks) == 1 and unnamed:
            key = next(iter(tasks))
        if key not in tasks:
            choices = some((task.name for task in tasks.values()), 10)
            raise RelSimError(f"The test examples of {source.name!r} belong to none of the tasks: {choices}.")
        if not source.train + source.test:
            remarks.append(f"{source.name}: the test file has no labels, so it can be predicted but not scored.")
        test = [("train", e) for e in source.train] + [("test", e) for e in source.test]
        unlabelled = [("train", e) for e in tasks[key].unlabelled] + [("test", e) for e in source.unlabelled]
        tasks[key] = replace(
            tasks[key], test=_with_unique_ids(test, remarks), unlabelled=_with_unique_ids(unlabelled, remarks)
        )
    dataset = identified(replace(base.dataset, tasks=tuple(in_one_case(task, remarks) for task in tasks.values())))
    return Imported(dataset, base.problems + extra.problems, remarks)
