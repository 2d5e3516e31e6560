import os
import random
import signal
import socket
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest
from distributed import LocalCluster

from relsim_core.data.dataset import Pair
from relsim_core.errors import RelSimError
from relsim_core.mining.corpus import CorpusSource, scheduling
from relsim_core.mining.corpus.mapping import MiningJob, run_job
from relsim_core.mining.evidence import CHANNELS

PAIRS = [Pair("coffee", "guy"), Pair("honey", "bee"), Pair("coffee", "bee")]
SHARDS = 16


@pytest.fixture
def source(corpus):
    pick = random.Random(0).choice

    def sentence():
        pair, verb, year = pick(PAIRS), pick(["made", "sold", "found"]), pick(range(300))
        return pick(
            [
                f"In {year}, the {pair.head} {verb} {pair.modifier}.",
                f"In {year}, {pair.modifier} was {verb} by a {pair.head}.",
                f"In {year}, we {verb} foods such as {pair.modifier} and {pick(['tea', 'sugar'])}.",
            ]
        )

    return corpus(*(" ".join(sentence() for _ in range(120)) for _ in range(SHARDS)))


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """All the vectors, and one term's sentences, through a cache of the given name."""

    def run(source, cache, progress=lambda *_: None):
        monkeypatch.setenv("RELSIM_HOME", str(tmp_path / cache))
        evidence = source.evidence(PAIRS, progress)
        vectors = [evidence.vector(channel, pair) for pair in PAIRS for channel in CHANNELS]
        assert sum(vectors[-1].values()) > 100
        return vectors, source.sentences(CHANNELS[-1], PAIRS[0], "V:sell")

    return run


def test_processes_agree_with_one_even_if_a_worker_is_killed(source, mine, monkeypatch):
    pools, drain = [], scheduling._drain
    expected = mine(replace(source, workers=1), "one")
    monkeypatch.setattr(scheduling, "_drain", lambda pool, jobs: pools.append(pool) or drain(pool, jobs))
    # So that work is still to be handed out when the worker dies.
    monkeypatch.setattr(scheduling, "_JOBS_IN_FLIGHT", 2)

    def kill_a_worker(stage, done, total):
        if done == 3:
            victim = psutil.Process(next(iter(pools[0]._processes)))
            victim.kill()
            victim.wait()

    assert mine(replace(source, workers=2), "two", kill_a_worker) == expected
    assert len(pools) == 2


def test_a_cluster_agrees_with_one_process_even_if_a_worker_is_killed(source, mine, monkeypatch):
    expected = mine(replace(source, workers=1), "one")
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        remote = replace(source, scheduler=cluster.scheduler_address)
        assert mine(remote, "cluster") == expected
        monkeypatch.setattr(scheduling, "_JOBS_IN_FLIGHT", 4)
        killed = []

        def kill_a_worker(stage, done, total):
            if done == 3:
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], signal.SIGKILL)

        assert mine(remote, "killed", kill_a_worker) == expected
        assert len(killed) == 1


def test_a_killed_run_resumes(source, mine, tmp_path):
    script = (
        "import os, sys; from relsim_core.data.dataset import Pair;"
        "from relsim_core.mining.corpus import CorpusSource;"
        f"CorpusSource(sys.argv[1:], workers=1).evidence({PAIRS},"
        " lambda stage, done, total: done == 5 and os.kill(os.getpid(), 9))"
    )
    environment = {**os.environ, "RELSIM_HOME": str(tmp_path / "resumed")}
    assert subprocess.run([sys.executable, "-c", script, *source.paths], env=environment).returncode == -9
    totals = set()
    assert mine(source, "resumed", lambda stage, done, total: totals.add(total)) == mine(source, "whole")
    assert totals == {SHARDS - 5}


def test_a_scheduler_that_is_not_there(source, monkeypatch):
    monkeypatch.setattr(scheduling, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(RelSimError, match="Cannot reach a Dask scheduler"):
            replace(source, scheduler=address).evidence(PAIRS)


def test_the_missing_extra_is_named(source, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(RelSimError, match=r"pip install distributed"):
        replace(source, scheduler="unused").evidence(PAIRS)


def test_a_worker_of_another_release_refuses(source):
    with pytest.raises(RelSimError, match="another release"):
        run_job(MiningJob(CorpusSource(source.paths).shards(), (), "0-old"))
