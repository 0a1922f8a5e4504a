"""Columns as they are: a number, a category's code or `MISSING` in each cell, with no rounding."""

from dataclasses import dataclass

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.support import limits
from boostsvm.support.arrays import Flags, Matrix, is_dense, stored_values

# This stands for a missing cell. Unlike NaN it can be sorted, compared and stored in a model.
MISSING = -limits.MAGNITUDE


@dataclass(frozen=True, eq=False)
class ColumnKinds:
    """What a method that reads the columns as they are is told about them."""

    titles: tuple[str, ...]
    is_category: Flags

    @classmethod
    def of(cls, schema: Schema) -> "ColumnKinds":
        if schema.kind != "table":
            titles = tuple(f"feature {index}" for index in schema.indices.tolist())
            return cls(titles, np.zeros(len(titles), dtype=bool))
        is_category = [column.categories is not None for column in schema.columns]
        return cls(tuple(column.title for column in schema.columns), np.array(is_category, bool))


def with_gaps_marked(cells: Matrix) -> Matrix:
    """With `MISSING` in place of NaN."""
    is_missing = np.isnan(stored_values(cells))
    if not is_missing.any():
        return cells
    if is_dense(cells):
        return np.where(is_missing, MISSING, cells)
    marked = cells.copy()
    marked.data[is_missing] = MISSING
    return marked
