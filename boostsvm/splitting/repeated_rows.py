"""Copies of a row, told apart from the honest coincidences of coarse data."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from boostsvm.splitting.grouping import Grouping
from boostsvm.support.arrays import (
    Flags,
    Floats,
    Ints,
    Matrix,
    columns_of,
    entries,
    is_dense,
    spans,
)

Hashes = NDArray[np.uint64]


# Copies below this share of the rows cannot move an estimate by more than that.
_TELLING_COPIES = 0.02


# In coarse data, equal rows are honest coincidences, and nearly equal rows are as common. Of the
# repeated rows, 67 to 100% had a neighbour in 24 coarse sets, and 0 to 20% in 12 sets with copies.
_COARSE_NEIGHBOURS = 0.5


# In a narrow table, any two people of one age are neighbours. So where two rows agree in some
# column less often than this, equal rows must also be at most so many times as common as chance.
_NARROW, _FINE_COLUMN, _BEYOND_CHANCE = 10, 0.1, 4


_ODD = np.uint64(0x9E3779B97F4A7C15)


def _mixed(bits: Hashes) -> Hashes:
    bits = (bits ^ (bits >> np.uint64(32))) * _ODD
    return bits ^ (bits >> np.uint64(29))


def _salts(width: int) -> Hashes:
    return _mixed(_mixed(np.arange(1, width + 1, dtype=np.uint64))) | np.uint64(1)


def _cell_hashes(values: Floats, salts: Hashes) -> Hashes:
    """Zero hashes to zero, so a row's sum is the same whether or not its zeros are stored."""
    plain = np.where(np.isnan(values), np.nan, values + 0.0)
    return _mixed(_mixed(plain.view(np.uint64)) * salts)


def _row_hashes(matrix: Matrix) -> Hashes:
    rows, width = matrix.shape
    salts = _salts(width)
    if is_dense(matrix):
        blocks = spans(rows, 32_768 // (1 + width))
        return np.concatenate([_cell_hashes(matrix[b], salts).sum(axis=1) for b in blocks])
    sums = np.zeros(len(matrix.data) + 1, dtype=np.uint64)
    np.cumsum(_cell_hashes(matrix.data, salts[matrix.indices]), out=sums[1:])
    return np.diff(sums[matrix.indptr])


def _matches(wanted: Hashes, among: Hashes) -> Ints:
    among = np.sort(among)
    return np.searchsorted(among, wanted, "right") - np.searchsorted(among, wanted, "left")


def _have_neighbours(matrix: Matrix, hashes: Hashes, asked: Flags) -> Flags:
    """Which of the `asked` rows differ from another in just one column. No two rows are equal.

    A 1 that has moved to another column counts too, as one-hot columns stand for a single one.
    """
    rows, columns, values = entries(matrix)
    rows, columns, values = (part[values != 0] for part in (rows, columns, values))
    # Each row's hash with one of its entries set to zero.
    without = hashes[rows] - _cell_hashes(values, _salts(matrix.shape[1])[columns])
    own = asked[rows]
    has_other_value = _matches(without[own], without) > 1
    has_zero = _matches(without[own], hashes) > 0
    found = np.zeros(len(hashes), dtype=bool)
    found[rows[own][has_other_value | has_zero]] = True
    return found[asked] | (_matches(hashes[asked], without) > 0)


def _equal_pairs(keys: NDArray[Any]) -> int:
    counts = np.unique(keys, return_counts=True)[1]
    return int(counts @ (counts - 1)) // 2


def _exceed_chance(matrix: Matrix, hashes: Hashes) -> bool:
    """Whether equal rows are far more common than those that differ in one column would imply."""
    rows, width = matrix.shape
    if width > _NARROW:
        return False
    equal, agreement, neighbours = _equal_pairs(hashes), np.empty(width), np.empty(width)
    for place, (values, salt) in enumerate(zip(columns_of(matrix), _salts(width), strict=True)):
        cells = _cell_hashes(values, salt)
        agreement[place] = _equal_pairs(cells) / (rows * (rows - 1) / 2)
        neighbours[place] = _equal_pairs(hashes - cells) - equal
    varies = agreement < 1
    by_chance = neighbours[varies] * agreement[varies] / (1 - agreement[varies])
    return bool(agreement.min() < _FINE_COLUMN and equal > _BEYOND_CHANCE * (1 + by_chance.max()))


def repeated_rows(matrix: Matrix) -> Grouping | None:
    """The rows with equal features, unless they are few, or coincidences of coarse data."""
    hashes = _row_hashes(matrix)
    different, firsts, counts = np.unique(hashes, return_index=True, return_counts=True)
    if len(hashes) - len(different) <= _TELLING_COPIES * len(hashes) or len(different) == 1:
        return None
    has_neighbour = _have_neighbours(matrix[firsts], different, counts > 1)
    is_coarse = np.average(has_neighbour, weights=counts[counts > 1]) > _COARSE_NEIGHBOURS
    are_copies = not is_coarse or _exceed_chance(matrix, hashes)
    return Grouping.of(hashes, "repeated rows") if are_copies else None
