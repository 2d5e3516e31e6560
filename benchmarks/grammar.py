"""Train the grammar, parse the dev trees and fit maxent, on one core and an empty workspace.

By default it trains on a fifth of the trees; `--full` trains on them all, and adds Jamison's tables.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from benchmarks._shared import public_data
from relsim_core.evaluation.runs import Run
from relsim_core.grammar.grammar import Grammar
from relsim_core.grammar.parser import Parser
from relsim_core.grammar.parses import SHIPPED_GRAMMAR
from relsim_core.grammar.scoring import score_trees
from relsim_core.grammar.training import train
from relsim_core.grammar.treebank import read_treebank
from relsim_core.models.maxent.system import MaxEnt
from relsim_core.papers.jamison import jamison_tables
from relsim_core.workspace.loading import load_dataset


def main(data: Path, full: bool) -> None:
    rows: list[dict] = []

    @contextmanager
    def timed(job: str) -> Iterator[dict]:
        row: dict = {"job": job, "result": ""}
        wall, cpu = time.perf_counter(), time.process_time()
        yield row
        rows.append(row | {"wall s": time.perf_counter() - wall, "CPU s": time.process_time() - cpu})

    with timed("read the treebank"):
        trees = read_treebank(data / "treebank" / "masc-train.mrg.gz")[:: 1 if full else 5]
    dev = read_treebank(data / "treebank" / "masc-dev.mrg.gz")
    with timed("load or compile the kernels"):
        Parser(train(trees[:20], 1)).parse(trees[0].words)
    with timed(f"train 4 cycles on {len(trees):,} trees"):
        trained = train(trees, 4, jobs=1)
    shipped = Grammar.load(SHIPPED_GRAMMAR)
    for name, grammar, jobs in (("that", trained, 1), ("shipped", shipped, 1), ("shipped, all cores", shipped, None)):
        with timed(f"parse dev: {name}") as row:
            parsed = list(Parser(grammar).parse_all([tree.words for tree in dev], jobs))
        scores, speed = score_trees(dev, parsed), len(dev) / rows[-1]["wall s"]
        rows[-1]["result"] = f"F1 {scores.f1:.2f}, tags {scores.tag_accuracy:.2f}, {speed:.0f} sentences/s"

    task = load_dataset(data / "semeval2010").tasks[0]
    with timed("maxent on SemEval-2010: fit and test") as row:
        system = MaxEnt().fit(task.train)
        row["result"] = f"macro-F1 {Run(task, system).outcome().score:.2f}"
    with timed("explain 100 predictions"):
        for example in task.test[:100]:
            system.explain(example)
    for opening in ("first", "second") if full else ():
        with timed(f"Jamison's tables, {opening} time"):
            jamison_tables(task)
    print(pd.DataFrame(rows).to_string(index=False, float_format="%.2f"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["RELSIM_HOME"] = home
        main(public_data(), "--full" in sys.argv)
