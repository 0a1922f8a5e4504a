"""The rows' starting weights, D_i."""

from dataclasses import replace

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.errors import DataError, counted, option
from boostsvm.options.kinds import PerRow
from boostsvm.support import limits
from boostsvm.support.arrays import Floats


def with_weights(data: Dataset, weights: Floats) -> Dataset:
    """With those weights, checked and scaled to add up to 1."""
    if len(weights) != len(data):
        cause = f"there are {len(weights)} weights for its {len(data)} rows; give one for each"
        raise DataError(data.source, cause)
    is_valid = (weights >= 0) & (weights <= limits.MAGNITUDE)
    if not is_valid.all():
        row = np.flatnonzero(~is_valid)[0]
        fault = "missing" if np.isnan(weights[row]) else f"{weights[row]:g}"
        cause = f"the row's weight is {fault}; give a number from 0 to {limits.MAGNITUDE:g}"
        raise DataError(data.source, cause, int(data.lines[row]))
    if not weights.any():
        raise DataError(data.source, "every row's weight is zero; give some rows more")
    return replace(data, weights=weights / weights.sum())


def with_given_weights(data: Dataset, weight: PerRow[float]) -> Dataset:
    """With the `weight` option applied, where it is a number for each row."""
    if weight is None or weight == "none":
        return data
    if isinstance(weight, str | int):
        cause = f"{option('weight')} names a column, which only a table has"
        raise DataError(data.source, f"{cause}; in Python, give a number for each row")
    return with_weights(data, np.array(weight))


def weighted_rows(data: Dataset) -> Dataset:
    """Without the rows of weight zero, which must not shape the scaling or the search either."""
    if data.weights.all():
        return data
    note = f"left out for a weight of zero: {counted(int((data.weights == 0).sum()), 'row')}"
    return replace(data[np.flatnonzero(data.weights)], messages=(*data.messages, note))
