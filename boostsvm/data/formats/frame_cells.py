"""The cells of a DataFrame of pandas, Polars or any other library that narwhals knows."""

from typing import Any

import narwhals as nw
import numpy as np
from narwhals.exceptions import NarwhalsError

from boostsvm.data.formats.cells import FRAME_SOURCE, Field, Table
from boostsvm.data.formats.tokens import FIRST_INEXACT_INTEGER
from boostsvm.data.formats.values import cell_text, cells_of, name_text, texts_of
from boostsvm.errors import DataError, quoted
from boostsvm.support.arrays import Floats, Ints

# Up to this many rows, reading a column takes less time than asking the frame for it.
_FEW_ROWS = 10_000
# Another library's error message is cut to this many characters.
_MAX_FOREIGN_MESSAGE = 200


def python_values(series: nw.Series[Any]) -> list[Any]:
    """The column's values, with None for each library's own kinds of missing value."""
    values = series.to_list()
    for row in np.flatnonzero(series.is_null().to_numpy()).tolist():
        values[row] = None
    return values


def float_values(series: nw.Series[Any]) -> Floats:
    """A numeric column's values, with NaN for the missing ones."""
    # Arrow refuses to round a large integer to a float, so NumPy converts integers.
    numbers = series if series.dtype.is_integer() else series.cast(nw.Float64())
    return np.asarray(numbers.to_numpy(), dtype=float)


def check_not_nested(series: nw.Series[Any], source: str = FRAME_SOURCE) -> None:
    if series.dtype.is_nested():
        raise DataError(source, f"{quoted(series.name)} holds lists or records; flatten or drop it")


def _series_field(series: nw.Series[Any], name: str | None, source: str = FRAME_SOURCE) -> Field:
    """One column's cells, with the kind that its type declares."""
    check_not_nested(series, source)
    dtype = series.dtype
    if dtype.is_numeric():
        numbers = float_values(series)
        if dtype.is_integer() and (abs(numbers) >= FIRST_INEXACT_INTEGER).any():
            # As digits, long IDs stay distinct, as they do in a CSV file.
            return Field(name, texts_of(python_values(series)))
        return Field(name, numbers)
    if dtype in (nw.Categorical, nw.Enum):
        return Field(name, list(map(cell_text, python_values(series))), "categories")
    if dtype in (nw.Date, nw.Datetime):
        return Field(name, cells_of(python_values(series.cast(nw.String()))), "dates")
    return Field(name, cells_of(python_values(series)))


def eager(given: Any, source: str = FRAME_SOURCE) -> nw.DataFrame[Any]:
    """The caller's frame behind narwhals' common interface. A lazy frame is computed."""
    try:
        frame = nw.from_native(given)
        return frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    except (TypeError, NarwhalsError) as error:
        reason = " ".join(str(error).split())[:_MAX_FOREIGN_MESSAGE]
        raise DataError(source, f"it cannot be read: {reason}") from None


def column_names(frame: nw.DataFrame[Any]) -> list[str | None]:
    """The names as a file's header would have them, or None where pandas only numbered them."""
    names: list[Any] = frame.columns
    if names == list(range(len(names))):
        return [None] * len(names)
    return list(map(name_text, names))


def _float_columns(frame: nw.DataFrame[Any]) -> dict[Any, Floats]:
    """By name. For a few rows, taking them all at once is many times quicker than one by one."""
    places = [place for place, dtype in enumerate(frame.schema.values()) if dtype.is_float()]
    if not places or len(frame) > _FEW_ROWS:
        return {}
    floats = frame if len(places) == frame.shape[1] else frame[:, places]
    values = np.asarray(floats.to_native())
    # The missing values of some types come as objects, which only `float_values` knows.
    if values.dtype.kind != "f":
        return {}
    return dict(zip(floats.columns, values.astype(float).T, strict=True))


def read_frame(frame: nw.DataFrame[Any], source: str = FRAME_SOURCE) -> Table:
    """The frame's columns, without its index. The table's lines number the rows from 1."""
    if not len(frame) or not frame.columns:
        raise DataError(source, "it is empty; give it rows and columns")
    names = column_names(frame)
    numbers = _float_columns(frame)
    fields = [
        Field(name, numbers[own])
        if own in numbers
        else _series_field(frame.get_column(own), name, source)
        for own, name in zip(frame.columns, names, strict=True)
    ]
    return Table(fields, np.arange(1, len(frame) + 1))


def read_index(frame: nw.DataFrame[Any], rows: Ints) -> list[Field]:
    """For those rows, each level of a pandas index that has a name or holds dates."""
    index = nw.maybe_get_index(frame)
    if index is None:
        return []
    fields = []
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        if name is not None or values.inferred_type in ("datetime64", "date", "period"):
            series = nw.from_native(values[rows].to_series(), series_only=True)
            fields.append(_series_field(series, None if name is None else name_text(name)))
    return fields
