"""Timing, scratch workspaces and large synthetic data for the benchmarks."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.mining.evidence import Vectors, pair_key
from relsim_core.mining.masked import MaskedSource
from relsim_core.workspace.downloads import fetch
from relsim_core.workspace.library import save_dataset
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.store import Workspace


def public_data() -> Path:
    if "RELSIM_TEST_DATA" not in os.environ:
        sys.exit("Set RELSIM_TEST_DATA to the folder of public data (docs/development.md).")
    return Path(os.environ["RELSIM_TEST_DATA"])


def datasets() -> dict[str, str]:
    """The sample, both benchmarks, and one that nothing was tuned to."""
    named = {name: name for name in ("sample", "semeval2007", "semeval2010")}
    return {**named, "kbp37.txt": str(public_data() / "formats/kbp37.txt")}


@contextmanager
def scratch_workspace() -> Iterator[Path]:
    """An empty workspace with both benchmarks in it."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["RELSIM_HOME"] = home
        for name in ("semeval2007", "semeval2010"):
            fetch(name, public_data() / name, Workspace.default())
        yield Path(home)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def command(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "relsim_core.cli", *map(str, arguments)], check=True, capture_output=True)


def report(what: str, value: float | str, unit: str = "s") -> None:
    text = value if isinstance(value, str) else f"{value:.3g}" if value < 100 else f"{value:,.0f}"
    print(f"{what:<68}{text:>9} {unit}", flush=True)


def save_large_dataset(name: str, size: int) -> None:
    """Cross the nouns of SemEval-2010 examples that share a label.

    Mining that many pairs takes hours, so each new pair's paraphrases are a random blend of its two parents'.
    """
    random, source = np.random.default_rng(0), MaskedSource()
    train = load_dataset("semeval2010").tasks[0].train
    by_label: dict[str | None, list[Example]] = {}
    for example in train:
        by_label.setdefault(example.label, []).append(example)
    firsts = [train[i] for i in random.integers(len(train), size=size)]
    seconds_ = [by_label[x.label][random.integers(len(by_label[x.label]))] for x in firsts]
    crossed = [
        replace(Example.from_pair(a.modifier, b.head, a.label), id=str(i))
        for i, (a, b) in enumerate(zip(firsts, seconds_, strict=True))
    ]
    mined = source.evidence([x.pair for x in train]).paraphrases
    halves = [mined.matrix([pair_key(x.pair) for x in parents]) for parents in (firsts, seconds_)]
    for half in halves:
        half.data *= random.random(half.nnz) < 0.6
    blend = (halves[0] + halves[1]).tocsr()
    blend.eliminate_zeros()
    rows = {pair_key(x.pair): row for row, x in enumerate(crossed)}
    source._cache("paraphrases").add(Vectors(list(rows), mined.terms, blend[list(rows.values())]))
    save_dataset(Dataset(name, (Task(name, tuple(crossed)),)), Workspace.default())
