"""Labels that differ only in letter case, as when a spreadsheet saves `true` as `TRUE`."""

from dataclasses import replace

from relsim_core.data.checks import commonest_first
from relsim_core.data.dataset import Example, Task
from relsim_core.wording import some

AS_WRITTEN = "label as written"


def in_one_case(task: Task, remarks: list[str]) -> Task:
    """Each such label takes the spelling commonest in training, and keeps its own as a note."""
    usual: dict[str, str] = {}
    changed = {}
    for label in (row.label for row in commonest_first(task)):
        if usual.setdefault(label.casefold(), label) != label:
            changed[label] = usual[label.casefold()]
    if not changed:
        return task
    remarks.append(f"{task.name}: read {some(f'{old!r} as {new!r}' for old, new in changed.items())}.")

    def respelled(example: Example) -> Example:
        if example.label not in changed:
            return example
        notes = example.notes if AS_WRITTEN in dict(example.notes) else (*example.notes, (AS_WRITTEN, example.label))
        return replace(example, label=changed[example.label], notes=notes)

    return replace(task, train=tuple(map(respelled, task.train)), test=tuple(map(respelled, task.test)))
