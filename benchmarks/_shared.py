"""Timing, scratch workspaces and large synthetic data for the benchmarks."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import psutil
from playwright.sync_api import Page

from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.evaluation.runs import Run
from relsim_core.mining.evidence import Vectors, pair_key
from relsim_core.mining.masked import MaskedSource
from relsim_core.models.base import System
from relsim_core.paths import cache_dir
from relsim_core.workspace.downloads import fetch
from relsim_core.workspace.library import save_dataset
from relsim_core.workspace.loading import load_dataset
from relsim_core.workspace.store import Workspace

# Fills `waits` with the milliseconds from each key to the frame that shows the next item, and to its saving.
_TIME_KEYS = """(desk, name) => {
  window.waits = { next: [], saved: [], busy: 0 };
  let shown = desk.dataset[name], unsaved = false;
  new MutationObserver(() => {
    const start = window.pressed;
    if (desk.dataset[name] && desk.dataset[name] !== shown) {
      [shown, unsaved] = [desk.dataset[name], true];
      waits.busy += desk.dataset.busy === "true";
      requestAnimationFrame(() => setTimeout(() => waits.next.push(performance.now() - start)));
    } else if (unsaved && desk.dataset.unsaved === "0") {
      unsaved = false;
      waits.saved.push(performance.now() - start);
    }
  }).observe(desk, { attributes: true });
}"""


def public_data() -> Path:
    if "RELSIM_TEST_DATA" not in os.environ:
        sys.exit("Set RELSIM_TEST_DATA to the folder of public data (docs/development.md).")
    return Path(os.environ["RELSIM_TEST_DATA"])


def datasets() -> dict[str, str]:
    """The sample, both benchmarks, and one that nothing was tuned to."""
    named = {name: name for name in ("sample", "semeval2007", "semeval2010")}
    return {**named, "kbp37.txt": str(public_data() / "formats/kbp37.txt")}


@contextmanager
def scratch_workspace(*warm: str) -> Iterator[Path]:
    """An empty workspace with both benchmarks in it, and a copy of these folders of your own cache."""
    own_cache = cache_dir()
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, RELSIM_HOME=home):
        for folder in warm:
            if (own_cache / folder).exists():
                shutil.copytree(own_cache / folder, cache_dir() / folder)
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


def peak_gigabytes(pid: int | None = None) -> float:
    """Of a process, by default this one. Off Linux, what it holds now: `getrusage` would count its parent's peak."""
    process = psutil.Process(pid)
    if sys.platform != "linux":
        return process.memory_info().rss / 1e9
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def refit_seconds(task: Task, system: System, rows: Sequence[int]) -> float:
    """From a wrong label at one of these training `rows` to the new score, as the app goes: the median."""
    before = Run.fit(task, system)
    before.outcome()

    def refit(row: int) -> float:
        other = next(label for label in task.labels if label != task.train[row].label)
        train = (*task.train[:row], replace(task.train[row], label=other), *task.train[row + 1 :])
        return seconds(lambda: Run.fit(replace(task, train=train), system).outcome().score)

    return statistics.median(map(refit, rows))


def time_enter(page: Page, url: str, ready: str, item: str, count: int, pause: int) -> dict[str, Any]:
    """Open a desk, wait for the selector `ready`, and press Enter `count` times, `pause` milliseconds apart.

    `item` names the data attribute that says what the desk shows.
    """
    page.add_init_script('addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true)')
    page.goto(url)
    page.locator(ready).first.wait_for()
    page.locator(".desk").evaluate(_TIME_KEYS, item)
    for _ in range(count):
        page.keyboard.press("Enter")
        page.locator('.desk[data-unsaved="0"]').wait_for()
        page.wait_for_timeout(pause)
    waits = page.evaluate("waits")
    for title, times in (("the next item", waits["next"]), ("confirmed on disk", waits["saved"])):
        report(f"Enter to {title}, median of {len(times)}", statistics.median(times), "ms")
        report(f"Enter to {title}, worst", max(times), "ms")
    return waits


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
