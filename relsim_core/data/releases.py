"""The two public benchmarks: their archives, the files that matter, and how to know them by content."""

import hashlib
import re
from dataclasses import dataclass, replace

from relsim_core.data.dataset import Dataset
from relsim_core.data.files import File


@dataclass(frozen=True)
class Release:
    title: str
    archive: str
    sha256: str
    credit: str
    files: tuple[str, str]
    """Patterns for the names of the training files and of the labelled test files."""
    sizes: tuple[int, int]
    content_digest: str


RELEASES = {
    "semeval2007": Release(
        "SemEval-2007 Task 4",
        "SemEval2007-Task4.tar.gz",
        "8e29352b80b401d427dae84dee16886280b3f68951b55732e23071416541cfd2",
        "SemEval-2007 Task 4: Girju, Hearst, Nakov, Nastase, Szpakowicz, Turney and Yuret. CC BY-SA 2.5.",
        (r"relation-\d-train\.txt", r"relation-\d-score\.txt"),
        (980, 549),
        "27cf8bf1c5208a53170431d7",
    ),
    "semeval2010": Release(
        "SemEval-2010 Task 8",
        "SemEval2010_task8_all_data.tar.gz",
        "3f178254f03484075d13578812ad92e180f957fc4bc1295eb7749f740ba4fd64",
        "SemEval-2010 Task 8: Hendrickx, Kim, Kozareva, Nakov, Ó Séaghdha, Padó, Pennacchiotti, Romano and "
        "Szpakowicz. CC BY 3.0.",
        (r"TRAIN_FILE\.TXT", r"TEST_FILE_FULL\.TXT"),
        (8000, 2717),
        "22c8ae001a567e3b275df9f5",
    ),
}
_IN_RELEASE = re.compile(
    r"(SemEval2010_task8_(scorer|training|testing)[^/]*/[^/]*|trial/data|relation-\d-test|TEST_FILE\w*|README)\.txt$",
    re.IGNORECASE,
)


def release_files(files: list[File]) -> list[File]:
    """Leave out a release's files that only repeat or describe its training and key files."""
    for release in RELEASES.values():
        train, test = (
            [file for file in files if re.fullmatch(pattern, file.name.rpartition("/")[2], re.IGNORECASE)]
            for pattern in release.files
        )
        if train and len(train) == len(test):
            wanted = {file.name for file in train + test}
            return [file for file in files if file.name in wanted or not _IN_RELEASE.search(file.name)]
    return files


def content_digest(dataset: Dataset) -> str:
    """The same whatever the format, the ids and the order."""
    several = len(dataset.tasks) > 1
    rows = sorted(
        f"{task.name if several else ''}\t{part}\t{e.modifier_span}{e.head_span}{e.label}\t{e.text}"
        for task in dataset.tasks
        for part, examples in (("train", task.train), ("test", task.test))
        for e in examples
    )
    return hashlib.blake2b("\n".join(rows).encode(), digest_size=12).hexdigest()


def identified(dataset: Dataset) -> Dataset:
    """With `benchmark` set, and the credit with it, just when the labelled examples are a whole benchmark."""
    sizes = (sum(len(task.train) for task in dataset.tasks), sum(len(task.test) for task in dataset.tasks))
    for name, release in RELEASES.items():
        if sizes == release.sizes and content_digest(dataset) == release.content_digest:
            tasks = dataset.tasks if len(dataset.tasks) > 1 else (replace(dataset.tasks[0], name=name),)
            return replace(dataset, tasks=tasks, credit=release.credit, benchmark=name)
    return replace(dataset, benchmark=None)
