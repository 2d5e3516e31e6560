"""Random labels must score 50: `python -m benchmarks.random_labels [SYSTEM...] [--balanced]`.

Each run draws sentences from the sample and labels them by a fair coin or, with `--balanced`, half and half.
"""

import os
import sys
import tempfile
from dataclasses import replace

import numpy as np

from benchmarks._shared import report
from relsim_core import evaluate, load_dataset
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.evaluation.significance import interval
from relsim_core.models.config import Config
from relsim_core.models.registry import SYSTEMS

RUNS = 50


def random_task(pool: list[Example], size: int, copies: int, balanced: bool, seed: int) -> Task:
    random = np.random.default_rng([seed, size, copies])
    rows = random.choice(len(pool), size, replace=False)
    sides = np.arange(size) % 2 if balanced else random.integers(2, size=size)
    drawn = [replace(pool[row], label="ab"[side]) for row, side in zip(rows, sides, strict=True)]
    # Each copy is a document of its own, as a repeated row of a table is.
    return Task("random", tuple(replace(x, id=str(n), document=str(n)) for n, x in enumerate(drawn * copies)))


def check(system: str, balanced: bool) -> None:
    pool = list(load_dataset("sample").examples)
    for size in (40, 140):
        for copies, rows in ((1, "rows"), (2, "rows, each twice")):
            tasks = (random_task(pool, size, copies, balanced, seed) for seed in range(RUNS))
            outcomes = [evaluate(Dataset("random", (task,)), Config(system)).outcomes[0] for task in tasks]
            above = sum(interval([outcome])[0] > 50 for outcome in outcomes)
            mean = float(np.mean([outcome.score for outcome in outcomes]))
            report(f"{system}, {size} {rows}: mean accuracy", mean, f"with {above} of {RUNS} intervals above 50")


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.setdefault("RELSIM_HOME", home)
        for system in [name for name in sys.argv[1:] if name in SYSTEMS] or ("neighbours", "kernel", "maxent"):
            check(system, "--balanced" in sys.argv)


if __name__ == "__main__":
    main()
