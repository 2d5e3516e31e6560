"""The neighbours system on SemEval-2010, beside scikit-learn on the same similarities."""

from dataclasses import replace

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from benchmarks._shared import report, scratch_workspace, seconds
from relsim_core import Neighbours, Weights, load_dataset
from relsim_core.data.dataset import Task
from relsim_core.evaluation.runs import Run
from relsim_core.models.base import HELD_OUT
from relsim_core.models.neighbours.weights import Setting, grid

_SAMPLED_POINTS = 5


def main() -> None:
    with scratch_workspace():
        Neighbours().fit(load_dataset("sample-multiway").tasks[0].train)
        task = load_dataset("semeval2010").tasks[0]
        for measure in ("cosine-tfidf", "dice-tfidf"):
            system = Neighbours(measure=measure, weights=Weights()).fit(task.train)
            report(f"{measure}: similarities and pruning, train against train", seconds(system.rescore))
            report(f"{measure}: the same, test against train", seconds(lambda: system.rescore(task.test)))  # noqa: B023
        report(
            "candidates kept an example, k = 1", len(system.space_.candidates(HELD_OUT, 1, False).positions) / 8000, ""
        )
        _against_scikit_learn(system, task.test)
        _honest_estimate(task)
        nine = system.at(Setting(k=9))
        report("k = 9: similarities and pruning", seconds(nine.rescore))
        report("k = 9: the 726-point search", seconds(nine.grid_scores))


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
