"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, chdir
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from helpers import (
    FIXED,
    SMALL_GRID,
    run_program,
    start,
    stored_records,
    wait_until,
    without_times,
    write,
)

from boostsvm.support import cluster
from boostsvm.support.progress import Listener
from boostsvm.version import ALGORITHM_VERSION


def dask(cleanup, *arguments):
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    cleanup.callback(process.wait)
    cleanup.callback(process.kill)
    return process


@pytest.fixture
def two_workers():
    with ExitStack() as cleanup:
        dask(cleanup, "scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        file = Path("scheduler.json")
        wait_until(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        workers = [dask(cleanup, "worker", address, "--nthreads", "1", "--no-nanny") for _ in "ab"]
        with Client(address) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


OWN_METHOD = """
import boostsvm
import parts

class Mine(boostsvm.Method):
    def members(self, training):
        yield training.fit(training.draw(), parts.FEATURES), 1
"""


def check_own_methods(address):
    """The workers cannot import from the folder that holds the method."""
    write("own/mine.py", OWN_METHOD)
    write("own/parts.py", "FEATURES = [0, 2]")
    study = ["compare", "sample:iris", *FIXED, "--methods", "mine:Mine", "--folds", 2]
    with chdir("own"):
        assert run_program(*study, "--scheduler", address) == run_program(*study)
        write("site-packages/only_here.py", "FEATURES = [0]")
        write("parts.py", "import sys\nsys.path.append('site-packages')\nimport only_here\n")
        write("mine.py", OWN_METHOD.replace("parts.FEATURES", "parts.only_here.FEATURES"))
        with start(*study, "--scheduler", address) as process:
            _, err = process.communicate(timeout=60)
        assert "lacks what your method needs (No module named 'only_here')" in err


def test_a_cluster_gives_the_local_numbers_even_if_a_worker_dies(cli, two_workers, monkeypatch):
    address, workers = two_workers
    check_own_methods(address)
    for search in ("full", "fast"):
        grid = ["grid", "sample:sonar", "--search", search, "-gnuplot", "null"]
        assert cli(*grid, "--scheduler", address).out == cli(*grid).out

    study = [
        "compare",
        "sample:glass",
        "sample:sonar",
        "--rounds",
        10,
        *SMALL_GRID,
        "--vary",
        "noise=0,0.1",
        "--methods",
        "svm,bagging,boost,boost-plus,logistic",
        "--format",
        "json",
    ]
    with start(*study, "--scheduler", address, "--out", "study") as process:
        wait_until(lambda: stored_records("study") > 10)
        workers[0].kill()
        assert stored_records("study") < 240
        out, err = process.communicate(timeout=120)
    assert process.returncode == 0, err
    assert without_times(json.loads(out)["folds"]) == without_times(cli(*study).json["folds"])

    versions = {**cluster.runtime_versions(), "algorithm": "0"}
    monkeypatch.setattr(cluster, "runtime_versions", lambda: versions)
    assert (
        f"has algorithm {ALGORITHM_VERSION}, but this machine has 0"
        in cli(*study, "--scheduler", address, status=1).err
    )


def test_an_unreachable_scheduler_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    # The port is ours and nothing listens on it.
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        err = cli("grid", "sample:iris", "--scheduler", address, status=1).err
    assert err.splitlines() == [err.strip()]
    assert "no Dask scheduler answers" in err


_running = []


def _hold(shared, need, workers):
    _running.append(workers.share)
    time.sleep(0.02)
    together = sum(_running)
    _running.remove(workers.share)
    return workers.memory, workers.share, together


@pytest.mark.parametrize(("given", "budget"), [(200 << 20, 200 << 20), (None, 1 << 30)])
def test_the_threads_of_a_worker_share_its_budget(given, budget):
    local = {"n_workers": 1, "threads_per_worker": 8, "processes": False, "protocol": "tcp"}
    needs = [budget // 100, budget // 3, 5 * budget] * 4
    with (
        LocalCluster(
            **local, host="127.0.0.1", memory_limit=2 << 30, dashboard_address="127.0.0.1:0"
        ) as dask,
        cluster.Cluster(dask.scheduler_address, 1, given, Listener()) as workers,
    ):
        found = list(workers.run(_hold, "data", needs, float))
    assert len(found) == len(needs)
    for need, (memory, share, together) in found:
        assert min(need, budget) <= share <= together <= memory == budget
