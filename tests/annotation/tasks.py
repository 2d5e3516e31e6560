"""Small datasets for the annotation tests, and what a user does with them."""

import csv
import uuid
from pathlib import Path

from relsim_core.annotation.actions import commit
from relsim_core.data.dataset import Dataset, Task
from relsim_core.data.markup import parse_tagged, tagged
from relsim_core.workspace.library import keep, save_dataset
from tests.running import invoke

CUES = {
    "Cause(e1,e2)": "caused",
    "Cause(e2,e1)": "came from",
    "Part(e1,e2)": "is part of",
    "Other": "stood near",
}


def sentence(number, labelled=True):
    """The words between the arguments give the label away."""
    label = list(CUES)[number % len(CUES)]
    text = f"The <e1>thing{number}</e1> {CUES[label]} the <e2>item{number}</e2>."
    return parse_tagged(text, str(number), label if labelled else None)


def make_task(train=24, test=8, unlabelled=12, name="toy"):
    examples = [sentence(i, i < train + test) for i in range(train + test + unlabelled)]
    return Task(name, tuple(examples[:train]), tuple(examples[train : train + test]), tuple(examples[train + test :]))


def keep_toy(workspace, task=None, **sizes):
    task = task or make_task(**sizes)
    return save_dataset(Dataset(task.name, (task,)), workspace)


def set_label(workspace, dataset, example, label, annotator="me", kind="label"):
    """As a key press on the desk does. Returns the token for `undo`."""
    keep(workspace, dataset)
    action = {"dataset": dataset.id, "annotator": annotator, "kind": kind, "key": example.uid, "label": label}
    (token,) = commit(workspace, [{"token": uuid.uuid4().hex, **action}])
    return token


def toy_rows(labelled=8, blank=4, ids=False, start=0):
    examples = [sentence(start + i, i < labelled) for i in range(labelled + blank)]
    return [({"id": e.id} if ids else {}) | {"sentence": tagged(e), "label": e.label or ""} for e in examples]


def write_rows(path, rows):
    Path(path).parent.mkdir(exist_ok=True)
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def read_rows(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def run(*arguments):
    """A command, in this process. Returns all that it printed."""
    result = invoke(*arguments)
    assert result.exit_code == 0, result.output
    return result.output


def exported(data, *options):
    run("export", data, "out.csv", *options)
    return read_rows("out.csv")


def column(rows, name="label"):
    return [row.get(name, "") for row in rows]
