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

from relsim_core.data.dataset import Pair
from relsim_core.data.loading import load_dataset
from relsim_core.mining.corpus import CorpusSource
from relsim_core.mining.evidence import CHANNELS

DATA = Path(os.environ["RELSIM_TEST_DATA"])
FILES = sorted((DATA / "corpus").glob("*.gz"))


def semeval_pairs() -> list[Pair]:
    return sorted({example.pair for example in load_dataset(str(DATA / "semeval2007")).examples})


def mine(source: CorpusSource) -> None:
    """Print a digest of all the vectors."""
    pairs = semeval_pairs()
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
    seconds, after = time.perf_counter() - started, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    output = process.stdout.read().decode().strip()
    print(f"{title:<34}{seconds:>8.1f}{cpu:>8.1f}{peak / 1e6:>8.0f}  {output}", flush=True)


def time_call(title: str, call, repeats: int = 1) -> None:
    started = time.perf_counter()
    for _ in range(repeats):
        call()
    print(f"{title:<34}{1000 * (time.perf_counter() - started) / repeats:>8.1f} ms")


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

    files = list(map(str, FILES))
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
        time_call("a new pair, with start-up", lambda: source.evidence([Pair("enzyme", "cell")]))
        time_call("another new pair", lambda: source.evidence([Pair("poem", "poet")]))
        time_call("a cached pair", lambda: source.evidence([pair]), 50)
        time_call("the sentences behind a term", lambda: source.sentences(CHANNELS[-1], pair, "RP:of"), 50)


if __name__ == "__main__":
    main()
