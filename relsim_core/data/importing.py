"""From files to a dataset: read each file, then gather the documents and derive their tasks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from relsim_core.data.annotators import Copy, merge_annotators
from relsim_core.data.dataset import Dataset
from relsim_core.data.deriving import (
    declaring,
    derive,
    documented,
    pairing_chosen,
    with_unique_ids,
    without_cycle_collection,
)
from relsim_core.data.documents import NO_RELATION, Document, Schema
from relsim_core.data.files import File, unpack
from relsim_core.data.formats import brat
from relsim_core.data.formats.recognise import FORMAT_NAMES, Choices, read_file
from relsim_core.data.gathering import gather, with_answers, with_unique_names
from relsim_core.data.label_case import in_one_case, types_in_one_case
from relsim_core.data.pairs import task_of
from relsim_core.data.records import NotData, Problem, Reading
from relsim_core.data.releases import identified, release_files
from relsim_core.errors import RelSimError
from relsim_core.wording import counted, some

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
_NEGATIVE_SPELLINGS = {"norelation", "norel", "none", "na", "n/a", "negative", "unrelated"}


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


@without_cycle_collection()
def read_files(files: Iterable[tuple[str, bytes]], choices: Choices | None = None) -> Batch:
    """Read files of any format, given by name and content, archives included."""
    chosen = release_files(unpack(files))
    readings, others = brat.read_collection(chosen)
    batch = Batch(readings)
    for file in others:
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
    has_examples = any(reading.documents for reading in readings)
    meant_as_table = alone or file.name.lower().endswith(_TABLE_SUFFIXES)
    for reading in readings:
        if _is_unclear(reading) and (has_examples or not meant_as_table) and reading.file not in choices:
            batch.passed_over.append(reading.file)
        else:
            batch.readings.append(reading)


def _is_unclear(reading: Reading) -> bool:
    return reading.layout is not None and not reading.layout.complete


@without_cycle_collection()
def assemble(name: str, batch: Batch, unlinked: str | None = None, symmetric: Sequence[str] = ()) -> Imported:
    readings = batch.readings
    for reading in readings:
        if reading.layout and _is_unclear(reading):
            if len(reading.layout.names) == 1 and reading.format != "xlsx":
                raise RelSimError(
                    f"{reading.file} looks like plain text, with no arguments marked. Put <e1> and <e2> tags round "
                    "them, mark them on the Annotate page, or find relations with `relsim extract`."
                )
            found = some((name[:40] for name in reading.layout.names), 10)
            raise RelSimError(
                f"{reading.file}: cannot tell where the arguments are. No text has <e1> and <e2> tags, "
                f"and no two columns are named modifier and head (found: {found}). "
                "Tag or name them so, or pick the columns on the Data page or with `relsim convert --column`."
            )
    problems = [problem for reading in readings for problem in reading.problems]
    if not problems and not any(reading.documents for reading in readings):
        raise RelSimError(_why_empty(name, batch))
    remarks = _remarks_on_files(batch)
    copies, tables = gather(readings, remarks)
    documents = tuple(copy.document for copy in copies)
    dataset = Dataset(name, (), documents=documents, schema=_schema(readings, documents), tables=tables)
    dataset = pairing_chosen(dataset, unlinked, symmetric)
    copies = merge_annotators(with_answers(copies, readings), dataset.schema, remarks)
    documents = with_unique_ids(with_unique_names(copies, remarks))
    return _derived(dataset, documents, problems, remarks)


def _derived(dataset: Dataset, documents: Sequence[Document], problems: list[Problem], remarks: list[str]) -> Imported:
    documents = tuple(types_in_one_case(in_one_case(dataset.name, documents, remarks), remarks))
    types = sorted({mention.type for d in documents if not d.single_pair for mention in d.mentions} - {""})
    schema = dataset.schema._replace(mention_types=tuple(dict.fromkeys([*dataset.schema.mention_types, *types])))
    dataset = identified(derive(replace(dataset, documents=documents, schema=schema, benchmark=None)))
    return Imported(dataset, problems, [*remarks, *dataset.remarks])


def _remarks_on_files(batch: Batch) -> list[str]:
    """A remark that many files share, as the documents of a brat folder may, is made once."""
    files_by_remark: dict[str, list[str]] = {}
    for reading in batch.readings:
        for remark in reading.remarks:
            files_by_remark.setdefault(remark.removeprefix(f"{reading.file}: "), []).append(reading.file)
    remarks = [f"{some(files, 3)}: {remark}" for remark, files in files_by_remark.items()]
    if batch.passed_over:
        remarks.append(f"Not read as data: {some(batch.passed_over)}.")
    return remarks


def _schema(readings: list[Reading], documents: Sequence[Document]) -> Schema:
    """Unlinked pairs take the documents' own label for no relation, if they have one."""
    annotated = [document for document in documents if not document.single_pair]
    labels = sorted({r.label for document in annotated for r in document.relations if r.label})
    negatives = (label for label in labels if _squeezed(label) in _NEGATIVE_SPELLINGS)
    symmetric = sorted({label for reading in readings for label in reading.symmetric})
    return Schema(relations=declaring((), symmetric), negative=next(negatives, NO_RELATION))


