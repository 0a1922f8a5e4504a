"""Datasets from DataFrames, which are tables whose labels keep their type."""

from dataclasses import replace
from typing import Any

import numpy as np

from boostsvm.data.dataset import Column, Dataset, Schema
from boostsvm.data.formats.cells import Field
from boostsvm.data.formats.frame_cells import SOURCE, eager, read_frame
from boostsvm.data.infer.drift import with_statistics
from boostsvm.data.sources.files import table_rows
from boostsvm.data.sources.indexed import checked_labels, label_tokens
from boostsvm.errors import BoostSVMError, DataError, option, quoted
from boostsvm.options.settings import ReadOptions


def _label_field(y: Any, labels: Any, schema: Schema | None) -> Field:
    name = name if isinstance(name := getattr(y, "name", None), str) and name else "label"
    if labels.dtype.kind in "iuf":
        return Field(name, labels.astype(float))
    return Field(
        name, label_tokens(labels.tolist(), schema.classes if schema else None), "categories"
    )


def frame_dataset(
    frame: Any, y: Any, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    frame = eager(frame)
    table, labels = read_frame(frame), None
    named = (options.label, options.group, options.weight)
    if not table.fields[0].name and (options.names_columns or int in map(type, named)):
        cause = "its columns are numbered from 0, but options count from 1"
        raise DataError(SOURCE, f"{cause}; name them, as with .add_prefix('x')")
    if y is not None:
        if options.label is not None or options.labels is not None:
            raise BoostSVMError(f"give the labels once: as y, or by {option('label')}")
        labels = checked_labels(y, len(table.lines))
        field = _label_field(y, labels, schema)
        if schema is None and field.name in frame.columns and field.name == getattr(y, "name", 0):
            cause = f"it holds y's own column, {quoted(field.name)}"
            raise DataError(SOURCE, f"{cause}; give {option('label', field.name)} in place of y")
        table = table.with_labels(field)
    data = replace(table_rows(table, SOURCE, options, schema, memory), name="data")
    if schema is not None or data.is_regression or options.labels is not None:
        return data
    assert data.schema.label is not None
    codes, firsts = np.unique(data.targets, return_index=True)
    rows, place = firsts[codes >= 0].tolist(), data.schema.label.position
    values = labels[rows].tolist() if labels is not None else frame[rows, place].to_list()
    # Where the labels are numbers or truth values, so are the classes.
    if all(isinstance(value, int | float) for value in values):
        return replace(data, schema=replace(data.schema, classes=tuple(values)))
    return data


def with_names(data: Dataset, names: list[str], label_name: str) -> Dataset:
    """An array's rows as a table of numbers, in which no column's role is guessed."""
    columns = with_statistics([Column(*named) for named in enumerate(names)], data.features)
    label, indices = Column(len(names), label_name), np.empty(0, dtype=np.int64)
    schema = Schema("table", data.schema.classes, indices, columns, label, len(names) + 1)
    return replace(data, schema=schema)
