"""A shortcut for the commonest request to a model at work: a few rows of plain numbers.

Reading them as a table, column by column, would take longer than predicting them.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.cells import FRAME_SOURCE, RECORDS_SOURCE
from boostsvm.data.infer.target import later_targets
from boostsvm.support import limits
from boostsvm.support.arrays import Floats

# What pandas and Polars call the types whose values are numbers with NaN for a gap.
_PLAIN_DTYPES = {"float64", "float32", "int64", "int32"}


def _plain_names(schema: Schema) -> list[str | None] | None:
    """The features' names, if each column is a number with no unit and no marker of gaps."""
    is_plain = all(
        one.categories is None and not (one.unit or one.is_time or one.date_part)
        for one in schema.columns
    )
    names = [column.name for column in schema.columns]
    return names if is_plain and names and not schema.missing else None


def _plain_cells(data: Any, schema: Schema) -> Floats | None:
    """The features, if a record or a frame has just the model's columns, in order, as numbers."""
    names = _plain_names(schema)
    if names is None:
        return None
    if isinstance(data, Mapping):
        if list(data) != names or not {float, int}.issuperset(map(type, data.values())):
            return None
        cells = np.array([list(data.values())])
    else:
        is_in_memory = all(hasattr(type(data), name) for name in ("columns", "dtypes", "to_numpy"))
        if not is_in_memory or np.asarray(data.columns).tolist() != names:
            return None
        if not _PLAIN_DTYPES.issuperset(str(dtype).lower() for dtype in set(data.dtypes)):
            return None
        cells = data.to_numpy()
    # What is empty or too large is left to the reader of tables, whose message names the cell.
    if cells.dtype.kind not in "if" or not len(cells):
        return None
    cells = np.array(cells, dtype=float, order="C")
    return None if (abs(cells) > limits.MAGNITUDE).any() else cells


def plain_rows(data: Any, schema: Schema) -> Dataset | None:
    """What the reader of tables would give, or None if the data needs that reader."""
    cells = _plain_cells(data, schema)
    if cells is None:
        return None
    source = RECORDS_SOURCE if isinstance(data, Mapping) else FRAME_SOURCE
    lines = np.arange(1, len(cells) + 1)
    targets = later_targets(None, schema.classes, lines, source, [])
    return Dataset.of(source, schema, cells, targets, lines, [])
