"""From a table's cells to numbers: imputation and one-hot coding."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.errors import option
from boostsvm.support import arrays
from boostsvm.support.arrays import Floats, Ints, Matrix, assemble, entries
from boostsvm.support.memory import fits, require_memory

# A dense cell is held before and after scaling; an entry also as its row and column.
_CELL_BYTES, _ENTRY_BYTES = 16, 64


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


def filled_in(
    rows: Ints, columns: Ints, values: Floats, others: Floats, count: int, memory: int
) -> Matrix:
    """A matrix of `count` rows with the entries, and with `others[c]` in the rest of column c."""
    is_full, full = others != 0, np.flatnonzero(others)
    require_memory(_ENTRY_BYTES * count * len(full), memory, "filling in the values that are not 0")
    block, own = np.tile(others[full], (count, 1)), is_full[columns]
    block[rows[own], np.searchsorted(full, columns[own])] = values[own]
    more_rows, places, more = entries(block)
    kept = ~own & (values != 0)
    rows, columns = np.append(rows[kept], more_rows), np.append(columns[kept], full[places])
    values = np.append(values[kept], more)
    return _matrix(rows, columns, values, (count, len(others)), memory)


def _matrix(
    rows: Ints, columns: Ints, values: Floats, shape: tuple[int, int], memory: int
) -> Matrix:
    has_room = fits(_CELL_BYTES * shape[0] * shape[1], memory)
    return (assemble if has_room else arrays.sparse)(rows, columns, values, shape)


class Coded(NamedTuple):
    """Features as their differences from `usual`, which keeps them sparse where that is not 0."""

    values: Matrix
    usual: Floats

    @classmethod
    def of(cls, values: Matrix) -> "Coded":
        return cls(values, np.zeros(values.shape[1]))

    def whole(self, memory: int) -> Matrix:
        if not self.usual.any():
            return self.values
        rows, columns, numbers = entries(self.values)
        numbers = numbers + self.usual[columns]
        return filled_in(rows, columns, numbers, self.usual, self.values.shape[0], memory)


@dataclass(frozen=True, eq=False)
class Coding:
    """How a table becomes numbers: a feature for each numeric column and each category met.

    Feature f comes from column `sources[f]`. It is that column's number, with `fill[f]` where it
    is missing; or, if `is_category[f]`, whether the column holds the category `fill[f]`, where
    -1 stands for a missing cell.
    """

    sources: Ints
    is_category: Ints
    fill: Floats

    @classmethod
    def learn(cls, data: Dataset) -> "Coding":
        columns = data.schema.columns
        categorical = [n for n, column in enumerate(columns) if column.categories is not None]
        fills = list(column_medians(data.features)[:, None])
        category_cells = arrays.columns_of(data.features[:, categorical])
        for position, cells in zip(categorical, category_cells, strict=True):
            fills[position] = arrays.distinct(np.where(np.isnan(cells), -1.0, cells))
        sources = np.repeat(np.arange(len(fills)), list(map(len, fills)))
        kinds = np.array([column.categories is not None for column in data.schema.columns])
        return cls(sources, kinds[sources].astype(np.int64), np.concatenate(fills))

    def _coder(self) -> Callable[[Ints, Floats], tuple[Ints, Floats]]:
        """A function from cells, and their columns, to the feature that each sets and its value."""
        first = np.flatnonzero(np.diff(self.sources, prepend=-1))
        is_category = self.is_category.astype(bool)
        # One ascending key for each category of each column.
        categories = np.flatnonzero(is_category)
        stride = self.fill[categories].max(initial=0) + 3
        keys = np.append(self.sources[categories] * stride + self.fill[categories], np.inf)
        stand_ins, categories = np.where(is_category, -1, self.fill), np.append(categories, 0)

        def code(columns: Ints, cells: Floats) -> tuple[Ints, Floats]:
            features = first[columns]
            values, own = (
                np.where(np.isnan(cells), stand_ins[features], cells),
                is_category[features],
            )
            sought = columns[own] * stride + np.minimum(values[own], stride - 2)
            places = np.searchsorted(keys, sought)
            # A category that training never saw sets no feature.
            values[own] = is_met = keys[places] == sought
            features[own] = np.where(is_met, categories[places], features[own])
            return features, values

        return code

    def apply(self, cells: Matrix, memory: int) -> Coded:
        if not arrays.is_dense(cells):
            return self._apply_sparse(cells)
        (count, width), code = cells.shape, self._coder()
        shape = count, len(self.sources)
        features, values = np.empty(cells.shape, dtype=np.int32), np.empty(cells.shape)
        for block in arrays.spans(count, 32_768 // width):
            columns = np.broadcast_to(np.arange(width), cells[block].shape)
            features[block], values[block] = code(columns, cells[block])
        if not arrays.stays_dense(values, shape[1]):
            rows, columns, numbers = entries(values)
            return Coded.of(_matrix(rows, features[rows, columns], numbers, shape, memory))
        if shape == cells.shape:
            return Coded.of(values)
        remedy = f"leave out some categorical columns with {option('drop')}"
        require_memory(_CELL_BYTES * count * shape[1], memory, "one-hot coding", remedy)
        coded = np.zeros(shape)
        np.put_along_axis(coded, features, values, axis=1)
        return Coded.of(coded)

    def _apply_sparse(self, cells: Matrix) -> Coded:
        """A cell that is not stored is 0, which in a categorical column is a category."""
        (count, width), code = cells.shape, self._coder()
        rows, columns, numbers = entries(cells)
        features, values = code(columns, numbers)
        zero_features, zero_values = code(np.arange(width), np.zeros(width))
        usual = np.zeros(len(self.sources))
        usual[zero_features] = zero_values
        # A stored cell sets its own feature, and clears the one that a 0 would have set.
        rows, features = np.tile(rows, 2), np.append(features, zero_features[columns])
        values = np.append(values, -zero_values[columns])
        kept, shape = values != 0, (count, len(usual))
        return Coded(arrays.sparse(rows[kept], features[kept], values[kept], shape), usual)
