"""A dataset of 100,000 rows in the workspace: import, load, label beside 100,000 events, update and export."""

import argparse
import csv
import os
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from benchmarks._shared import report, seconds
from relsim_core.annotation.actions import commit
from relsim_core.annotation.export import annotated
from relsim_core.data.markup import tagged
from relsim_core.data.writing import export
from relsim_core.workspace.corrections import corrected
from relsim_core.workspace.events import Event, Log
from relsim_core.workspace.importing import import_dataset, update_dataset
from relsim_core.workspace.judgements import judgements
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.store import Workspace


def write_table(path: Path, size: int, edited: bool = False) -> Path:
    """An edit fixes a typo in one row in a hundred, changes the label of another, and deletes a third."""
    examples = load_dataset("sample-multiway").examples
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["sentence", "label"])
        for number in range(size):
            example, kind = examples[number % len(examples)], number % 100 if edited else None
            sentence = f"{tagged(example)} {'Seen' if kind == 0 else 'Sene'} in report {number}."
            if kind != 2:
                writer.writerow([sentence, "Other" if kind == 1 else example.label])
    return path


def timed(what: str, work: Callable[[], object]) -> None:
    start = time.process_time()
    wall = seconds(work)
    report(f"{what} ({time.process_time() - start:.2f} s of processor)", wall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    size = parser.parse_known_args()[0].size
    with tempfile.TemporaryDirectory() as home:
        os.environ["RELSIM_HOME"] = home
        workspace, table = Workspace.default(), write_table(Path(home) / "rows.csv", size)
        timed(f"Load {size:,} rows from their file", lambda: load_dataset(table))
        timed("Import them", lambda: import_dataset(table))
        timed("Load them from the workspace", lambda: load_dataset("rows"))
        dataset = load_dataset("rows")
        uids = [example.uid for example in dataset.examples]
        Log(workspace, dataset.id).append(*(Event("label", uid, "Other", "ann") for uid in uids))

        def label() -> None:
            action = {"dataset": dataset.id, "annotator": "me", "kind": "label", "key": uids[0], "label": "Other"}
            commit(workspace, [{"token": uuid.uuid4().hex, **action}])  # type: ignore[typeddict-item]

        def write_export() -> None:
            result = annotated(workspace, dataset, annotators=True)
            export(result.dataset, "csv", result.columns)

        report(f"Write a label beside {size:,} events", 1000 * seconds(label, 21), "ms")
        timed("Read the log and count its votes", lambda: judgements(workspace, dataset))
        timed("The same after one more label", lambda: (label(), judgements(workspace, dataset)))
        timed("Apply the log", lambda: corrected(workspace, dataset))
        timed("Export with annotators", write_export)
        edited = write_table(Path(home) / "edited.csv", size, edited=True)
        timed("Update from a file with 3% of its rows edited", lambda: update_dataset(edited, "rows"))


if __name__ == "__main__":
    main()
