"""Time and memory to mine all of SemEval-2007 from the public corpus.

`--full` adds ten times the text, and checks that one process and a Dask cluster give the same vectors.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks._shared import public_data, report, seconds
from relsim_core.data.dataset import Pair
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import CHANNELS
from relsim_core.workspace.loading import load_dataset


def mine(source: CorpusSource) -> None:
    """Print a digest of all the vectors."""
    pairs = load_dataset(public_data() / "semeval2007").pairs
    evidence = source.evidence(pairs)
    vectors = [evidence.vector(channel, pair) for pair in pairs for channel in CHANNELS]
    print(hashlib.blake2b(repr(vectors).encode(), digest_size=4).hexdigest())


def measure(title: str, command: list[str], home: Path) -> None:
    """Wall time from launch, and the peak of the resident memory of all its processes together."""
    started, peak, before = time.perf_counter(), 0, os.times()
    process = psutil.Popen(command, stdout=subprocess.PIPE, env={**os.environ, "RELSIM_HOME": str(home)})
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{title} failed")
    wall, after = time.perf_counter() - started, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    output = process.stdout.read().decode().strip()
    print(f"{title:<34}{wall:>8.1f}{cpu:>8.1f}{peak / 1e6:>8.0f}  {output}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--mine", nargs="+", help="mine these paths once, and stop")
    parser.add_argument("--more-patterns", action="store_true")
    parser.add_argument("--scheduler")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    if options.mine:
        mine(CorpusSource(tuple(options.mine), options.more_patterns, options.scheduler, options.workers))
        return

    files = sorted(map(str, (public_data() / "corpus").glob("*.gz")))
    run = [sys.executable, "-m", "benchmarks.corpus", "--mine"]
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        print(f"{'':<34}{'wall s':>8}{'CPU s':>8}{'MB':>8}  lines or vectors")
        measure("floor: zcat | grep 'such as'", ["sh", "-c", 'zcat "$@" | grep -c "such as"', "-", *files], home)
        measure("smallest file (2.6M words)", [*run, files[-1]], home / "small")
        measure("all four files (29M words)", [*run, *files], home / "all")
        measure("the same again", [*run, *files], home / "all")
        measure("one more file (a copy)", [*run, *files, shutil.copy(files[-1], home / "new.gz")], home / "all")
        measure("with more patterns", [*run, *files, "--more-patterns"], home / "more")
        if options.full:
            from distributed import LocalCluster

            # Every copy is read and tagged in full; only the merge sees that their sentences repeat.
            copies = [shutil.copy(file, home / f"{n}-{Path(file).name}") for n in range(10) for file in files]
            measure("ten copies (290M words)", [*run, *map(str, copies)], home / "tenfold")
            measure("one process", [*run, *files, "--workers", "1"], home / "one")
            with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as dask:
                on_cluster = [*run, *files, "--scheduler", dask.scheduler_address]
                measure("Dask (CPU, MB: the client alone)", on_cluster, home / "dask")

        os.environ["RELSIM_HOME"] = str(home / "all")
        source, pair = CorpusSource(tuple(files)), Pair("amount", "water")
        report("a new pair, with start-up", seconds(lambda: source.evidence([Pair("enzyme", "cell")])))
        report("another new pair", seconds(lambda: source.evidence([Pair("poem", "poet")])))
        report("a cached pair", seconds(lambda: source.evidence([pair]), 50))
        report("the sentences behind a term", seconds(lambda: source.sentences(CHANNELS[-1], pair, "RP:of"), 50))


if __name__ == "__main__":
    main()
