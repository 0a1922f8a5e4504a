"""Hashes of a matrix's rows, by which equal rows and nearly equal ones are found quickly.

A row's hash is the sum of its cells' hashes, so taking one away gives the hash of the rest.
"""

import numpy as np
from numpy.typing import NDArray

from boostsvm.support.arrays import Flags, Floats, Ints, Matrix, entries, is_dense, spans

Hashes = NDArray[np.uint64]
# Multiplying by this odd number, 2^64 over the golden ratio, spreads the bits.
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# This many cells are hashed at a time, so that they fit the processor's cache.
_BLOCK_CELLS = 32_768


def _scrambled(bits: Hashes) -> Hashes:
    bits = (bits ^ (bits >> np.uint64(32))) * _MULTIPLIER
    return bits ^ (bits >> np.uint64(29))


def column_salts(width: int) -> Hashes:
    """An odd number for each column, so that one value hashes differently in each."""
    return _scrambled(_scrambled(np.arange(1, width + 1, dtype=np.uint64))) | np.uint64(1)


def cell_hashes(values: Floats, salts: Hashes) -> Hashes:
    """Zero hashes to zero, so a row's sum is the same whether or not its zeros are stored."""
    # This gives every NaN the same bits, and -0.0 those of 0.0.
    plain = np.where(np.isnan(values), np.nan, values + 0.0)
    return _scrambled(_scrambled(plain.view(np.uint64)) * salts)


def row_hashes(matrix: Matrix) -> Hashes:
    rows, width = matrix.shape
    salts = column_salts(width)
    if is_dense(matrix):
        blocks = spans(rows, _BLOCK_CELLS // (1 + width))
        return np.concatenate([cell_hashes(matrix[block], salts).sum(axis=1) for block in blocks])
    sums = np.zeros(len(matrix.data) + 1, dtype=np.uint64)
    np.cumsum(cell_hashes(matrix.data, salts[matrix.indices]), out=sums[1:])
    return np.diff(sums[matrix.indptr])


def _match_counts(wanted: Hashes, among: Hashes) -> Ints:
    """How often each wanted hash occurs among the others."""
    among = np.sort(among)
    return np.searchsorted(among, wanted, "right") - np.searchsorted(among, wanted, "left")


def have_near_misses(matrix: Matrix, hashes: Hashes, asked: Flags) -> Flags:
    """Which of the `asked` rows differ from another in just one column.

    The matrix must have no equal rows. A 1 that has moved to another column counts as one
    difference, since one-hot columns stand for a single one.
    """
    rows, columns, values = entries(matrix)
    rows, columns, values = (part[values != 0] for part in (rows, columns, values))
    # For each entry, the hash that its row would have with that entry set to zero.
    without_entry = hashes[rows] - cell_hashes(values, column_salts(matrix.shape[1])[columns])
    is_asked = asked[rows]
    # An entry always matches itself, so it takes a second match.
    other_has_other_value = _match_counts(without_entry[is_asked], without_entry) > 1
    other_has_zero = _match_counts(without_entry[is_asked], hashes) > 0
    found = np.zeros(len(hashes), dtype=bool)
    found[rows[is_asked][other_has_other_value | other_has_zero]] = True
    other_has_one_more_entry = _match_counts(hashes[asked], without_entry) > 0
    return found[asked] | other_has_one_more_entry
