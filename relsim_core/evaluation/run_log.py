"""Every evaluation with its signature and its predictions, so that any two can be compared later."""

import io
import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from relsim_core.data.dataset import Example
from relsim_core.errors import RelSimError
from relsim_core.evaluation.signature import Signature
from relsim_core.evaluation.tables import Table
from relsim_core.models.predictions import Predictions
from relsim_core.workspace.store import Workspace

FORMAT_VERSION = 1
END_TO_END = "strict micro-F1 with the mentions found"
"""The metric in the signature of a run that had only the bare sentences."""
_FILE = "runs.sqlite"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset TEXT NOT NULL,
    signature TEXT NOT NULL,
    time TEXT NOT NULL,
    note TEXT NOT NULL,
    details TEXT NOT NULL,
    predictions BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS runs_by_signature ON runs (dataset, signature);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_ROW = "SELECT number, dataset, time, note, details FROM runs"


@dataclass(frozen=True)
class RecordedRun:
    name: str
    """Of the system, or of the file of predictions."""
    signature: Signature
    score: float | None
    """None, as is the interval, for predictions that answer only unlabelled examples."""
    low: float | None
    high: float | None
    outside: bool = False
    """Whether the predictions are the user's own."""
    own_command: str = ""
    """A command that needs no run log, if there is one."""
    inputs: dict[str, Any] = field(default_factory=dict)
    """What it takes to make the run again."""
    dataset_id: str = ""
    number: int = 0
    """From 1, once recorded. A number is never given again."""
    time: str = ""
    note: str = ""

    @property
    def is_end_to_end(self) -> bool:
        return self.signature.metric == END_TO_END

    @property
    def is_comparable(self) -> bool:
        """Whether it answers the examples that the data is scored on."""
        return self.score is not None and not self.is_end_to_end

    @property
    def title(self) -> str:
        return f"run {self.number}: {self.name}" if self.number else self.name

    @property
    def summary(self) -> str:
        """Enough to tell it from the others in a list."""
        what = self.name if self.outside or self.is_end_to_end else self.signature.config
        return ", ".join(filter(None, [f"run {self.number}: {what}", self.note]))

    @property
    def command(self) -> str:
        if self.own_command or not (self.number and self.inputs):
            return self.own_command
        return f"relsim runs repeat {self.number}"

    def provenance(self) -> dict[str, Any]:
        """The keys that go with a score in JSON."""
        return {
            "run": self.number or None,
            "signature": self.signature.text,
            "command": self.command or None,
            "warning": self.signature.warning or None,
        }

    def provenance_text(self) -> str:
        lines = {
            "": self.signature.warning,
            "Recorded as run ": str(self.number or ""),
            "Signature: ": self.signature.text,
            "Reproduce: ": self.command,
        }
        return "\n".join(start + text for start, text in lines.items() if text)

    def to_text(self) -> str:
        score = "no score"
        if self.score is not None:
            score = f"{self.signature.metric} ({self.signature.split}) {self.score:.2f}"
            score += f", 95% interval {self.low:.2f} to {self.high:.2f}"
        return "\n".join(filter(None, [f"{self.name}: {score}", self.note, self.provenance_text()]))

    def to_dict(self) -> dict[str, Any]:
        scores = {"score": self.score, "low": self.low, "high": self.high}
        return {"name": self.name, **scores, "time": self.time, "note": self.note, **self.provenance()}


