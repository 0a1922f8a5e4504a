"""What this process may use of the machine: its control groups or job object, and its ulimits."""

import math
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import proclimits

# This much memory is assumed where the system does not tell.
_UNKNOWN_MEMORY = 8 << 30
# SciPy with its own BLAS, LIBSVM and the progress thread will take this much address space later.
_LATER_MAPPINGS = 128 << 20
# The address space in use is rounded up to this, so that the budget is the same in each run.
_MAPPING_STEP = 32 << 20
# Besides its stack, a thread reserves a malloc arena of 64M and a BLAS buffer of 32M.
_THREAD_BYTES = 96 << 20
# A thread's stack has this size if no ulimit sets it.
_USUAL_STACK = 8 << 20
# The memory budget may have this share of the address space that a ulimit leaves.
_BUDGET_SHARE = 0.45
# The threads may have this share. The rest is for the data and the model.
_THREADS_SHARE = 0.45


class Allowance(NamedTuple):
    memory: int
    cores: int
    # These two are infinite without a ulimit. They must hold, as LIBSVM crashes if malloc fails.
    most_budget: float
    most_threads: float


def _proc_number(file: str, heading: str) -> float:
    """The number after a heading in one of Linux's /proc/self files, or else infinity."""
    path = Path("/proc/self", file)
    lines = path.read_text("utf-8", errors="replace").split("\n") if path.exists() else []
    for line in lines:
        if line.startswith(heading):
            value = line.removeprefix(heading).split()[0]
            return math.inf if value == "unlimited" else int(value)
    return math.inf


def _memory() -> int:
    budget = proclimits.get_memory_budget()
    if budget:
        return budget.limit
    return proclimits.get_machine_memory_bytes() or _UNKNOWN_MEMORY


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = cores or 1
    quota = proclimits.get_cpu_limit()
    return min(cores, math.ceil(quota)) if quota else cores


def _bytes_left(limit_heading: str, usage_heading: str) -> float:
    """What one ulimit leaves for the work."""
    limit = _proc_number("limits", limit_heading)
    if limit == math.inf:
        return limit
    used = 1024 * _proc_number("status", usage_heading)
    used = (used // _MAPPING_STEP + 1) * _MAPPING_STEP
    return max(0, limit - used - _LATER_MAPPINGS)


def _threads_that_fit(address_space: float) -> float:
    if address_space == math.inf:
        return math.inf
    stack = _proc_number("limits", "Max stack size")
    if stack == math.inf:
        stack = _USUAL_STACK
    # Each of n threads can start n more in OpenMP, so they reserve n² · stack + n · _THREAD_BYTES.
    # The quadratic formula gives the n at which that fills the address space.
    discriminant = _THREAD_BYTES**2 + 4 * stack * address_space
    return max(1, (math.sqrt(discriminant) - _THREAD_BYTES) // (2 * stack))


@cache
def allowance() -> Allowance:
    """It follows the limits and not what is free, so that every run makes the same choices."""
    left = min(_bytes_left("Max address space", "VmSize:"), _bytes_left("Max data size", "VmData:"))
    return Allowance(
        memory=_memory(),
        cores=_cores(),
        most_budget=_BUDGET_SHARE * left,
        most_threads=_threads_that_fit(_THREADS_SHARE * left),
    )
