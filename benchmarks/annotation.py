"""On SemEval-2010: the wait after a key press, what the default queue saves, and what the audit finds.

The first run also has the language model read every sentence. The audit is set beside cleanlab if that is installed.
"""

import argparse
import tempfile
from copy import deepcopy
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks._shared import public_data, time_enter
from relsim_core.annotation.features import context_map
from relsim_core.annotation.learner import Learner
from relsim_core.annotation.queues import upcoming
from relsim_core.commands._output import progress_bar
from relsim_core.data.dataset import Dataset, Example, Task
from relsim_core.data.writing import export
from relsim_core.encoder.context import encode_missing
from relsim_core.encoder.language_model import DEFAULT_MODEL
from relsim_core.evaluation.audit import suspects
from relsim_core.models.kernel.ridge import LowRankRidge
from relsim_core.models.kernel.system import Kernel
from relsim_core.paths import cache_dir
from relsim_core.workspace.judgements import Judgements, Visit
from relsim_core.workspace.loading import load_dataset
from tests.browser.harness import Server, chromium, new_tab

BATCH = 10
NOISE = 0.05


def key_presses(task: Task, count: int) -> None:
    """With all but 500 training labels hidden, so that the default queue has a large pool to choose from."""
    with tempfile.TemporaryDirectory() as home:
        # A scratch log, but the real cache.
        (Path(home) / "cache").symlink_to(cache_dir())
        part = Task(task.name, task.train[:500], task.test, hidden(task.train[500:]))
        (pool := Path(home) / "pool.jsonl").write_bytes(export(Dataset(task.name, (part,)), "opennre").content)
        with Server(home, pool) as server, chromium() as browser:
            time_enter(new_tab(browser), f"{server.url}/Annotate", ".suggestion", "key", count, pause=300)


def hidden(examples: tuple[Example, ...]) -> tuple[Example, ...]:
    return tuple(replace(example, label=None) for example in examples)


def simulate(task: Task, ridge: LowRankRidge, start: list[int], count: int) -> list[int]:
    """Answer the default queue with the true labels. It is reordered every `BATCH` labels, not each as on the page."""
    pool = Task(task.name, (), (), hidden(task.train))
    learner, said, chosen, rows = Learner(pool, deepcopy(ridge), task.metric), Judgements(), [], start
    while len(chosen := chosen + rows) < count:
        for example in (task.train[row] for row in rows):
            said.final[example.uid], said.seen["me"][example.uid] = str(example.label), Visit(0, False)
        learner.update(said.final)
        rows = upcoming("uncertain", pool, said, "me", learner, BATCH).rows
    return chosen[:count]


def queue_against_random(task: Task, seeds: int) -> None:
    gold = [str(example.label) for example in task.test]

    def score(rows: list[int]) -> float:
        return task.metric.score(gold, Kernel().fit([task.train[row] for row in rows]).classify(task.test).labels)

    ridge = context_map(task.train, DEFAULT_MODEL)
    scores: dict[str, list[float]] = {"default queue, 1,000": [], "random order, 1,000": [], "random order, 2,000": []}
    for seed in range(seeds):
        order = np.random.default_rng(seed).permutation(len(task.train)).tolist()
        picks = simulate(task, ridge, order[:BATCH], 1000), order[:1000], order[:2000]
        for found, rows in zip(scores.values(), picks, strict=True):
            found.append(score(rows))
    for title, found in scores.items():
        each = ", ".join(f"{value:.1f}" for value in found)
        print(f"kernel's test macro-F1, {title} labels: {np.mean(found):.1f} (by seed: {each})")


def audit_against_cleanlab(task: Task, seeds: int) -> None:
    count = round(NOISE * len(task.train))
    shares: dict[str, list[float]] = {}
    for seed in range(seeds):
        random, train = np.random.default_rng(seed), list(task.train)
        corrupted = random.choice(len(train), count, replace=False)
        for row in corrupted:
            others = [label for label in task.labels if label != train[row].label]
            train[row] = replace(train[row], label=str(random.choice(others)))
        held_out = Kernel().fit(train).held_out()
        rankings = {"relsim audit": [suspect.position for suspect in suspects(train, held_out)]}
        if find_spec("cleanlab"):
            from cleanlab.filter import find_label_issues

            given = np.array([held_out.classes.index(str(example.label)) for example in train])
            for method in ("self_confidence", "normalized_margin"):
                rankings[f"cleanlab find_label_issues, {method}"] = find_label_issues(
                    given, held_out.probabilities, return_indices_ranked_by=method, n_jobs=1
                )
        for name, ranking in rankings.items():
            shares.setdefault(name, []).append(100 * np.isin(ranking[:count], corrupted).sum() / count)
    for name, found in shares.items():
        each = ", ".join(f"{value:.1f}" for value in found)
        print(f"Corrupted among the top {count}, {name}: {np.mean(found):.1f}% (by seed: {each})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="five seeds rather than one")
    parser.add_argument("--seeds", type=int)
    parser.add_argument("--only", choices=["keys", "queue", "audit"])
    arguments = parser.parse_args()
    seeds = arguments.seeds or (5 if arguments.full else 1)
    (task,) = load_dataset(public_data() / "semeval2010").tasks
    with progress_bar() as progress:
        encode_missing(task.examples, DEFAULT_MODEL, progress)
    if arguments.only in (None, "keys"):
        key_presses(task, 30)
    if arguments.only in (None, "queue"):
        queue_against_random(task, seeds)
    if arguments.only in (None, "audit"):
        audit_against_cleanlab(task, seeds)


if __name__ == "__main__":
    main()
