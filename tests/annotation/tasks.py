"""Small tasks for the annotation tests."""

import uuid

from relsim_core.annotation.actions import commit
from relsim_core.annotation.scopes import scope_for
from relsim_core.data.dataset import Task
from relsim_core.data.markup import parse_tagged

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


def set_label(task, example, label, annotator="me"):
    """As a key press on the desk does. Returns the token for `undo`."""
    action = {"scope": scope_for(task), "annotator": annotator, "kind": "label", "key": example.key, "label": label}
    (token,) = commit([{"token": uuid.uuid4().hex, **action}])
    return token
