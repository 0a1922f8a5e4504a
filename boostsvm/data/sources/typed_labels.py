"""Labels for a table in memory. They may be given apart, as `y`, and they keep their type."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.cells import Field, Table
from boostsvm.data.formats.tokens import FIRST_INEXACT_INTEGER
from boostsvm.data.sources.matrices import checked_labels, label_tokens
from boostsvm.errors import BoostSVMError, DataError, option, quoted
from boostsvm.options.settings import ReadOptions


def _label_field(y: Any, name: str, rows: int, schema: Schema | None) -> Field:
    labels = checked_labels(y, rows)
    if labels.dtype.kind in "iu" and abs(labels.astype(float)).max() >= FIRST_INEXACT_INTEGER:
        return Field(name, list(map(str, labels.tolist())))
    if labels.dtype.kind in "iuf":
        return Field(name, labels.astype(float))
    tokens = label_tokens(labels.tolist(), schema.classes if schema else None)
    return Field(name, tokens, "categories")


def with_y(table: Table, source: str, y: Any, options: ReadOptions, schema: Schema | None) -> Table:
    """The table with `y` as its label, if there is a `y`."""
    if y is None:
        return table
    if options.label is not None or options.labels is not None:
        raise BoostSVMError(f"give the labels once: as y, or by {option('label')}")
    name = getattr(y, "name", None)
    if not (isinstance(name, str) and name):
        name = "label"
    elif schema is None and any(field.name == name for field in table.fields):
        cause = f"it holds y's own column, {quoted(name)}"
        raise DataError(source, f"{cause}; give {option('label', name)} in place of y")
    return table.with_labels(_label_field(y, name, len(table.lines), schema))


def with_typed_classes(
    data: Dataset, y: Any, options: ReadOptions, values_at: Callable[[list[int], int], list[Any]]
) -> Dataset:
    """A table's classes are text. Where the caller's are numbers or truth values, restore them.

    `values_at` gives the caller's own values in some rows of a column.
    """
    if data.is_regression or options.labels is not None:
        return data
    assert data.schema.label is not None
    codes, first_rows = np.unique(data.targets, return_index=True)
    rows = (data.lines[first_rows[codes >= 0]] - 1).tolist()
    if y is None:
        classes = values_at(rows, data.schema.label.position)
    else:
        classes = checked_labels(y, len(y))[rows].tolist()
    if all(isinstance(label, int | float) for label in classes):
        return replace(data, schema=replace(data.schema, classes=tuple(classes)))
    return data
