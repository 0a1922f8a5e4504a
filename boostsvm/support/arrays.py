"""Array types, and the few operations that dense and sparse matrices spell differently."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
# Class codes, or the numbers of a regression.
Targets: TypeAlias = NDArray[Any]
# A 2-D array or a SciPy CSR array. SciPy takes long to import, so only sparse data loads it.
Matrix: TypeAlias = Any

# Data counts as sparse if less than this share of its cells is nonzero.
SPARSE_SHARE = 0.1
# Data counts as wide if it has more features than this.
WIDE_FEATURES = 1000
# A matrix of up to this many cells is always stored as a dense array.
_ALWAYS_DENSE_CELLS = 2_000_000
# So is one with at most this many cells for each entry, since dense products are so much quicker.
_DENSE_CELLS_PER_ENTRY = 30
# A sparse matrix is made dense in blocks of about this many cells.
_BLOCK_CELLS = 1 << 19


def is_dense(matrix: Matrix) -> bool:
    return isinstance(matrix, np.ndarray)


def dense(matrix: Matrix) -> Floats:
    return matrix if is_dense(matrix) else matrix.toarray()


def as_sparse(matrix: Matrix) -> Matrix:
    from scipy.sparse import csr_array

    return csr_array(matrix)


def read_only(matrix: Matrix) -> Matrix:
    """A view or copy for users' code, which must not change what other folds and methods share."""
    if not is_dense(matrix):
        return matrix.copy()
    view = matrix.view()
    view.flags.writeable = False
    return view


def stacked(blocks: Sequence[Matrix]) -> Matrix:
    """Blocks of rows, all dense or all sparse, one below another."""
    if is_dense(blocks[0]):
        return np.vstack(blocks)
    from scipy.sparse import vstack

    return vstack(blocks, format="csr")


def multiplied(matrix: Matrix, factors: Floats) -> Matrix:
    """The product cell by cell. A row or a column of factors is repeated as needed."""
    return matrix * factors if is_dense(matrix) else matrix.multiply(factors).tocsr()


def entries(matrix: Matrix) -> tuple[Ints, Ints, Floats]:
    """The row, column and value of each stored entry, row by row."""
    if is_dense(matrix):
        rows, columns = np.nonzero(matrix)
        return rows, columns, matrix[rows, columns]
    matrix = matrix.sorted_indices()
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    return rows, matrix.indices.astype(np.int64), matrix.data


def entries_in_turn(matrix: Matrix) -> Iterator[NDArray[Any]]:
    """The three arrays of `entries` one after another, so that only one is in memory at a time."""
    if not is_dense(matrix):
        yield from entries(matrix)
        return
    stored = matrix != 0
    yield np.repeat(np.arange(len(matrix)), stored.sum(axis=1))
    yield np.broadcast_to(np.arange(matrix.shape[1]), matrix.shape)[stored]
    yield matrix[stored]


def stored_values(matrix: Matrix) -> Floats:
    return matrix if is_dense(matrix) else matrix.data


def row_entries(matrix: Matrix) -> int:
    """About how many numbers a row takes up, and at least one."""
    return 1 + stored_values(matrix).size // max(1, matrix.shape[0])


def column_blocks(matrix: Matrix) -> Iterator[tuple[slice, Floats]]:
    """Runs of columns as dense arrays, which are small unless the matrix is dense already."""
    rows, width = matrix.shape
    if is_dense(matrix):
        yield slice(0, width), matrix
        return
    by_column = matrix.tocsc()
    for block in spans(width, _BLOCK_CELLS // rows):
        yield block, by_column[:, block].toarray()


def columns_of(matrix: Matrix) -> Iterator[Floats]:
    return (column for _, block in column_blocks(matrix) for column in block.T)


def from_columns(columns: Iterable[Floats], shape: tuple[int, int], sparse: bool) -> Matrix:
    """A matrix of columns that come one at a time. If `sparse`, `assemble` chooses its form."""
    if not sparse:
        matrix = np.empty(shape)
        for place, column in enumerate(columns):
            matrix[:, place] = column
        return matrix
    rows_by_column = []
    values_by_column = []
    for column in columns:
        rows = np.flatnonzero(column != 0)
        rows_by_column.append(rows)
        values_by_column.append(column[rows])
    places = np.repeat(np.arange(shape[1]), [len(rows) for rows in rows_by_column])
    return assemble(np.concatenate(rows_by_column), places, np.concatenate(values_by_column), shape)


def count_nonzero(matrix: Matrix) -> int:
    return int(np.count_nonzero(stored_values(matrix)))


def stays_dense(matrix: Matrix, width: int) -> bool:
    """Whether a matrix is dense, and would not count as sparse if widened to so many columns."""
    return is_dense(matrix) and count_nonzero(matrix) >= SPARSE_SHARE * len(matrix) * width


def column_variances(matrix: Matrix) -> Floats:
    if is_dense(matrix):
        return matrix.var(axis=0)
    means = np.ravel(matrix.mean(axis=0))
    return np.maximum(np.ravel((matrix**2).mean(axis=0)) - means**2, 0)


def assemble(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> Matrix:
    """A matrix of the entries: dense, for BLAS, unless that would be large and nearly empty."""
    if shape[0] * shape[1] <= max(_ALWAYS_DENSE_CELLS, _DENSE_CELLS_PER_ENTRY * len(values)):
        matrix = np.zeros(shape)
        matrix[rows, columns] = values
        return matrix
    return sparse(rows, columns, values, shape)


def sparse(rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int]) -> Matrix:
    from scipy.sparse import csr_array

    return csr_array((values, (rows, columns)), shape=shape)


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The sorted values, once each."""
    # Unless it is asked for the counts, np.unique spends 10 ms importing numpy.ma.
    return np.unique(values, return_counts=True)[0]


def starts_run(values: NDArray[Any]) -> Flags:
    """For each value, whether it is the first of a run of equal ones."""
    is_first = np.ones(len(values), dtype=bool)
    is_first[1:] = values[1:] != values[:-1]
    return is_first


def spans(length: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` items."""
    size = max(1, size)
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def evenly_spaced(length: int, count: int) -> slice:
    """Of `length` items: at least `count` if there are that many, and under twice as many."""
    return slice(None, None, max(1, length // count))


def group_rows(codes: Ints, groups: int) -> tuple[Ints, Ints]:
    """The rows' order by code, with ties in their given order, and the bounds of each code.

    The rows with the code c are order[bounds[c] : bounds[c + 1]].
    """
    bounds = np.zeros(groups + 1, dtype=np.int64)
    np.cumsum(np.bincount(codes, minlength=groups), out=bounds[1:])
    return np.argsort(codes, kind="stable"), bounds
