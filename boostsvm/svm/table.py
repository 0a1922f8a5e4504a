"""A table of kernel values that LIBSVM reads in place, as a precomputed kernel."""

import threading
from collections.abc import Callable

import numpy as np

from boostsvm.support.arrays import Floats, Ints, is_dense, spans
from boostsvm.svm.kernels import Kernel
from boostsvm.svm.points import Points
from boostsvm.svm.solver import NODE, Addresses

# A table is filled in blocks of about this many entries, which stay in the processor's cache.
_BLOCK_ENTRIES = 1 << 17
# Each block's matrix product repacks all the points, so a block has at least this many row pairs.
_LEAST_DENSE_BLOCK = 16
# A sparse product transposes all the points, which takes longer still.
_LEAST_SPARSE_BLOCK = 64
# The squares of values above this, or below its inverse, may not fit single precision.
_SINGLE_RANGE = 1e12
# An entry is a double.
_ENTRY_BYTES = 8


def table_bytes(rows: int) -> int:
    return _ENTRY_BYTES * (rows + 1) ** 2


def _interleaved(rows: Floats, out: Floats) -> Floats:
    """An even number of rows in the table's layout, with 0 in place of the serial numbers."""
    out[:, 0] = 0.0
    out[:, 1:, 0] = rows[0::2]
    out[:, 1:, 1] = rows[1::2]
    return out


class BaseTable:
    """Distances or dot products, kept so that the table for each γ only has to transform them."""

    def __init__(self) -> None:
        self._blocks: dict[int, Floats] = {}

    def block(self, block: slice, compute: Callable[[], Floats]) -> Floats:
        """The values of one of a table's blocks, which are computed on first use."""
        if block.start not in self._blocks:
            self._blocks[block.start] = compute()
        return self._blocks[block.start]


class KernelTable:
    """The kernel between all pairs of some points.

    LIBSVM wants each row as a run of 16-byte nodes: first the row's serial number, from 1, and
    then its kernel values. It never reads a node's index field, so a second row is stored there,
    which halves the table. Entry (r, s) is thus cells[r // 2, s + 1, r % 2], and row r's serial
    number is cells[r // 2, 0, r % 2].
    """

    def __init__(
        self,
        points: Points,
        kernel: Kernel,
        base: BaseTable | None = None,
        reuse: "KernelTable | None" = None,
    ) -> None:
        """The table is empty until `fill`. It overwrites `reuse`, a table of as many points."""
        self.kernel = kernel
        self._points = points
        self._base = base
        count = len(points)
        row_pairs = (count + 1) // 2
        # Fresh memory would cost a page fault for every 512 entries.
        self._cells: Floats = np.empty((row_pairs, count + 1, 2)) if reuse is None else reuse._cells
        rows = np.arange(count)
        # Where each row's serial number is in the flattened cells. Its entries follow, 2 apart.
        self._starts = rows // 2 * 2 * (count + 1) + rows % 2
        # A node begins with its index field, so it starts that much before its value.
        first_node = self._cells.ctypes.data - (NODE.itemsize - _ENTRY_BYTES)
        self.addresses: Addresses = (first_node + _ENTRY_BYTES * self._starts).astype(np.uintp)
        least_block = _LEAST_DENSE_BLOCK if is_dense(points.values) else _LEAST_SPARSE_BLOCK
        # These are slices of the row pairs.
        self.blocks = list(spans(row_pairs, max(least_block, _BLOCK_ENTRIES // (2 * count))))
        self.unfinished_blocks = len(self.blocks)
        self._unclaimed_blocks = iter(self.blocks)
        self._block_finished = threading.Condition()

    def fill(self) -> None:
        """Return once the table is full. Threads that arrive meanwhile share the work."""
        for block in self._unclaimed_blocks:
            try:
                self._fill_block(block)
            finally:
                with self._block_finished:
                    self.unfinished_blocks -= 1
                    self._block_finished.notify_all()
        with self._block_finished:
            self._block_finished.wait_for(lambda: not self.unfinished_blocks)

    def _fill_block(self, block: slice) -> None:
        cells = self._cells[block]
        self._fill_values(block, cells)
        serial_numbers = np.arange(2 * block.start, 2 * block.stop) + 1
        cells[:, 0] = serial_numbers.reshape(-1, 2)

    def _fill_values(self, block: slice, cells: Floats) -> None:
        if self._base is None:
            base = _interleaved(self._base_rows(block), cells)
        else:
            base = self._base.block(
                block, lambda: _interleaved(self._base_rows(block), np.empty_like(cells))
            )
        self.kernel.from_base(base, out=cells)

    def _base_rows(self, block: slice) -> Floats:
        # If the number of rows is odd, the last row is paired with itself.
        rows = np.minimum(np.arange(2 * block.start, 2 * block.stop), len(self._points) - 1)
        points = self._points[rows]
        base = self.kernel.base(points, self._points)
        base[np.arange(len(rows)), rows] = self.kernel.base_diagonal(points)
        return base

    def _flat_places(self, rows: Ints, columns: Ints) -> Ints:
        return self._starts[rows] + 2 * (columns + 1)

    @property
    def diagonal(self) -> Floats:
        rows = np.arange(len(self._points))
        return self._cells.take(self._flat_places(rows, rows))

    @diagonal.setter
    def diagonal(self, values: Floats) -> None:
        rows = np.arange(len(self._points))
        self._cells.put(self._flat_places(rows, rows), values)

    def between(self, rows: Ints, columns: Ints) -> Floats:
        """A copy of the entries in those rows and columns."""
        start = int(columns[0])
        stop = start + len(columns)
        if np.array_equal(columns, np.arange(start, stop)):
            # Consecutive columns are a slice, which is quicker than an index for each entry.
            return self._cells[rows // 2, start + 1 : stop + 1, rows % 2]
        return self._cells.take(self._flat_places(rows[:, None], columns))


class RoughTable(KernelTable):
    """Computed in single precision, which is twice as quick and all that LIBSVM's solver keeps.

    Its points must come from `rough`, and its γ must suit their spread.
    """

    def _fill_values(self, block: slice, cells: Floats) -> None:
        # The kernel is applied before the rows are interleaved, while they are single precision.
        if self._base is None:
            base = self._base_rows(block)
            values = self.kernel.from_base(base, out=base)
        else:
            base = self._base.block(block, lambda: self._base_rows(block))
            values = self.kernel.from_base(base, out=np.empty_like(base))
        _interleaved(values, cells)


def rough(points: Points) -> Points:
    """Dense points in single precision, moved near 0 first so that their distances survive."""
    values = points.values - points.values[len(points) // 2]
    magnitude = max(values.max(initial=0), -values.min(initial=0))
    if 1 / _SINGLE_RANGE < magnitude < _SINGLE_RANGE:
        values = values.astype(np.float32)
    return Points(values, np.einsum("ij,ij->i", values, values))
