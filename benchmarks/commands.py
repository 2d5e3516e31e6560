"""Each feature on each dataset: as a command, from start to exit, and through the Python API.

`--full` adds what reads all of SemEval-2010 with the language model, and Jamison's tables on it. Names of datasets
as arguments time those alone.
"""

import sys
from functools import partial
from pathlib import Path

import pandas as pd

import relsim_core as relsim
from benchmarks._shared import command, datasets, report, scratch_workspace, seconds
from relsim_core.paths import APP_ROOT

_UNLABELLED = APP_ROOT / "relsim_core/data/samples/sample-multiway/unlabelled.txt"
_SLOW_ON_2010 = ("kernel", "audit", "tables", "train", "predict")


def _is_timed(feature: str, name: str) -> bool:
    return name != "semeval2010" or "--full" in sys.argv or not feature.endswith(_SLOW_ON_2010)


def _first_and_again(*arguments: object) -> str:
    return " / ".join(f"{seconds(partial(command, *arguments)):.1f}" for _ in range(2))


def _commands(name: str, data: str, home: Path) -> dict[str, str]:
    answers, model = home / f"{name}-answers.txt", home / f"{name}.relsim"
    features = {
        "mine": ["mine", data],
        "evaluate": ["evaluate", data, "--predictions", answers],
        "evaluate, kernel": ["evaluate", data, "--system", "kernel"],
        "evaluate, maxent": ["evaluate", data, "--system", "maxent"],
        "tables": ["tables", data],
        "score": ["score", answers, data if data == name else answers],
        "train": ["train", data, "--out", model],
        "predict": ["predict", model, _UNLABELLED, "--out", home / "predicted.csv"],
        "audit": ["audit", data],
        "convert": ["convert", data, home / "converted.jsonl"],
        "export": ["export", data, home / "exported.csv"],
    }
    return {what: _first_and_again(*arguments) for what, arguments in features.items() if _is_timed(what, name)}


def _api(name: str, data: str) -> dict[str, float]:
    dataset = relsim.load_dataset(data)
    example = dataset.examples[0]
    calls = {
        "load_dataset": partial(relsim.load_dataset, data),
        "inspect": partial(relsim.inspect, example.modifier, example.head),
    }
    for system in (relsim.Neighbours(), relsim.Kernel(), relsim.MaxEnt()):
        if _is_timed(system.name, name):
            fitted = relsim.evaluate(dataset, system).runs[0].system
            calls[f"evaluate, {system.name}"] = partial(relsim.evaluate, dataset, system)
            calls[f"predict one, {system.name}"] = partial(fitted.predict, [example])
            calls[f"explain one, {system.name}"] = partial(fitted.explain, example)
    return {what: 1000 * seconds(call, 3) for what, call in calls.items()}


def main() -> None:
    chosen = {name: data for name, data in datasets().items() if name in sys.argv} or datasets()
    with scratch_workspace() as home:
        print("Commands from an empty workspace, in seconds: first / again")
        (sentence := home / "sentence.txt").write_text("The otter built a holt beside the weir.")
        for arguments in (["--help"], ["inspect", "otter", "weir"], ["grammar", "parse", sentence]):
            report(" ".join(getattr(part, "name", part) for part in arguments), _first_and_again(*arguments))
        times = {name: _commands(name, data, home) for name, data in chosen.items()}
        print(pd.DataFrame(times).to_string(na_rep="", col_space=14))
        print("\nThe Python API with warm caches, in milliseconds")
        calls = {name: _api(name, data) for name, data in chosen.items()}
        print(pd.DataFrame(calls).to_string(na_rep="", col_space=14, float_format="{:,.0f}".format))


if __name__ == "__main__":
    main()
