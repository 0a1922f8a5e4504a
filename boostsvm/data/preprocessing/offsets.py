"""Sparse features whose commonest value need not be 0.

One-hot coding and scaling can turn a column's zeros into another value. Storing each value as its
difference from that usual one keeps wide data sparse until the last step.
"""

from typing import NamedTuple

import numpy as np

from boostsvm.support import arrays
from boostsvm.support.arrays import Floats, Ints, Matrix, entries
from boostsvm.support.memory import fits, require_memory

# A dense cell takes this many bytes, since it is held both before and after scaling.
DENSE_CELL_BYTES = 16
# A sparse entry takes about this many, with its row, its column and the copies made on the way.
_SPARSE_ENTRY_BYTES = 64


def matrix_within_budget(
    rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int], memory: int
) -> Matrix:
    """A matrix of the entries, which is sparse if a dense one would not fit the memory."""
    if fits(DENSE_CELL_BYTES * shape[0] * shape[1], memory):
        return arrays.assemble(rows, columns, values, shape)
    return arrays.sparse(rows, columns, values, shape)


def filled_in(
    rows: Ints, columns: Ints, values: Floats, defaults: Floats, row_count: int, memory: int
) -> Matrix:
    """A matrix of the entries, in which every other cell has its column's default."""
    # The columns whose default is not 0 have a value in every row, so they make a dense block.
    is_full = defaults != 0
    full_columns = np.flatnonzero(is_full)
    needed = _SPARSE_ENTRY_BYTES * row_count * len(full_columns)
    require_memory(needed, memory, "filling in the values that are not 0")
    block = np.tile(defaults[full_columns], (row_count, 1))
    in_block = is_full[columns]
    block[rows[in_block], np.searchsorted(full_columns, columns[in_block])] = values[in_block]
    block_rows, block_columns, block_values = entries(block)
    kept = ~in_block & (values != 0)
    return matrix_within_budget(
        np.append(rows[kept], block_rows),
        np.append(columns[kept], full_columns[block_columns]),
        np.append(values[kept], block_values),
        (row_count, len(defaults)),
        memory,
    )


class OffsetFeatures(NamedTuple):
    """Features whose values are `differences` + `usual`."""

    differences: Matrix
    # One value for each column.
    usual: Floats

    @classmethod
    def of(cls, values: Matrix) -> "OffsetFeatures":
        return cls(values, np.zeros(values.shape[1]))

    def values(self, memory: int) -> Matrix:
        if not self.usual.any():
            return self.differences
        rows, columns, differences = entries(self.differences)
        values = differences + self.usual[columns]
        return filled_in(rows, columns, values, self.usual, self.differences.shape[0], memory)
