"""The neighbours system on SemEval-2010, beside scikit-learn on the same similarities.

`--full` adds 20,000 and 80,000 synthetic examples.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from unittest import mock

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from benchmarks._shared import peak_gigabytes, refit_seconds, report, save_large_dataset, scratch_workspace, seconds
from relsim_core import Neighbours, Weights, load_dataset
from relsim_core.data.dataset import Task
from relsim_core.evaluation.runs import Run
from relsim_core.models.base import HELD_OUT
from relsim_core.models.memo import Memo
from relsim_core.models.neighbours import shortlist
from relsim_core.models.neighbours.weights import Setting, grid

_SAMPLED_POINTS = 5


def main() -> None:
    with scratch_workspace():
        Neighbours().fit(load_dataset("sample-multiway").tasks[0].train)
        task = load_dataset("semeval2010").tasks[0]
        system = Neighbours(weights=Weights()).fit(task.train)
        report("similarities and pruning, train against train", seconds(system.rescore))
        report("the same, test against train", seconds(partial(system.rescore, task.test)))
        kept = len(system.space_.candidates(HELD_OUT, 1, False).positions)
        report("candidates kept an example, k = 1", kept / len(task.train), "")
        report("the new score after a corrected label", 1000 * refit_seconds(task, Neighbours(), range(5)), "ms")
        _against_scikit_learn(system, task.test)
        nine = system.at(Setting(k=9))
        report("k = 9: similarities and pruning", seconds(nine.rescore))
        report("k = 9: the 726-point search", seconds(nine.grid_scores))
        del system, nine
        _honest_estimate(task)
        for size in (20_000, 80_000) if "--full" in sys.argv else ():
            save_large_dataset(f"large-{size}", size)
            # A process of its own, so that its peak memory is the fit's.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(many_examples, f"large-{size}").result()


def many_examples(name: str) -> None:
    """Tuning on all but 1,000, and what the shortlists cost on those."""
    examples = load_dataset(name).tasks[0].train
    train, test, system = examples[1000:], examples[:1000], Neighbours()
    report(f"{len(examples):,} examples: fit and tune", seconds(partial(system.fit, train)))
    report("  peak memory", peak_gigabytes(), "GB")
    found, score = system.nearest(test).similarities[:, 0], system.rescore(test)
    with mock.patch.object(shortlist, "EXACT_UP_TO", len(train)):
        exact = system.at(system.setting_)
        exact.space_ = replace(system.space_, _found=Memo(1))
        wait = seconds(partial(exact.rescore, test))
        report("  comparing all with all instead, extrapolated from 1,000", wait * len(train) / len(test))
        is_same = np.isclose(found, exact.nearest(test).similarities[:, 0], atol=1e-5)
        report("  nearest neighbours that the shortlists find", 100 * is_same.mean(), "%")
        report("  score with the shortlists; without", f"{score:.1f}; {exact.rescore(test):.1f}", "")


def _honest_estimate(task: Task) -> None:
    """Each time on a fresh fit, so that only the cache on disk helps."""
    for what in ("with its similarities", "similarities cached"):
        run = Run.fit(replace(task, test=()), Neighbours())
        report(f"the honest estimate, tuned in each of five folds: {what}", seconds(run.honest_estimate))


def _against_scikit_learn(system: Neighbours, test: tuple) -> None:
    space, size = system.space_, len(system.train_)
    theirs = KNeighborsClassifier(1, metric="precomputed")
    dense = space.similarities(space.encode(HELD_OUT, False), slice(0, size)).astype(np.float32)
    dense_test = space.similarities(space.encode(test, False), slice(0, len(test))).astype(np.float32)

    def distances(similarities: np.ndarray, weights: Weights) -> np.ndarray:
        shares = (weights.coefficients() / weights.coefficients().sum()).astype(np.float32)
        return 2e6 - np.tensordot(shares, similarities, 1)

    def their_time(similarities: np.ndarray, weights: Weights) -> float:
        """Only their `predict` is timed: mixing the channels and scoring, which ours includes, come free."""
        mixed = distances(similarities, weights)
        return seconds(lambda: theirs.predict(mixed), 3)

    theirs.fit(distances(dense, Weights()), system.targets_)
    agreeing = theirs.predict(distances(dense, Weights())) == system.held_out().chosen
    report("leave-one-out answers on which the two agree", 100 * agreeing.mean(), "%")
    their_one = np.mean([their_time(dense, weights) for weights in grid()[:: len(grid()) // _SAMPLED_POINTS + 1]])
    timings = {
        "one setting, test": (seconds(lambda: system.rescore(test), 51), their_time(dense_test, Weights())),
        "one setting, leave-one-out": (seconds(system.rescore, 51), their_one),
        f"726-point search (theirs from {_SAMPLED_POINTS} points)": (seconds(system.tuned, 5), their_one * len(grid())),
    }
    for what, (ours, others) in timings.items():
        report(f"{what}: {1000 * ours:,.2f} ms against {1000 * others:,.0f} ms", others / ours, "x")


if __name__ == "__main__":
    main()
