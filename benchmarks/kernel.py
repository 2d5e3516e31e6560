"""The kernel system's scores, times and memory.

`--full` adds SemEval-2010 and 80,000 examples; `--model NAME` takes another encoder.
Sentences that your own cache lacks are read first, untimed.
"""

import argparse
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import torch
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import cross_val_predict

from benchmarks._shared import command, peak_gigabytes, refit_seconds, report, scratch_workspace, seconds
from relsim_core.data.dataset import Example
from relsim_core.encoder import context
from relsim_core.encoder.language_model import DEFAULT_MODEL, load_language_model
from relsim_core.evaluation.runs import Run
from relsim_core.evaluation.significance import interval, mean_score
from relsim_core.models.kernel.ridge import ExactRidge
from relsim_core.models.kernel.system import Kernel
from relsim_core.models.kernel.tuning import SAMPLE
from relsim_core.workspace.loading import load_dataset

_MANY = 80_000


def scores(name: str, model: str) -> None:
    runs = [Run(task, Kernel(model).fit(task.train)) for task in load_dataset(name).tasks]
    for part, title in (("train", "leave-one-out"), ("test", "test")):
        outcomes = [run.outcome(part) for run in runs]
        low, high = interval(outcomes)
        report(f"{name}: {title} {outcomes[0].metric.title}", f"{mean_score(outcomes):.1f}", f"[{low:.1f}, {high:.1f}]")
    right = np.concatenate([outcome.correct for outcome in outcomes])
    confidence = np.concatenate([outcome.predictions.confidence for outcome in outcomes])
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)
    report(f"{name}: expected calibration error on test, 10 bins", 100 * np.abs(gaps).sum() / len(right), "points")


def command_times(name: str, model: str) -> None:
    def evaluate() -> None:
        command("evaluate", name, "--system", "kernel", "--model", model)

    context.encode_missing(load_dataset(name).examples, model)
    report(f"{name}: relsim evaluate, with the features cached", seconds(evaluate))
    report(f"{name}: the same with the fit cached too", seconds(evaluate))


def refits(name: str, model: str) -> None:
    """Tuning sees the examples with the smallest keys, and runs again if one of their labels changes."""
    task = load_dataset(name).tasks[0]
    by_key = sorted(range(len(task.train)), key=lambda row: task.train[row].key)
    for rows, which in ((by_key[-5:], "does not see"), (by_key[:5], "sees")):
        if which == "sees" or len(by_key) > SAMPLE + 5:
            wait = refit_seconds(task, Kernel(model), rows)
            report(f"{name}: the new score after a label that tuning {which}", 1000 * wait, "ms")


def new_sentences(name: str, model: str) -> None:
    """Test sentences with a word added, and then with a new modifier too."""
    task = load_dataset(name).tasks[0]
    system = Kernel(model).fit(task.train)

    def answer(example: Example) -> float:
        return seconds(lambda: (system.classify([example]), system.explain(example)))

    edited = [replace(example, text=f"{example.text} Yes.") for example in task.test[:11]]
    answer(edited.pop())
    report(f"{name}: classify and explain a new sentence", 1000 * np.median([answer(x) for x in edited]), "ms")
    nouns = ("zither", "quokka", "marzipan", "fjord", "gazebo")
    novel = [
        Example("", f"The {noun} came from a yurt.", (4, 4 + len(noun)), (17 + len(noun), 21 + len(noun)))
        for noun in nouns
    ]
    report(f"{name}: the same with a noun never seen", 1000 * np.median([answer(x) for x in novel]), "ms")


def against_libraries(train: Sequence[Example], model: str) -> None:
    """The same work done the usual way."""
    lm, some = load_language_model(model), [replace(x, text=f"{x.text} No.") for x in train[:192]]
    mask = lm.tokenizer.mask_token * 2
    texts = [f"{x.text} The {x.modifier}{mask} the {x.head}. The {x.head}{mask} the {x.modifier}." for x in some]

    def plain() -> None:
        for start in range(0, len(texts), 32):
            batch = lm.tokenizer(texts[start : start + 32], padding=True, return_tensors="pt").to(lm.network.device)
            with torch.inference_mode():
                lm.network.base_model(**batch, output_hidden_states=True).hidden_states[-1].cpu()

    ours, theirs = seconds(lambda: context.context_features(some, model)), seconds(plain)
    report("Sentences encoded", len(some) / ours, "per s")
    report("  against whole sentences in transformers' batches of 32", theirs / ours, "x")

    points = context.context_vectors(train, model, reference=train)
    gram, labels = np.exp(points @ points.T - 1), np.array([example.label for example in train])
    goals = (labels[:, None] == np.unique(labels)).astype(np.float32)
    ours = seconds(lambda: ExactRidge.of(gram, 0.05).solve(goals), 3)
    theirs = seconds(lambda: cross_val_predict(KernelRidge(alpha=0.05, kernel="precomputed"), gram, goals, cv=10), 3)
    report(f"Exact leave-one-out of {len(train):,}, against KernelRidge's 10 folds", theirs / ours, "x")


def save_many(model: str) -> list[Example]:
    """Encoding so many takes long, so each one's features are a blend of two examples' of its label."""
    random, train = np.random.default_rng(0), load_dataset("semeval2010").tasks[0].train
    features, labels = context.context_features(train, model), np.array([example.label for example in train])
    many = []
    for copy in range(_MANY // len(train)):
        partners = np.arange(len(train))
        for label in np.unique(labels):
            partners[labels == label] = random.permutation(partners[labels == label])
        copies = [replace(example, text=f"{example.text} {copy}") for example in train]
        blend = 0.7 * features.astype(np.float32) + 0.3 * features[partners]
        context._store(model).write([example.key for example in copies], blend)
        many += copies
    return many


def fit_many(many: list[Example], model: str) -> None:
    start = time.perf_counter()
    system = Kernel(model).fit(many)
    report(f"{len(many):,} examples with cached features: fit", time.perf_counter() - start)
    report("  explain one", 1000 * seconds(lambda: system.explain(many[0]), 5), "ms")
    report("  peak memory", peak_gigabytes(), "GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--model", default=DEFAULT_MODEL)
    options = parser.parse_args()
    with scratch_workspace("context", "vectors"):
        for name in ("semeval2007", "semeval2010")[: 1 + options.full]:
            command_times(name, options.model)
            scores(name, options.model)
            refits(name, options.model)
            new_sentences(name, options.model)
        against_libraries([x for task in load_dataset("semeval2007").tasks for x in task.train], options.model)
        if options.full:
            # A process of its own, so that its peak memory is the fit's.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(fit_many, save_many(options.model), options.model).result()


if __name__ == "__main__":
    main()
