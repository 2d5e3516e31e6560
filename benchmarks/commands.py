"""Each feature as a command, from start to exit, and through the Python API."""

from functools import partial

import relsim_core as relsim
from benchmarks._shared import command, public_data, report, scratch_workspace, seconds
from relsim_core.workspace import APP_ROOT


def main() -> None:
    with scratch_workspace() as home:
        untuned, answers = public_data() / "formats/kbp37.txt", home / "answers.txt"
        unlabelled = APP_ROOT / "relsim_core/data/samples/sample-multiway/unlabelled.txt"
        print(f"{'command':<60}{'first':>8}{'again':>9}")
        for arguments in (
            ["--help"],
            ["inspect", "coffee", "guy"],
            ["inspect", "otter", "weir"],
            ["evaluate", "sample"],
            ["evaluate", "sample", "--system", "kernel"],
            ["evaluate", "sample", "--system", "maxent"],
            ["evaluate", "semeval2007"],
            ["tables", "semeval2007"],
            ["evaluate", "semeval2010", "--predictions", answers],
            ["score", answers, "semeval2010"],
            ["predict", "semeval2010", unlabelled, "--out", home / "predicted.csv"],
            ["convert", "semeval2010", home / "converted.jsonl"],
            ["export", "semeval2010", home / "exported.csv"],
            ["mine", untuned],
            *(["evaluate", untuned, "--system", system] for system in ("neighbours", "kernel", "maxent")),
            ["audit", untuned],
        ):
            first, again = (seconds(partial(command, *arguments)) for _ in range(2))
            print(
                f"{' '.join(getattr(part, 'name', part) for part in arguments):<60}{first:8.2f}{again:9.2f} s",
                flush=True,
            )

        for data in ("sample", "semeval2007", "semeval2010", untuned):
            name, dataset = getattr(data, "name", data), relsim.load_dataset(data)
            report(f"API, {name}: load_dataset", seconds(partial(relsim.load_dataset, data), 3))
            systems = [relsim.Neighbours(), relsim.Kernel(), relsim.MaxEnt()]
            for system in systems if data in ("sample", untuned) else systems[:1]:
                report(
                    f"API, {name}: evaluate {system.name}, caches warm",
                    seconds(partial(relsim.evaluate, dataset, system), 3),
                )
                fitted, example = relsim.evaluate(dataset, system).runs[0].system, dataset.examples[0]
                report(
                    f"API, {name}: explain one example with {system.name}",
                    1000 * seconds(partial(fitted.explain, example), 5),
                    "ms",
                )


if __name__ == "__main__":
    main()
