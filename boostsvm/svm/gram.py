"""A problem's Gram matrix: its kernel values, by whichever of three paths suits its size.

- One table for all rows, shared by every fold, draw and class pair.
- A table for the rows of one solve, such as a class pair or a small sample.
- No table: LIBSVM computes and caches the kernel itself.

All three give the same answers, up to floating-point ties.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from boostsvm.support.arrays import Floats, Ints, count_nonzero, is_dense, starts_run
from boostsvm.support.workers import Workers
from boostsvm.svm.batch import Keep, Outputs, SvmBatch
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.svm.problem import Problem
from boostsvm.svm.solver import Addresses, FeatureNodes, SolverInput, feature_nodes
from boostsvm.svm.table import BaseTable, KernelTable, table_bytes

# All the tables together may take this share of the memory budget.
_TABLES_SHARE = 0.6
# A table for one solve may take this share.
_SOLVE_TABLE_SHARE = 0.3
# LIBSVM's caches may take this share together. The rest is for the data and the predictions.
_CACHES_SHARE = 0.3
# Up to this many rows a table fills so quickly that it is always made.
_ALWAYS_TABLED_ROWS = 2500
# A solve may ask for as little as this share of its kernel's entries.
_ASKED_SHARE = 0.12


def tables_that_fit(rows: int, workers: Workers) -> int:
    """How many tables of so many rows the workers may hold at once, and at least one."""
    return max(1, int(_TABLES_SHARE * workers.share // table_bytes(rows)))


def _table_gain(points: Points) -> float:
    """The time that one solve spends on LIBSVM's own kernel, over the time to fill its table."""
    values = points.values
    nonzeros_per_row = count_nonzero(values) / len(points)
    # These are measured nanoseconds for an entry. LIBSVM loops over the rows' nonzero values,
    # whereas a table takes one exp and its part of a matrix product.
    in_libsvm = 15 + 2 * nonzeros_per_row
    in_table = 8 + (0.05 * values.shape[1] if is_dense(values) else 8)
    return _ASKED_SHARE * in_libsvm / in_table


class Workload(NamedTuple):
    """What one kernel will be used for: `solves` SVMs of about `rows` rows each."""

    solves: int
    rows: int


class _Room:
    """Bytes that threads reserve for a while. One that is alone gets as many as it asks for."""

    def __init__(self, size: float) -> None:
        self._size = size
        self._reserved = 0
        self._freed = threading.Condition()

    @contextmanager
    def reserved(self, size: int) -> Iterator[None]:
        with self._freed:
            self._freed.wait_for(lambda: not self._reserved or self._reserved + size <= self._size)
            self._reserved += size
        try:
            yield
        finally:
            with self._freed:
                self._reserved -= size
                self._freed.notify_all()


class GramCache:
    """Opens a problem's Gram for each kernel, and keeps the tables within the memory budget.

    `layout` is the order of the rows in a shared table, which is by class unless it is given.
    LIBSVM misses the processor's cache less often if a solve's rows lie together.
    `kernels` is how many will be opened, and `keep` is how many tables to keep for later use.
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
        if layout is None:
            layout = np.argsort(problem.strata, kind="stable")
        # Where each of the problem's rows is in a shared table.
        self.places = np.argsort(layout)
        self.cache_megabytes = _CACHES_SHARE * workers.share / workers.jobs / 2**20
        self._table_gain = _table_gain(problem.points)

        # The whole budget decides the path, so that the number of jobs has no say in it.
        size = table_bytes(len(problem))
        pays = len(problem) <= _ALWAYS_TABLED_ROWS or self.table_pays(len(problem), workload)
        self.shares_table = pays and size <= _TABLES_SHARE * workers.memory
        self.most_solve_table_bytes = _SOLVE_TABLE_SHARE * workers.memory
        self._laid_out = problem.points[layout] if self.shares_table else None

        # These workers' share of the budget decides how many tables exist at once.
        room = _TABLES_SHARE * workers.share
        self._base = BaseTable() if kernels > 1 and 2 * size <= room else None
        base_tables = 0 if self._base is None else 1
        self._most_tables = max(1, int(room // size) - base_tables)
        self._kept_tables = min(keep, self._most_tables)
        self.room_for_solve_tables = _Room(room)

        # The tables are in order of last use, and each has a count of the threads that use it.
        self._tables: dict[Kernel, KernelTable] = {}
        self._users: dict[Kernel, int] = {}
        self._changed = threading.Condition()
        self._nodes: FeatureNodes | None = None

    def table_pays(self, rows: int, workload: Workload) -> bool:
        """Whether filling a table of so many rows takes less time than it saves the workload."""
        return workload.solves * workload.rows**2 * self._table_gain >= rows**2

    def feature_addresses(self) -> Addresses:
        """Each row's features in LIBSVM's form, for its own kernel. They are made on first use."""
        with self._changed:
            if self._nodes is None:
                self._nodes = feature_nodes(self.problem.points.values)
            return self._nodes.addresses

    @contextmanager
    def open(self, kernel: Kernel, workers: Workers) -> Iterator["Gram"]:
        kernel.refuse_overflow(self.problem.points)
        if not self.shares_table or kernel.loses_precision(self.problem.points):
            yield Gram(self, kernel, None)
            return
        table = self._acquire(kernel)
        try:
            if table.unfinished_blocks:
                filling_threads = range(min(workers.jobs, len(table.blocks)))
                workers.map(lambda _: table.fill(), filling_threads)
            yield Gram(self, kernel, table)
        finally:
            with self._changed:
                self._users[kernel] -= 1
                self._changed.notify_all()

    def _acquire(self, kernel: Kernel) -> KernelTable:
        """The kernel's table. A new one replaces an idle one, is added, or waits for room."""
        assert self._laid_out is not None
        with self._changed:
            while kernel not in self._tables:
                idle = [other for other in self._tables if not self._users[other]]
                if idle and len(self._tables) >= self._kept_tables:
                    oldest = self._tables.pop(idle[0])
                    self._tables[kernel] = KernelTable(self._laid_out, kernel, self._base, oldest)
                elif len(self._tables) < self._most_tables:
                    self._tables[kernel] = KernelTable(self._laid_out, kernel, self._base)
                else:
                    self._changed.wait()
            self._users[kernel] = self._users.get(kernel, 0) + 1
            # Reinserting the table makes it the most recently used.
            self._tables[kernel] = self._tables.pop(kernel)
            return self._tables[kernel]


