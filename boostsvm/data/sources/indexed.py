"""Features that are known by their LIBSVM index, put into the columns of the training data.

A feature that training never saw has no column. It still moves a row away from every support
vector, so each row's squared norm in such features is kept.
"""

import numpy as np

from boostsvm.support.arrays import Floats, Ints, Matrix, assemble, distinct, entries, stays_dense


def used_indices(indices: Ints) -> Ints:
    """The distinct indices, sorted."""
    # Counting is faster than sorting, as long as the counts take no more memory than the indices.
    if indices.max(initial=0) <= len(indices):
        return np.flatnonzero(np.bincount(indices))
    return distinct(indices)


def _columns_of(indices: Ints, known: Ints) -> Ints:
    """The position of each index among the sorted `known` ones, or -1 if it is not there."""
    highest = max(known.max(initial=0), indices.max(initial=0))
    # A table is faster than a search, as long as it takes no more memory than the indices.
    if highest <= len(indices):
        column_by_index = np.full(len(indices) + 1, -1)
        column_by_index[known] = np.arange(len(known))
        return column_by_index[indices]
    columns = np.searchsorted(known, indices)
    columns[np.append(known, -1)[columns] != indices] = -1
    return columns


def entries_in_known_columns(
    rows: Ints, indices: Ints, values: Floats, row_count: int, known: Ints
) -> tuple[Matrix, Floats]:
    """A matrix with a column for each `known` index, and each row's squared norm in the others."""
    columns = _columns_of(indices, known)
    unseen_norms = np.zeros(row_count)
    is_unseen = columns < 0
    if is_unseen.any():
        unseen_norms += np.bincount(rows[is_unseen], values[is_unseen] ** 2, row_count)
        kept = ~is_unseen
        rows = rows[kept]
        columns = columns[kept]
        values = values[kept]
    return assemble(rows, columns, values, (row_count, len(known))), unseen_norms


def in_known_columns(matrix: Matrix, own: Ints, known: Ints) -> tuple[Matrix, Floats]:
    """As `entries_in_known_columns`, for a matrix whose columns have the indices `own`."""
    if not stays_dense(matrix, len(known)):
        rows, columns, values = entries(matrix)
        return entries_in_known_columns(rows, own[columns], values, matrix.shape[0], known)
    if np.array_equal(own, known):
        return np.array(matrix, order="C"), np.zeros(len(matrix))
    columns = np.where(np.isin(known, own), np.searchsorted(own, known), -1)
    features = matrix.take(columns, axis=1)
    features[:, columns < 0] = 0
    return features, (matrix[:, ~np.isin(own, known)] ** 2).sum(axis=1)
