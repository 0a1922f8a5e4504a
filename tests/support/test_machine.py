"""Limits that the system sets, and progress in a log."""

import os
import re
import resource
import subprocess
import sys
from types import SimpleNamespace

import proclimits
import pytest
from helpers import wait_until

from boostsvm.cli import console
from boostsvm.support import workers
from boostsvm.support.machine import allowance
from boostsvm.support.progress import Listener


@pytest.mark.parametrize(("affinity", "quota", "cores"), [(64, 2.5, 3), (2, 8, 2), (5, None, 5)])
def test_a_groups_limits_and_the_affinity_bound_the_defaults(monkeypatch, affinity, quota, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(affinity), raising=False)
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: quota)
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(limit=300 << 20))
    monkeypatch.setattr(workers, "allowance", allowance.__wrapped__)
    with workers.Threads(None, None, Listener()) as threads:
        assert (threads.jobs, threads.memory) == (cores, 150 << 20)


SPEND_THE_BUDGET = """
import threading, numpy as np, scipy.sparse
from boostsvm.api.session import open_session
from boostsvm.support.progress import Listener

with open_session({"memory": "4G", "jobs": 64}, Listener()) as session:
    workers = session.workers
    together = threading.Barrier(workers.jobs)

    def spend(_):
        np.ones((300, 300)) @ np.ones((300, 300))
        held = np.empty(workers.memory // workers.jobs, np.uint8)
        together.wait(20)
        return len(held)

    print(sum(workers.map(spend, range(workers.jobs))))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces these")
@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_all_threads_can_spend_the_whole_budget_under_a_ulimit(kind):
    limit = f"import resource; resource.setrlimit({kind}, (800 << 20, 800 << 20))"
    command = [sys.executable, "-c", limit + SPEND_THE_BUDGET]
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    assert 100 << 20 < int(subprocess.check_output(command, env=environment)) < 400 << 20


def test_a_log_gets_lines_of_progress_even_between_steps(monkeypatch):
    lines = []
    monkeypatch.setattr(console, "_LINE_SECONDS", 0.005)
    monkeypatch.setattr(console, "say", lines.append)
    with (
        console.Console(quiet=True).stage("Quiet", 4),
        console.Console(quiet=False).stage("Tuning", 4) as advance,
    ):
        wait_until(lambda: len(lines) > 2)
        advance(1)
        wait_until(lambda: "25% done" in lines[-1])
    pattern = r"Tuning: (still running|25% done) after \d+ min \d+ s"
    assert all(re.fullmatch(pattern, line) for line in lines)
    assert "still running" in lines[0]
