"""Whole processes, timed one at a time."""

import contextlib
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

JOBS = len(os.sched_getaffinity(0))
# Variables that pin OpenBLAS to an old kernel would slow NumPy for everyone.
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")
}
BOOSTSVM = str(Path(sys.executable).with_name("boostsvm"))
JSON = ["--format", "json"]
PEER = Path(__file__).resolve().with_name("peer.py")
# Runs shorter than this are repeated, and the median is taken.
REPEAT_BELOW_SECONDS = 3


@dataclass(frozen=True)
class Run:
    seconds: float
    out: str
    megabytes: float
    # Stopped at its time limit: the true time is longer.
    cut_short: bool = False

    @property
    def report(self) -> dict:
        return {} if self.cut_short else json.loads(self.out)


def run_once(command: list, limit: float | None = None) -> Run:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=out, stderr=err, env=ENVIRONMENT, start_new_session=True
        )
        timer = threading.Timer(limit or 86_400, os.killpg, (process.pid, signal.SIGKILL))
        timer.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        timer.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        cut_short = limit is not None and seconds >= limit
        out.seek(0)
        err.seek(0)
        if process.returncode and not cut_short:
            raise SystemExit(f"{command} failed:\n{err.read()}")
        return Run(seconds, out.read(), usage.ru_maxrss / 1024, cut_short)


def timed(*command: object, limit: float | None = None) -> Run:
    runs = [run_once(list(command), limit)]
    if runs[0].seconds < REPEAT_BELOW_SECONDS and not runs[0].cut_short:
        runs += [run_once(list(command)) for _ in range(2)]
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def peer_command(variant: str, **job: object) -> list:
    details = {"intelex": "intelex" in variant, "sparse": "sparse" in variant, "jobs": JOBS, **job}
    return [sys.executable, PEER, json.dumps(details, default=str)]


def fastest(commands: dict[str, list], limit: float | None = None) -> tuple[str, Run]:
    """The quickest peer. Each of the others is stopped once it can no longer be the quickest."""
    best: tuple[str, Run] | None = None
    for name, command in commands.items():
        run = timed(*command, limit=best[1].seconds if best else limit)
        if best is None or (not run.cut_short and run.seconds < best[1].seconds):
            best = name, run
    return best


def show(title: str, headers: list[str], rows: list[list], digits: int = 2) -> None:
    """A table. If some columns are ratios, marked by ×, it ends in the columns' means."""
    if len(rows) > 2 and any("×" in header for header in headers):
        means = [
            (statistics.geometric_mean if "×" in header else statistics.mean)(column)
            if all(isinstance(value, float) for value in column)
            else None
            for header, column in zip(headers, zip(*rows, strict=True), strict=True)
        ]
        rows = [*rows, ["mean (geometric for ×)", *means[1:]]]
    print(
        f"\n### {title}\n\n{tabulate(rows, headers, 'github', floatfmt=f'.{digits}f')}", flush=True
    )


def run_parts(*parts: Callable[[], object]) -> None:
    """Run those that the command line names after its folder, or all, in a scratch folder."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[2:]) - set(by_name):
        sys.exit(f"unknown part {unknown.pop()}; choose from {', '.join(by_name)}")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for name in sys.argv[2:] or by_name:
            by_name[name]()
