"""Columns as they are: a number, a category's code or `MISSING` in each cell, with no rounding."""

from dataclasses import dataclass

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.preprocessing.imputation import with_missing_filled
from boostsvm.support import limits
from boostsvm.support.arrays import Flags, Matrix

# This stands for a missing cell. Unlike NaN it can be sorted, compared and stored in a model.
MISSING = -limits.MAGNITUDE


@dataclass(frozen=True, eq=False)
class ColumnKinds:
    """What a method that reads the columns as they are is told about them."""

    titles: tuple[str, ...]
    is_category: Flags

    @classmethod
    def of(cls, schema: Schema) -> "ColumnKinds":
        if schema.kind == "table":
            is_category = np.array([one.categories is not None for one in schema.columns], bool)
        else:
            is_category = np.zeros(len(schema.indices), dtype=bool)
        return cls(tuple(map(schema.feature_title, range(len(is_category)))), is_category)


def with_gaps_marked(cells: Matrix) -> Matrix:
    """With `MISSING` in place of NaN."""
    return with_missing_filled(cells, np.broadcast_to(MISSING, cells.shape[1]))
