"""From a table's cells to numbers: imputation and one-hot coding."""

from dataclasses import dataclass

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.preprocessing.imputation import column_medians
from boostsvm.data.preprocessing.offsets import (
    DENSE_CELL_BYTES,
    OffsetFeatures,
    matrix_within_budget,
)
from boostsvm.errors import option
from boostsvm.support import arrays
from boostsvm.support.arrays import Floats, Ints, Matrix, entries
from boostsvm.support.memory import require_memory

# A missing cell of a categorical column is a category of its own, with this code.
_MISSING_CATEGORY = -1.0
# Dense cells are worked on in blocks of about this many, which fit the processor's cache.
BLOCK_CELLS = 32_768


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
        is_categorical = np.array([column.categories is not None for column in data.schema.columns])
        # Each column's part of `fill`: its median, or the categories that these rows have.
        fills = list(column_medians(data.features)[:, None])
        categorical = np.flatnonzero(is_categorical)
        category_cells = arrays.columns_of(data.features[:, categorical])
        for position, cells in zip(categorical, category_cells, strict=True):
            fills[position] = arrays.distinct(np.where(np.isnan(cells), _MISSING_CATEGORY, cells))
        sources = np.repeat(np.arange(len(fills)), list(map(len, fills)))
        return cls(sources, is_categorical[sources].astype(np.int64), np.concatenate(fills))

    def apply(self, cells: Matrix, memory: int) -> OffsetFeatures:
        if arrays.is_dense(cells):
            return OffsetFeatures.of(self._apply_dense(cells, memory))
        return self._apply_sparse(cells)

    def _apply_dense(self, cells: Floats, memory: int) -> Matrix:
        coder = _CellCoder(self)
        row_count, width = cells.shape
        features = np.empty(cells.shape, dtype=np.int32)
        values = np.empty(cells.shape)
        for block in arrays.spans(row_count, BLOCK_CELLS // width):
            columns = np.broadcast_to(np.arange(width), cells[block].shape)
            features[block], values[block] = coder.code(columns, cells[block])
        shape = row_count, len(self.sources)
        if not arrays.stays_dense(values, len(self.sources)):
            rows, columns, numbers = entries(values)
            set_features = features[rows, columns].astype(np.int64)
            return matrix_within_budget(rows, set_features, numbers, shape, memory)
        if shape == cells.shape:
            # Each column has one feature, so the values are in their places already.
            return values
        remedy = f"leave out some categorical columns with {option('drop')}"
        require_memory(DENSE_CELL_BYTES * shape[0] * shape[1], memory, "one-hot coding", remedy)
        coded = np.zeros(shape)
        np.put_along_axis(coded, features, values, axis=1)
        return coded

    def _apply_sparse(self, cells: Matrix) -> OffsetFeatures:
        """A cell that is not stored is 0, which in a categorical column is the first category."""
        coder = _CellCoder(self)
        row_count, width = cells.shape
        # The usual features are those of a row without any stored cell.
        zero_features, zero_values = coder.code(np.arange(width), np.zeros(width))
        usual = np.zeros(len(self.sources))
        usual[zero_features] = zero_values
        # A stored cell sets its own feature, and clears the one that a 0 would have set.
        rows, columns, numbers = entries(cells)
        own_features, own_values = coder.code(columns, numbers)
        rows = np.tile(rows, 2)
        features = np.append(own_features, zero_features[columns])
        changes = np.append(own_values, -zero_values[columns])
        kept = changes != 0
        shape = row_count, len(usual)
        return OffsetFeatures(
            arrays.sparse(rows[kept], features[kept], changes[kept], shape), usual
        )


class _CellCoder:
    """Finds the one feature that a cell sets, and its value, for many cells at a time.

    Each category of each column has the key `column × stride + code`. The keys ascend, so one
    binary search serves the cells of all columns.
    """

    def __init__(self, coding: Coding) -> None:
        self._is_category = coding.is_category.astype(bool)
        self._first_features = np.flatnonzero(np.diff(coding.sources, prepend=-1))
        self._fill = np.where(self._is_category, _MISSING_CATEGORY, coding.fill)
        category_features = np.flatnonzero(self._is_category)
        codes = coding.fill[category_features]
        # Any code above those of training is lowered to this one, which no feature has.
        self._unseen_code = codes.max(initial=0) + 1
        # A column's codes run from -1 to the unseen code.
        self._stride = self._unseen_code + 2
        # A last key of infinity gives every search a place to end.
        self._keys = np.append(coding.sources[category_features] * self._stride + codes, np.inf)
        self._features_by_key = np.append(category_features, 0)

    def code(self, columns: Ints, cells: Floats) -> tuple[Ints, Floats]:
        """For cells of those columns, the feature that each one sets and that feature's value."""
        features = self._first_features[columns]
        values = np.where(np.isnan(cells), self._fill[features], cells)
        categorical = self._is_category[features]
        codes = np.minimum(values[categorical], self._unseen_code)
        keys = columns[categorical] * self._stride + codes
        places = np.searchsorted(self._keys, keys)
        # A category that training never saw leaves all of its column's features at 0.
        is_known = self._keys[places] == keys
        values[categorical] = is_known
        features[categorical] = np.where(
            is_known, self._features_by_key[places], features[categorical]
        )
        return features, values
