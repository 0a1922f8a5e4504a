"""Datasets from DataFrames, which are read as tables but whose labels keep their type."""

from dataclasses import replace
from typing import Any

import narwhals as nw

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.cells import FRAME_SOURCE, Table
from boostsvm.data.formats.frame_cells import eager, read_frame, read_index
from boostsvm.data.sources.frame_index import grouped_by_index, grouped_by_level, timed_by_index
from boostsvm.data.sources.from_cells import table_rows
from boostsvm.data.sources.typed_labels import with_typed_classes, with_y
from boostsvm.errors import DataError
from boostsvm.options.settings import ReadOptions


def _check_column_numbers(table: Table, options: ReadOptions) -> None:
    """Refuse an option's column number where pandas has numbered the columns otherwise."""
    has_names = bool(table.fields[0].name)
    gives_number = int in map(type, (options.label, options.group, options.weight, options.time))
    if not has_names and (options.names_columns or gives_number):
        cause = "its columns are numbered from 0, but options count from 1"
        raise DataError(FRAME_SOURCE, f"{cause}; name them, as with .add_prefix('x')")


def _training_rows(
    frame: nw.DataFrame[Any], table: Table, options: ReadOptions, memory: int
) -> Dataset:
    """The table's rows, with the subjects and the times that the frame's index gives them."""
    index = nw.maybe_get_index(frame)
    level_names = [] if index is None else [name for name in index.names if name is not None]
    is_grouped_by_level = options.group in level_names and options.group not in frame.columns
    is_timed_by_level = options.time in level_names and options.time not in frame.columns
    # The table has no column for an option that names a level.
    table_options = options
    if is_grouped_by_level:
        table_options = table_options.updated(group="none")
    if is_timed_by_level:
        table_options = table_options.updated(time="none")
    data = table_rows(table, FRAME_SOURCE, table_options, None, memory)
    # The reader may have left out a row of totals.
    levels = read_index(frame, data.lines - 1)
    may_find_time = options.time is None and data.time_order is None
    if levels and (is_timed_by_level or may_find_time or options.time == "rows"):
        data = timed_by_index(data, levels, options)
    named_levels = [level for level in levels if level.name is not None]
    if is_grouped_by_level:
        return grouped_by_level(data, named_levels[level_names.index(options.group)])
    return grouped_by_index(data, named_levels) if named_levels and options.group is None else data


def frame_dataset(
    given: Any, y: Any, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    """The frame's rows. `schema` is that of the training data, if these are new rows."""
    frame = eager(given)
    table = read_frame(frame)
    _check_column_numbers(table, options)
    table = with_y(table, FRAME_SOURCE, y, options, schema)
    if schema is not None:
        return replace(table_rows(table, FRAME_SOURCE, options, schema, memory), name="data")
    data = replace(_training_rows(frame, table, options, memory), name="data")
    return with_typed_classes(data, y, options, lambda rows, column: frame[rows, column].to_list())
