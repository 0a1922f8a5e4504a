"""The scikit-learn estimators' data, in which nothing is guessed.

Every column is a feature: a number if its type is numeric, and otherwise a category. NaN is a
missing value. The classes are the labels in NumPy's order, which is that of `classes_`.
"""

from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from boostsvm.data.dataset import Column, Dataset, Schema
from boostsvm.data.formats import frame_cells
from boostsvm.data.formats.cells import FRAME_SOURCE
from boostsvm.data.formats.values import cell_text
from boostsvm.data.groups import with_group
from boostsvm.data.infer.drift import overall_span, with_statistics
from boostsvm.data.preprocessing.imputation import column_medians, with_missing_filled
from boostsvm.data.preprocessing.preprocessor import values_need_scaling
from boostsvm.data.sources.matrices import array_dataset
from boostsvm.data.weights import weighted_rows, with_given_weights
from boostsvm.errors import DataError, listed, quoted
from boostsvm.options.settings import ReadOptions
from boostsvm.support.arrays import Floats, Matrix

# The Python values that count as numbers in a column of objects.
_NUMBER_TYPES = (Real, Decimal, np.bool_)


def _numbers(series: nw.Series[Any]) -> Floats | None:
    """The column's values if they are numbers. Dates and durations are numbers of seconds."""
    dtype = series.dtype
    if dtype.is_numeric():
        return frame_cells.float_values(series)
    if dtype in (nw.Date, nw.Datetime):
        return frame_cells.float_values(series.dt.timestamp("ms")) / 1000
    if dtype == nw.Duration:
        return frame_cells.float_values(series.dt.total_milliseconds()) / 1000
    if dtype in (nw.Categorical, nw.Enum):
        return None
    values = frame_cells.python_values(series)
    value_types = set(map(type, values)) - {type(None)}
    # A column of text that has no value in these rows is still one of text.
    if not value_types and dtype == nw.String:
        return None
    if all(issubclass(value_type, _NUMBER_TYPES) for value_type in value_types):
        return np.array(values, dtype=float)
    return None


def _texts(series: nw.Series[Any]) -> list[str | None]:
    values = frame_cells.python_values(series)
    return [None if value is None else cell_text(value) for value in values]


def declared_columns(frame: nw.DataFrame[Any]) -> tuple[Column, ...]:
    """A training frame's columns, each with its categories unless it holds numbers."""
    columns = []
    names = frame_cells.column_names(frame)
    for position, series in enumerate(frame.iter_columns()):
        frame_cells.check_not_nested(series)
        categories = None
        if _numbers(series) is None:
            categories = tuple(sorted({text for text in _texts(series) if text is not None}))
        columns.append(Column(position, names[position], categories))
    return tuple(columns)


def _column_cells(series: nw.Series[Any], column: Column) -> Floats:
    if column.categories is not None:
        codes: dict[str | None, float] = {text: n for n, text in enumerate(column.categories)}
        codes[None] = np.nan
        unseen_code = len(column.categories)
        return np.array([codes.get(text, unseen_code) for text in _texts(series)], dtype=float)
    if series.null_count() == len(series):
        return np.full(len(series), np.nan)
    numbers = _numbers(series)
    if numbers is None:
        cause = f"{column.title} held numbers in training, but its type is now {series.dtype}"
        raise DataError(FRAME_SOURCE, f"{cause}; convert it to numbers")
    return numbers


def frame_matrix(frame: nw.DataFrame[Any], columns: tuple[Column, ...]) -> Floats:
    """The frame's cells as numbers and positions among the categories, with NaN where missing."""
    cells = np.empty(frame.shape)
    for series, column in zip(frame.iter_columns(), columns, strict=True):
        cells[:, column.position] = _column_cells(series, column)
    return cells


def unseen_category_note(cells: Matrix, columns: tuple[Column, ...]) -> str | None:
    names = [
        quoted(column.name or column.position)
        for column in columns
        if column.categories is not None
        and (cells[:, column.position] == len(column.categories)).any()
    ]
    if not names:
        return None
    return f"some rows have a category that training never saw in {listed(names)}"


@dataclass(frozen=True, eq=False)
class DeclaredSchema:
    """What an estimator remembers of its training rows, to put new rows in the same form."""

    schema: Schema
    # Each column's median. A table's model fills missing numbers with the same values by itself,
    # but an array's model is like one of a LIBSVM file, which has no missing values.
    medians: Floats
    # Whether `scale="auto"` should scale. The values decide, whatever held them.
    needs_scaling: bool

    def new_rows(self, cells: Matrix) -> Dataset:
        is_table = self.schema.kind == "table"
        features = cells if is_table else with_missing_filled(cells, self.medians)
        rows = array_dataset(features, None, "auto", self.schema, are_cells=is_table)
        return replace(rows, source=FRAME_SOURCE) if is_table else rows


def _as_table(data: Dataset, columns: tuple[Column, ...], label_name: str) -> Dataset:
    schema = Schema(
        "table",
        data.schema.classes,
        indices=np.empty(0, dtype=np.int64),
        columns=with_statistics(list(columns), data.features),
        label=Column(len(columns), label_name),
        width=len(columns) + 1,
    )
    return replace(data, source=FRAME_SOURCE, schema=schema)


def training_rows(
    cells: Matrix,
    columns: tuple[Column, ...],
    labels: NDArray[Any],
    label_name: str,
    task: str,
    options: ReadOptions,
) -> tuple[Dataset, DeclaredSchema]:
    """The rows to train on, with the `options`' weights and groups. An array has no `columns`."""
    data = array_dataset(cells, labels, task, are_cells=True)
    data = weighted_rows(with_given_weights(with_group(data, options.group), options.weight))
    medians = column_medians(data.features)
    filled = with_missing_filled(data.features, medians)
    has_categories = any(column.categories is not None for column in columns)
    if has_categories or any(column.name for column in columns):
        data = _as_table(data, columns, label_name)
    else:
        schema = replace(data.schema, span=overall_span(filled))
        data = replace(data, schema=schema, features=filled)
    needs_scaling = has_categories or values_need_scaling(filled)
    return data, DeclaredSchema(data.schema, medians, needs_scaling)