def _squeezed(label: str) -> str:
    return label.casefold().replace("_", "").replace("-", "").replace(" ", "")


def _why_empty(name: str, batch: Batch) -> str:
    if any(reading.answers for reading in batch.readings):
        return f"{batch.readings[0].file} holds ids and labels, but no sentence with <e1> and <e2> tags."
    if batch.readings:
        remarks = [remark for reading in batch.readings for remark in reading.remarks]
        return " ".join([f"There are no examples in {some(r.file for r in batch.readings)}.", *remarks[:3]])
    return f"There are no examples in {name}. RelSim reads {FORMAT_NAMES}."


@without_cycle_collection()
def with_test(base: Imported, extra: Imported | None = None) -> Imported:
    """Make all of `extra` the test part of `base`, labelled or not."""
    if extra is None:
        return base
    problems = base.problems + extra.problems
    remarks = [remark for given in (base, extra) for remark in given.remarks if remark not in given.dataset.remarks]
    if not base.dataset.tasks:
        return Imported(base.dataset, problems, remarks)
    dataset, tests = documented(base.dataset), documented(extra.dataset)
    if replaced := sum(len(task.test) for task in dataset.tasks):
        remarks.append(f"The test file replaces the data's own {counted(replaced, 'test example')}.")
    for task in tests.tasks:
        if len(task.unlabelled) == len(task.examples):
            remarks.append(f"{task.name}: the test file has no labels, so it can be predicted but not scored.")
    kept = [document for document in dataset.documents if document.part != "test"]
    tasks = _matching_tasks(dataset, tests)
    copies = [Copy("train", "", document) for document in kept]
    for document in tests.documents:
        moved = document._replace(
            id=f"test:{document.id}",
            part="test",
            relations=tuple(relation._replace(task=tasks[relation.task]) for relation in document.relations),
            row=document.row and (len(dataset.tables) + document.row[0], document.row[1]),
        )
        copies.append(Copy("test", "", moved))
    schema = dataset.schema._replace(relations=declaring(dataset.schema.relations, sorted(tests.schema.symmetric)))
    dataset = replace(dataset, tables=dataset.tables + tests.tables, schema=schema)
    return _derived(dataset, with_unique_ids(with_unique_names(copies, remarks)), problems, remarks)


def _matching_tasks(dataset: Dataset, tests: Dataset) -> dict[str, str]:
    """For each task of the test documents, the dataset's, both named as in `Relation.task`."""
    own = dict.fromkeys([*dataset.schema.tasks, *map(task_of, dataset.documents)])
    theirs = dict.fromkeys(relation.task for document in tests.documents for relation in document.relations)
    if len(own) == len(theirs) == 1 and ("" in own or "" in theirs):
        return dict(zip(theirs, own, strict=True))
    by_name = {(task or dataset.name).casefold(): task for task in own}
    for task in theirs:
        if (task or tests.name).casefold() not in by_name:
            choices = some((task.name for task in dataset.tasks), 10)
            raise RelSimError(f"The test examples of {task or tests.name!r} belong to none of the tasks: {choices}.")
    return {task: by_name[(task or tests.name).casefold()] for task in theirs}
