"""The medians that stand in for missing numbers."""

import numpy as np

from boostsvm.support import arrays
from boostsvm.support.arrays import Floats, Matrix


def column_medians(cells: Matrix) -> Floats:
    """The median of each column's known values, or 0 if it has none."""
    medians = np.zeros(cells.shape[1])
    # A column that is mostly zeros has the median 0, which spares sparse data nearly all the work.
    nonzero_counts = np.ravel((cells != 0).sum(axis=0))
    mostly_nonzero = np.flatnonzero(2 * nonzero_counts >= cells.shape[0])
    columns = arrays.columns_of(cells[:, mostly_nonzero])
    for position, column in zip(mostly_nonzero, columns, strict=True):
        known = column[~np.isnan(column)]
        if len(known):
            medians[position] = np.median(known)
    return medians


def with_missing_filled(cells: Matrix, fill_values: Floats) -> Matrix:
    """With each NaN replaced by its column's fill value."""
    is_missing = np.isnan(arrays.stored_values(cells))
    if not is_missing.any():
        return cells
    if arrays.is_dense(cells):
        return np.where(is_missing, fill_values, cells)
    filled = cells.copy()
    filled.data[is_missing] = fill_values[filled.indices[is_missing]]
    return filled
