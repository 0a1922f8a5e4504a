"""A DataFrame of pandas, Polars or any other library that narwhals knows."""

from typing import Any

import narwhals as nw
import numpy as np
from narwhals.exceptions import NarwhalsError

from boostsvm.data.formats.cells import Field, Table
from boostsvm.data.formats.text import plain_text
from boostsvm.data.formats.values import cell_text, cells_of
from boostsvm.errors import DataError, quoted

SOURCE = "the DataFrame"


def _values(series: nw.Series[Any]) -> list[Any]:
    """With None for each library's own missing values."""
    values = series.to_list()
    for row in np.flatnonzero(series.is_null().to_numpy()).tolist():
        values[row] = None
    return values


def _field(series: nw.Series[Any], name: str | None) -> Field:
    dtype = series.dtype
    if dtype.is_nested():
        raise DataError(SOURCE, f"{quoted(name)} holds lists or records; flatten or drop it")
    if dtype.is_numeric():
        return Field(name, np.asarray(series.cast(nw.Float64()).to_numpy(), dtype=float))
    if dtype in (nw.Categorical, nw.Enum):
        return Field(name, list(map(cell_text, _values(series))), "categories")
    if dtype in (nw.Date, nw.Datetime):
        return Field(name, cells_of(_values(series.cast(nw.String()))), "dates")
    return Field(name, cells_of(_values(series)))


def eager(given: Any) -> nw.DataFrame[Any]:
    try:
        frame = nw.from_native(given)
        return frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    except (TypeError, NarwhalsError) as error:
        raise DataError(
            SOURCE, f"it cannot be read: {' '.join(str(error).split())[:200]}"
        ) from None


def read_frame(frame: nw.DataFrame[Any]) -> Table:
    """Its lines are the numbers of its rows, from 1."""
    names: list[Any] = frame.columns
    if not len(frame) or not names:
        raise DataError(SOURCE, "it is empty; give it rows and columns")
    # pandas numbers the columns of a frame that has no names.
    is_named = names != list(range(len(names)))
    fields = [
        _field(frame.get_column(n), plain_text(str(n)).strip() if is_named else None) for n in names
    ]
    return Table(fields, np.arange(1, len(frame) + 1))
