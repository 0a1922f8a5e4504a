"""Whatever a caller gives as data, as a Dataset, with what was read told to the listener."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.tokens import number
from boostsvm.data.groups import with_group
from boostsvm.data.infer.drift import drift_notes
from boostsvm.data.sources.description import describe
from boostsvm.data.sources.files import read
from boostsvm.data.sources.labelled import labelled_rows
from boostsvm.data.sources.matrices import array_dataset
from boostsvm.data.sources.row_order import check_row_order
from boostsvm.data.times import with_given_time, with_time_settled
from boostsvm.data.weights import weighted_rows, with_given_weights
from boostsvm.errors import BoostSVMError, DataError, option
from boostsvm.options.settings import ReadOptions
from boostsvm.support.workers import Workers

# A path, a Dataset, a DataFrame, a dict or a list of dicts, a NumPy array or a SciPy sparse matrix.
Data: TypeAlias = Any


def is_stored(data: Data, y: Any = None) -> bool:
    """Whether the data is a file or a Dataset, which have their own labels and take no `y`."""
    stored = isinstance(data, str | os.PathLike | Dataset)
    if stored and y is not None:
        raise BoostSVMError(
            "y goes with an array or a DataFrame; a file or Dataset has its own labels"
        )
    return stored


def is_frame(data: Data) -> bool:
    return hasattr(type(data), "columns")


def _are_records(data: Data) -> bool:
    first = data[0] if isinstance(data, list | tuple) and data else data
    return isinstance(first, Mapping)


def _announced(data: Dataset, workers: Workers) -> Dataset:
    """Tell the user what was read, and pass on the reader's warnings."""
    if workers.listener.shows_notes:
        workers.listener.note(f"Read {describe(data)}")
    if data.citation:
        workers.listener.note(f"Please cite: {data.citation}")
    for note in data.messages:
        workers.listener.warn(f"{data.source}: {note}")
    return data


def _for_task(data: Dataset, options: ReadOptions) -> Dataset:
    """Suit a Dataset to the task. Only classes that are numbers can change, into a regression."""
    if options.task in ("auto", "regression" if data.is_regression else "classification"):
        return data
    values = [number(str(label)) for label in data.schema.classes or ()]
    if not values or None in values:
        remedy = f"give {option('task', options.task)} to load()"
        raise DataError(data.source, f"it was not read for {options.task}; {remedy}")
    schema = replace(data.schema, classes=None)
    return replace(data, schema=schema, targets=np.array(values)[data.targets])


def _rows(data: Data, y: Any, options: ReadOptions, schema: Schema | None, memory: int) -> Dataset:
    """Hand the data to the reader for its type. `schema` is that of training, for new rows."""
    if is_stored(data, y):
        return read(data, options, schema, memory)
    check_row_order(data, y=y)
    if schema is not None and hasattr(data, "to_dict") and getattr(data, "ndim", None) == 1:
        # This is one row of a pandas frame, as `frame.iloc[0]` gives it.
        data = data.to_dict()
    if schema is not None and y is None and not options.given:
        from boostsvm.data.sources.plain_numbers import plain_rows

        if (rows := plain_rows(data, schema)) is not None:
            return rows
    if _are_records(data):
        from boostsvm.data.sources.records import record_dataset

        return record_dataset(data, y, options, schema, memory)
    # To a model of arrays or LIBSVM rows, whose columns have no names, a DataFrame is an array.
    if is_frame(data) and (schema is None or schema.kind == "table"):
        from boostsvm.data.sources.dataframes import frame_dataset

        return frame_dataset(data, y, options, schema, memory)
    if options.labels is not None:
        raise BoostSVMError(f"{option('labels')} is for files and tables; give an array's as y")
    if schema is None and options.names_columns:
        raise BoostSVMError("an array has no named columns; select them before the call")
    if schema is None and options.missing:
        raise BoostSVMError(f"{option('missing')} is for files; impute an array's values first")
    return array_dataset(data, y, options.task, schema)


def load_training(data: Data, y: Any, options: ReadOptions, workers: Workers) -> Dataset:
    """The rows to train on, with their groups, weights and times. Each has a label."""
    if is_stored(data, y) and isinstance(data, Dataset):
        return _for_task(data, options)
    rows = _rows(data, y, options, None, workers.memory)

    def names_a_column(value: object) -> bool:
        """Whether an option names a table's column. If so, the reader has applied it."""
        return rows.schema.kind == "table" and isinstance(value, str | int) and value != "none"

    if not names_a_column(options.group):
        rows = with_group(rows, options.group)
    if not names_a_column(options.weight):
        rows = with_given_weights(rows, options.weight)
    if options.time == "rows" or not names_a_column(options.time):
        rows = with_given_time(rows, options)
    rows = replace(
        labelled_rows(weighted_rows(rows)),
        is_grouped_by_request=options.group is not None,
        is_timed_by_request=options.time is not None,
    )
    return _announced(with_time_settled(rows), workers)


def _notes_on_ignored_names(data: Data, schema: Schema) -> list[str]:
    """A warning, if a frame's columns have names that the model cannot match them by."""
    if schema.has_names:
        return []
    names = list(getattr(data, "columns", ()))
    if names == list(range(len(names))):
        return []
    if set(names) == set(range(len(names))):
        raise BoostSVMError("the DataFrame's numbered columns are out of order; sort them")
    return ["the training columns had no names, so these go by position, whatever their names"]


def load_unseen(
    data: Data, y: Any, schema: Schema, options: ReadOptions, workers: Workers, labelled: bool
) -> Dataset:
    """New rows, in the columns and classes of `schema`. If `labelled`, only those with a label."""
    if is_stored(data, y) and isinstance(data, Dataset):
        from boostsvm.data.sources.aligning import aligned

        rows = aligned(data, schema)
    else:
        rows = _rows(data, y, options, schema, workers.memory)
    notes = (
        *_notes_on_ignored_names(data, schema),
        *drift_notes(schema, rows.features, rows.lines),
    )
    rows = replace(rows, messages=(*rows.messages, *notes))
    return _announced(labelled_rows(rows) if labelled else rows, workers)