class Gram:
    """One kernel on one problem's rows."""

    def __init__(self, cache: GramCache, kernel: Kernel, shared_table: KernelTable | None) -> None:
        self.problem = cache.problem
        self.kernel = kernel
        self._cache = cache
        self._shared_table = shared_table

    def can_table(self, rows: int) -> bool:
        """Whether a solve on so many rows can have a table: the shared one, or one of its own."""
        if self._shared_table is not None:
            return True
        fits = table_bytes(rows) <= self._cache.most_solve_table_bytes
        return fits and not self.kernel.loses_precision(self.problem.points)

    @contextmanager
    def solver_input(
        self, rows: Ints, solves: int, threads: int, prefers_table: bool = False
    ) -> Iterator[SolverInput]:
        """The rows as LIBSVM reads them, which are valid inside the block.

        Without a shared table, they get their own if it is preferred or pays for so many solves.
        """
        cache = self._cache
        if self._shared_table is not None:
            yield self._tabled(self._shared_table.addresses[cache.places[rows]])
            return
        # Draws are sorted, so the copies of a row are neighbours.
        is_first_copy = starts_run(rows)
        distinct = rows[is_first_copy]
        wants_table = prefers_table or cache.table_pays(len(distinct), Workload(solves, len(rows)))
        if wants_table and self.can_table(len(distinct)):
            with cache.room_for_solve_tables.reserved(table_bytes(len(distinct))):
                table = KernelTable(self.problem.points[distinct], self.kernel)
                table.fill()
                yield self._tabled(table.addresses[np.cumsum(is_first_copy) - 1])
        else:
            yield SolverInput(
                cache.feature_addresses()[rows],
                self.kernel,
                tabled=False,
                cache_megabytes=cache.cache_megabytes * threads,
                threads=threads,
            )

    def _tabled(self, addresses: Addresses) -> SolverInput:
        megabytes = self._cache.cache_megabytes
        return SolverInput(addresses, self.kernel, tabled=True, cache_megabytes=megabytes)

    def evaluate(
        self, svms: SvmBatch, rows: Ints, workers: Workers, keep: Keep = Keep.PREDICTIONS
    ) -> Outputs:
        """The SVMs' outputs on some of the problem's own rows."""
        table = self._shared_table
        points = self.problem.points
        places = self._cache.places
        # The rows are taken in the table's order, in which they are quickest to read.
        order = np.argsort(places[rows])
        ordered_rows = rows[order]
        support = points[svms.support] if table is None else None

        def kernel_to(block: slice) -> Floats:
            if support is not None:
                return self.kernel.between(support, points[ordered_rows[block]])
            assert table is not None
            return table.between(places[svms.support], places[ordered_rows[block]])

        return svms.evaluate(kernel_to, len(rows), keep, workers).at(np.argsort(order))
