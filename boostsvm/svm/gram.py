"""Kernel values for one problem, by whichever path suits its size: all give the same answers.

- One table for all rows, shared by every fold, draw and class pair.
- A table for the rows of one solve (a class pair or a small sample).
- LIBSVM's own kernel and cache.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from boostsvm.support.arrays import Floats, Ints, count_nonzero, is_dense
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep, Outputs, SvmBatch
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.problem import Problem, largest_pair
from boostsvm.svm.solver import Addresses, SolverInput, feature_nodes
from boostsvm.svm.table import BaseTable, KernelTable, table_bytes

# Shares of the memory budget. The rest is for the data, LIBSVM's caches and predictions.
_TABLE_SHARE = 0.6
_SOLVE_TABLE_SHARE = 0.3
_CACHE_SHARE = 0.3
# A table of this many rows takes less time to fill than it could ever lose.
_SMALL_PROBLEM = 2500


def tables_that_fit(rows: int, workers: Workers) -> int:
    """How many tables of so many rows the workers may hold at once, and at least one."""
    return max(1, int(_TABLE_SHARE * workers.share // table_bytes(rows)))


@dataclass(frozen=True, eq=False)
class Workload:
    """What one kernel will be used for: `solves` SVMs of about `rows` rows each."""

    solves: int
    rows: int


class GramCache:
    """Opens a Gram for each kernel, and keeps up to `keep` tables while the budget allows.

    `layout` is the order of rows in the table. LIBSVM reads a row at a time, and misses the
    processor's cache unless a solve's rows lie together.
    """

    def __init__(
        self,
        problem: Problem,
        workload: Workload,
        workers: Workers,
        layout: Ints | None = None,
        kernels: int = 1,
        keep: int = 1,
    ) -> None:
        self.problem = problem
        self.layout = np.argsort(problem.strata, kind="stable") if layout is None else layout
        self.places = np.argsort(self.layout)
        self.memory = workers.memory
        self.cache_bytes = _CACHE_SHARE * workers.share / workers.jobs
        values = problem.points.values
        filled = count_nonzero(values) / len(problem)
        # Nanoseconds an entry: LIBSVM's sparse loop against BLAS and one exp. A solve may ask
        # for as little as an eighth of its entries.
        tabled = 8 + (0.05 * values.shape[1] if is_dense(values) else 8)
        self._table_gain = 0.12 * (15 + 2 * filled) / tabled
        size, room = table_bytes(len(problem)), _TABLE_SHARE * workers.share
        pays = len(problem) <= _SMALL_PROBLEM or self.table_pays(len(problem), workload)
        self.shares_table = pays and size <= _TABLE_SHARE * workers.memory
        self._base = BaseTable() if kernels > 1 and 2 * size <= room else None
        self._capacity = max(1, int(room // size) - (self._base is not None))
        self._keep = min(keep, self._capacity)
        largest = largest_pair(problem.strata)
        each = min(table_bytes(min(largest, workload.rows)), _SOLVE_TABLE_SHARE * workers.memory)
        self.solve_tables = threading.Semaphore(max(1, int(room // each)))
        self._laid_out = problem.points[self.layout] if self.shares_table else None
        self._tables: dict[Kernel, KernelTable] = {}
        self._users: dict[Kernel, int] = {}
        self._changed = threading.Condition()
        self._nodes: tuple[Any, Addresses] | None = None

    def table_pays(self, rows: int, workload: Workload) -> bool:
        return workload.solves * workload.rows**2 * self._table_gain >= rows**2

    def feature_addresses(self) -> Addresses:
        with self._changed:
            self._nodes = self._nodes or feature_nodes(self.problem.points.values)
            return self._nodes[1]

    @contextmanager
    def open(self, kernel: Kernel, workers: Workers) -> Iterator["Gram"]:
        kernel.refuse_overflow(self.problem.points)
        if not self.shares_table or kernel.cancels(self.problem.points):
            yield Gram(self, kernel, None)
            return
        table = self._acquire(kernel)
        try:
            if table.unfinished:
                workers.map(lambda _: table.fill(), table.blocks[: workers.jobs])
            yield Gram(self, kernel, table)
        finally:
            with self._changed:
                self._users[kernel] -= 1
                self._changed.notify_all()

    def _acquire(self, kernel: Kernel) -> KernelTable:
        assert self._laid_out is not None
        with self._changed:
            while kernel not in self._tables:
                idle = [other for other in self._tables if not self._users[other]]
                if idle and len(self._tables) >= self._keep:
                    spare = self._tables.pop(idle[0])
                    self._tables[kernel] = KernelTable(self._laid_out, kernel, self._base, spare)
                elif len(self._tables) < self._capacity:
                    self._tables[kernel] = KernelTable(self._laid_out, kernel, self._base)
                else:
                    self._changed.wait()
            self._users[kernel] = self._users.get(kernel, 0) + 1
            # Reinserting keeps the tables in order of last use.
            self._tables[kernel] = self._tables.pop(kernel)
            return self._tables[kernel]


class Gram:
    """One kernel on one problem's rows."""

    def __init__(self, cache: GramCache, kernel: Kernel, table: KernelTable | None) -> None:
        self.problem, self.kernel = cache.problem, kernel
        self._cache, self._table = cache, table

    @contextmanager
    def solver_input(self, rows: Ints, solves: int, threads: int) -> Iterator[SolverInput]:
        cache, megabytes = self._cache, self._cache.cache_bytes / 2**20
        if self._table is not None:
            addresses = self._table.addresses[cache.places[rows]]
            yield SolverInput(addresses, self.kernel, True, megabytes)
            return
        # Draws are sorted, so the copies of a row are neighbours.
        is_new = np.diff(rows, prepend=-1) != 0
        distinct = rows[is_new]
        if (
            table_bytes(len(distinct)) <= _SOLVE_TABLE_SHARE * cache.memory
            and cache.table_pays(len(distinct), Workload(solves, len(rows)))
            and not self.kernel.cancels(self.problem.points)
        ):
            with cache.solve_tables:
                table = KernelTable(self.problem.points[distinct], self.kernel)
                table.fill()
                addresses = table.addresses[np.cumsum(is_new) - 1]
                yield SolverInput(addresses, self.kernel, True, megabytes)
        else:
            addresses = cache.feature_addresses()[rows]
            yield SolverInput(addresses, self.kernel, False, megabytes * threads, threads)

    def evaluate(
        self, svms: SvmBatch, rows: Ints, workers: Workers, keep: Keep = Keep.PREDICTIONS
    ) -> Outputs:
        """The machines' outputs on some of the problem's own rows."""
        table, points, places = self._table, self.problem.points, self._cache.places
        order = np.argsort(places[rows])
        ordered = rows[order]
        support = points[svms.support] if table is None else None

        def kernel_to(block: slice) -> Floats:
            if support is not None:
                return self.kernel.between(support, points[ordered[block]])
            assert table is not None
            return table.between(places[svms.support], places[ordered[block]])

        return svms.evaluate(kernel_to, len(rows), keep, workers).at(np.argsort(order))
