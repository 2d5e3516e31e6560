"""Run jobs in threads, in processes or on a Dask cluster."""

import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib.externals import loky

from relsim_core.errors import RelSimError
from relsim_core.extras import pip_install
from relsim_core.mining.corpus.mapping import MiningJob, run_job
from relsim_core.mining.corpus.queries import Answers, Query
from relsim_core.mining.corpus.shards import Shard
from relsim_core.mining.corpus.store import method

J = TypeVar("J")
R = TypeVar("R")
_JOB_BYTES = 1 << 24
_FEWEST_JOBS = 32
_JOBS_IN_FLIGHT = 512
_MOST_LOCAL_WORKERS = 16
_POOL_ATTEMPTS = 3
_CONNECT_SECONDS = 5
_KEPT = "Finished work is kept, so the next run resumes."


def plan_jobs(work: Mapping[tuple[Query, ...], Sequence[Shard]]) -> list[MiningJob]:
    """Large files first, so that none is left to run alone; small ones in bundles."""
    jobs = []
    for queries, shards in work.items():
        enough = min(_JOB_BYTES, sum(shard.size for shard in shards) // _FEWEST_JOBS)
        bundle, size = [], 0
        for shard in sorted(shards, key=lambda shard: -shard.size):
            bundle.append(shard)
            size += shard.size
            if size >= enough:
                jobs.append(MiningJob(bundle, queries, method()))
                bundle, size = [], 0
        if bundle:
            jobs.append(MiningJob(bundle, queries, method()))
    return jobs


def run_jobs(
    jobs: Sequence[MiningJob], scheduler: str | None, workers: int | None
) -> Generator[tuple[MiningJob, list[Answers | str]], None, None]:
    """Results as they come. When a local worker dies, a new pool takes over what is unfinished."""
    unfinished = dict(enumerate(jobs))
    for _ in range(_POOL_ATTEMPTS):
        if not unfinished:
            return
        try:
            with _cluster(scheduler) if scheduler else _local(jobs, workers) as executor:
                yield from _drain(executor, unfinished)
        except BrokenExecutor:
            continue
    if unfinished:
        waiting = next(iter(unfinished.values())).shards[0].path
        raise RelSimError(f"Workers keep dying, perhaps for lack of memory, with {waiting} unread. {_KEPT}")


def _drain(executor: Executor, unfinished: dict[int, MiningJob]) -> Iterator[tuple[MiningJob, list[Answers | str]]]:
    queue = list(unfinished)[::-1]
    running: dict[Future[list[Answers | str]], int] = {}
    while queue or running:
        while queue and len(running) < _JOBS_IN_FLIGHT:
            running[executor.submit(run_job, unfinished[queue[-1]])] = queue[-1]
            queue.pop()
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            results = future.result()
            yield unfinished.pop(running.pop(future)), results


def map_on_cluster(work: Callable[[bytes, J], R], shared: bytes, jobs: Iterable[J], address: str) -> Iterator[R]:
    """`work(shared, job)` for each job, in order. Only so many jobs are read ahead, and `shared` is sent once."""
    with _client(address) as client:
        with warnings.catch_warnings():
            # Dask advises scattering instead, but scattered data is lost with the workers that hold it.
            warnings.filterwarnings("ignore", "Sending large graph")
            held = client.submit(bytes, shared, pure=False)
        running: deque[Any] = deque()
        for job in jobs:
            running.append(client.submit(work, held, job, pure=False))
            while running and (running[0].done() or len(running) >= _JOBS_IN_FLIGHT):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _repays_processes(jobs: Sequence[MiningJob]) -> bool:
    """A process takes seconds to start. Threads do for a few nouns: unpacking and scanning free the GIL."""
    size = sum(shard.size for job in jobs for shard in job.shards)
    return size > 1 << 28 or (size > 1 << 23 and max(len(job.queries) for job in jobs) > 300)


@contextmanager
def _local(jobs: Sequence[MiningJob], workers: int | None) -> Iterator[Executor]:
    count = min(len(jobs), workers or min(loky.cpu_count(), _MOST_LOCAL_WORKERS))
    if count > 1 and (workers or _repays_processes(jobs)):
        # Unlike multiprocessing, loky neither forks a threaded server nor runs its main script again.
        single = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        pool = loky.ProcessPoolExecutor(count, initializer=_start_worker, initargs=(os.getpid(),), env=single)
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)
    else:
        threads = ThreadPoolExecutor(count)
        try:
            yield threads
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    with _client(address) as client:
        yield client.get_executor(pure=False)


@contextmanager
def _client(address: str) -> Iterator[Any]:
    """Dask itself hands the jobs of a worker that dies to another."""
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise RelSimError(f"A cluster needs Dask. Run: {pip_install('distributed')}") from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RelSimError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        try:
            yield client
        except (KilledWorker, CancelledError, OSError, RuntimeError, ImportError) as error:
            raise RelSimError(f"The cluster at {address} failed: {error!r}. {_KEPT}") from error
