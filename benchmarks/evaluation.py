"""Intervals, the cause "label probably wrong" on planted errors, and a user's predictions in the app.

`--full` adds `maxent` to the planted errors.
"""

import sys
import tempfile
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import stats
from sklearn.metrics import f1_score

from benchmarks._shared import command, report, scratch_workspace, seconds
from relsim_core.data.answers import write_answers
from relsim_core.data.metric import Metric
from relsim_core.evaluation.causes import diagnose
from relsim_core.evaluation.runs import Outcome
from relsim_core.evaluation.scorers import Scored
from relsim_core.evaluation.significance import compare, interval
from relsim_core.evaluation.summary import evaluate
from relsim_core.models.config import Config
from relsim_core.workspace.loading import load_dataset
from tests.browser.harness import Server, chromium, new_tab, visit

_PLANTED, _SEEDS = 0.05, 5


def _answers(size: int, labels: int, skill: float, random: np.random.Generator, gold: np.ndarray) -> Scored:
    answers = np.where(random.random(size) < skill, gold, random.integers(labels, size=size))
    return Scored([f"P{label}" for label in gold], [f"P{label}" for label in answers], Metric("macro-f1"))


def resampling() -> None:
    random = np.random.default_rng(0)
    for size, labels in ((2717, 19), (100_000, 200)):
        gold = random.integers(labels, size=size)
        weak, strong = (_answers(size, labels, skill, random, gold) for skill in (0.5, 0.7))
        name = f"{size:,} answers, {labels} labels"
        report(f"{name}: an interval", seconds(lambda weak=weak: interval([weak])))
        report(f"{name}: a paired test", seconds(lambda weak=weak, strong=strong: compare([weak], [strong])))
        tracemalloc.start()
        compare([weak], [strong])
        report(f"{name}: its memory at the peak", tracemalloc.get_traced_memory()[1] / 2**20, "MB")
        tracemalloc.stop()
    gold = random.integers(19, size=2717)
    answers = np.where(random.random(2717) < 0.5, gold, random.integers(19, size=2717))

    def plain() -> None:
        def macro_f1(truth: np.ndarray, given: np.ndarray) -> float:
            return f1_score(truth, given, average="macro")

        stats.bootstrap((gold, answers), macro_f1, paired=True, n_resamples=2000, method="percentile")

    report("2,717 answers, 19 labels: scipy's bootstrap of scikit-learn's F1", seconds(plain))


def planted_errors(data: str, system: str) -> None:
    """One test label in twenty is swapped for another example's. The data's own mistakes count against the cause."""
    flagged = found = planted = on_negatives = 0
    for run in evaluate(load_dataset(data), Config.of(system)).runs:
        outcome = run.outcome()
        for seed in range(_SEEDS):
            random, examples = np.random.default_rng(seed), list(outcome.examples)
            rows = set(np.flatnonzero(random.random(len(examples)) < _PLANTED).tolist())
            for row in sorted(rows):
                others = [label for label in outcome.gold if label != outcome.gold[row]]
                examples[row] = replace(examples[row], label=others[random.integers(len(others))])
            spoiled = Outcome.of(examples, outcome.predictions, outcome.metric, outcome.part)
            # As for a user's predictions, which spares the weight grid that this cause does not use.
            errors = diagnose(run.system, spoiled, borrowed=True).errors
            doubted = {error.row for error in errors if "label probably wrong" in error.causes}
            flagged, found, planted = flagged + len(doubted), found + len(doubted & rows), planted + len(rows)
            on_negatives += sum(outcome.gold[row] == outcome.metric.negative for row in doubted - rows)
    name = f"{data}, {system}: label probably wrong"
    report(f"{name}, planted among {flagged} so called", 100 * found / max(flagged, 1), "%")
    report(f"{name}, found of {planted} planted", 100 * found / planted, "%")
    report(f"{name}, on untouched negatives", str(on_negatives), "")


def own_predictions(home: Path) -> None:
    task, random = load_dataset("semeval2010").tasks[0], np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder, Server(home, "semeval2010") as server, chromium() as browser:
        page, times = new_tab(browser), []
        visit(page, f"{server.url}/Errors")
        page.get_by_role("button", name="Add your predictions").click()
        for attempt in range(3):
            path = Path(folder, f"mine-{attempt}.tsv")
            answers = {x.id: str(x.label if random.random() < 0.8 else random.choice(task.labels)) for x in task.test}
            write_answers(path, answers)
            heading = f"; {sum(answers[x.id] != x.label for x in task.test):,} errors in"

            def upload(path: Path = path, heading: str = heading) -> None:
                page.locator("input[type=file]").set_input_files(path)
                page.wait_for_function("text => document.body.innerText.includes(text)", arg=heading, polling=20)

            times.append(seconds(upload))
        report(f"semeval2010: upload to its errors listed, median (first {times[0]:.2f})", float(np.median(times)))
        report(
            "semeval2010: relsim compare of two files",
            seconds(lambda: command("compare", "semeval2010", path, path.with_name("mine-0.tsv"))),
        )


if __name__ == "__main__":
    resampling()
    with scratch_workspace() as workspace:
        for system_name in ("neighbours", "maxent") if "--full" in sys.argv else ("neighbours",):
            planted_errors("semeval2010", system_name)
        own_predictions(workspace)