@dataclass(frozen=True)
class RunLog:
    workspace: Workspace

    def record(self, run: RecordedRun, examples: Sequence[Example], predictions: Predictions) -> RecordedRun:
        """A run that repeats an earlier one, in signature and answers, is that one, unless both have their own note."""
        packed = _pack(examples, predictions)
        with self._writing() as database:
            twins = database.execute(
                f"{_ROW} WHERE dataset = ? AND signature = ? AND predictions = ? ORDER BY number DESC",
                (run.dataset_id, run.signature.text, packed),
            )
            for twin in map(_from_row, twins.fetchall()):
                if not run.note or twin.note in ("", run.note):
                    note = run.note or twin.note
                    # A run made in Python has no command, and its twin may.
                    kept = replace(run if run.inputs else twin, number=twin.number, time=twin.time, note=note)
                    if kept != twin:
                        update = "UPDATE runs SET note = ?, details = ? WHERE number = ?"
                        database.execute(update, (note, _details(kept), twin.number))
                    return kept
            time = datetime.now(UTC).isoformat(timespec="seconds")
            values = (run.dataset_id, run.signature.text, time, run.note, _details(run), packed)
            number = database.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid
        return replace(run, number=int(number or 0), time=time)

    def runs(self, dataset_id: str | None = None, outside: bool | None = None) -> list[RecordedRun]:
        """The newest first. By default those of every dataset."""
        with self._reading() as database:
            rows = database.execute(
                f"{_ROW} WHERE :id IS NULL OR dataset = :id ORDER BY number DESC", {"id": dataset_id}
            )
            return [run for run in map(_from_row, rows) if outside in (None, run.outside)]

    def run(self, number: int) -> RecordedRun:
        return _from_row(self._row(f"{_ROW} WHERE number = ?", number))

    def predictions(self, number: int, examples: Sequence[Example]) -> Predictions:
        """In the order of `examples`. One whose text or arguments changed since has no answer."""
        details, packed = self._row("SELECT details, predictions FROM runs WHERE number = ?", number)
        return replace(_unpack(packed, examples), origin=json.loads(details)["name"])

    def removals(self) -> int:
        """How many runs were removed. Until that changes, a number that was given stands."""
        given_less_kept = "SELECT (SELECT total(seq) FROM sqlite_sequence) - count(*) FROM runs"
        with self._reading() as database:
            return database.execute(given_less_kept).fetchone()[0]

    def set_note(self, number: int, note: str) -> None:
        self.run(number)
        with self._writing() as database:
            database.execute("UPDATE runs SET note = ? WHERE number = ?", (note.strip(), number))

    def remove(self, number: int) -> None:
        self.run(number)
        with self._writing() as database:
            database.execute("DELETE FROM runs WHERE number = ?", (number,))

    def _row(self, query: str, number: int) -> tuple[Any, ...]:
        with self._reading() as database:
            row = database.execute(query, (str(number),)).fetchone()
        if row is None:
            raise RelSimError(f"There is no run {number}. `relsim runs` lists them.")
        return row

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connection(str(self.workspace.folder() / _FILE)) as database:
            database.execute("BEGIN IMMEDIATE")
            yield database
            database.execute("COMMIT")

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        path = self.workspace.path(_FILE)
        with self._connection(str(path) if path.exists() else ":memory:") as database:
            yield database

    @contextmanager
    def _connection(self, path: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise RelSimError(f"{path} was written by a newer RelSim. Upgrade RelSim to open it.")
                if not version:
                    database.executescript(_SCHEMA)
                yield database
        except sqlite3.Error as error:
            raise RelSimError(f"The run log {path} could not be used: {error}.") from error


def runs_table(runs: Sequence[RecordedRun]) -> Table:
    rows = [
        {
            "run": run.number,
            "time (UTC)": run.time[:16].replace("T", " "),
            "data": run.signature.data,
        }
        | {"config": run.signature.config, "split": run.signature.split, "metric": run.signature.metric}
        | {"score": run.score, "low": run.low, "high": run.high, "note": f"{run.note} {run.signature.warning}".strip()}
        for run in runs
    ]
    frame = pd.DataFrame(rows).astype(dict.fromkeys(("score", "low", "high"), float))
    signatures, commands = [run.signature.text for run in runs], [run.command for run in runs]
    return Table("runs", "Recorded runs", frame, signatures=signatures, commands=commands, signed_by_row=True)


def _details(run: RecordedRun) -> str:
    return json.dumps({name: value for name, value in asdict(run).items() if name not in ("number", "time", "note")})


def _from_row(row: Sequence[Any]) -> RecordedRun:
    number, _, time, note, stored = row
    details = json.loads(stored)
    return RecordedRun(
        **details | {"signature": Signature(**details["signature"])}, number=number, time=time, note=note
    )


def _pack(examples: Sequence[Example], predictions: Predictions) -> bytes:
    """Arrays in NumPy's format, one after another. Unlike a zip's, the bytes hold no time, so equal ones are twins."""
    names = {"classes": predictions.classes, "uids": [x.uid for x in examples], "keys": [x.key for x in examples]}
    probabilities = np.zeros(0) if predictions.probabilities is None else predictions.probabilities
    file = io.BytesIO()
    np.save(file, np.frombuffer(json.dumps(names).encode(), np.uint8))
    np.save(file, predictions.chosen.astype(np.int32))
    np.save(file, probabilities.astype(np.float32))
    return zlib.compress(file.getvalue(), 1)


def _unpack(packed: bytes, examples: Sequence[Example]) -> Predictions:
    file = io.BytesIO(zlib.decompress(packed))
    names, chosen, probabilities = json.loads(np.load(file).tobytes()), np.load(file), np.load(file)
    stored = Predictions(
        tuple(names["classes"]), chosen, probabilities if len(probabilities) else None, tuple(names["uids"])
    )
    # An answer belongs to what the model read. If a file's rows have moved, it is found again by that content.
    key_of = dict(zip(names["uids"], names["keys"], strict=True))
    uid_of = dict(zip(names["keys"], names["uids"], strict=True))
    keys = [example.key for example in examples]
    uids = [x.uid if key_of.get(x.uid) == key else uid_of.get(key, "") for x, key in zip(examples, keys, strict=True)]
    return replace(stored.select(uids), ids=tuple(example.uid for example in examples))
