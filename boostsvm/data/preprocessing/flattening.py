"""Stray values that scaling would let flatten their columns."""

from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.errors import listed, option
from boostsvm.options.declaration import number_text
from boostsvm.support.arrays import Floats, columns_of
from boostsvm.support.strays import stray_bounds

# A column is flattened if all but its strays fill less than this share of its range.
_FLAT_SHARE = 0.05


class _Stray(NamedTuple):
    """The farthest stray value of a column."""

    # The share of the column's range that its other values fill. Strays are sorted by this.
    share_left: float
    row: int
    # The span of those other values.
    low: float
    high: float


def _flattening_stray(values: Floats) -> _Stray | None:
    ascending = np.sort(values[~np.isnan(values)])
    if not len(ascending):
        return None
    low, high = np.clip(stray_bounds(ascending), ascending[0], ascending[-1]).tolist()
    whole_range = ascending[-1] - ascending[0]
    if high - low >= _FLAT_SHARE * whole_range:
        return None
    row = int(np.nanargmax(np.maximum(low - values, values - high)))
    return _Stray((high - low) / whole_range, row, low, high)


def flattening_note(data: Dataset) -> str | None:
    """A warning that names the worst such value, if scaling these rows would meet any."""
    columns = data.measured_columns.tolist()
    found = zip(columns, map(_flattening_stray, columns_of(data.features[:, columns])), strict=True)
    strays = sorted((stray, column) for column, stray in found if stray is not None)
    if not strays:
        return None
    (stray, column), *others = strays
    title = data.schema.feature_title
    value = number_text(data.features[stray.row, column])
    note = (
        f"{value} in line {data.lines[stray.row]} flattens {title(column)}: once it is "
        f"scaled, an SVM can hardly tell its usual values apart ({stray.low:g} to {stray.high:g})"
    )
    if others:
        note += f", and likewise {listed((title(column) for _, column in others), 3)}"
    as_missing = f"add {option('missing', value)}, " if data.schema.columns else ""
    return f"{note}; correct it, {as_missing}or use boost-plus, which withstands such values"
