"""A DataFrame's index as the rows' times."""

from dataclasses import replace

from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.cells import Field, Table
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.time_columns import (
    check_earliest_row_is_first,
    stated_time_order,
    with_found_time_order,
)
from boostsvm.errors import quoted
from boostsvm.options.settings import ReadOptions


def timed_by_index(data: Dataset, levels: list[Field], options: ReadOptions) -> Dataset:
    """In the order of the level that the `time` option names, or else of one that is found."""
    spelling = ReadOptions(date_order=options.date_order)
    table = RawTable(Table(levels, data.lines), data.source, spelling, None)
    for level in table.columns:
        level.title = f"the index {quoted(level.name)}" if level.name else "the index"
    if options.time is None:
        return with_found_time_order(data, table, table.columns)
    if options.time == "rows":
        check_earliest_row_is_first(table, table.columns)
        return data
    named = [level for level in table.columns if level.name == str(options.time).strip()]
    time_order = stated_time_order(table, named)
    return replace(data, time_order=time_order, messages=(*data.messages, *table.notes))
