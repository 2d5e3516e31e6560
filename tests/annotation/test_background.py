import threading
import time

import pytest

from relsim_core.annotation import background
from relsim_core.annotation.background import Job
from relsim_core.errors import RelSimError


def outcome(job):
    while not job.done:
        time.sleep(0.001)
    return job.result()


def test_a_job_that_nobody_asks_after_stops_and_starts_again_when_asked(monkeypatch):
    monkeypatch.setattr(background, "_PATIENCE_SECONDS", -1)
    threads, started = [], threading.Event()

    def work(progress):
        threads.append(threading.current_thread())
        started.set()
        progress("Reading", 1, 4)
        return len(threads)

    job = Job(work)
    started.wait()
    threads[0].join()
    monkeypatch.undo()
    assert (outcome(job), job.stage, job.share) == (2, "Reading", 0.25)


def test_a_failure_reaches_whoever_asks():
    def work(progress):
        raise RelSimError("no model")

    with pytest.raises(RelSimError, match="no model"):
        outcome(Job(work))
