"""Datasets from a sheet of a workbook."""

from functools import partial

from boostsvm.data.dataset import Dataset, Schema, column_title
from boostsvm.data.formats.cells import Table
from boostsvm.data.formats.workbook.reader import read_workbook
from boostsvm.data.infer.column_options import find_columns
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.sheet import tabulated
from boostsvm.data.sources.from_cells import table_rows
from boostsvm.data.sources.unpacking import Content
from boostsvm.errors import DataError, option
from boostsvm.options.settings import ReadOptions


def _ignored_columns(
    table: Table, source: str, options: ReadOptions, schema: Schema | None
) -> list[int]:
    """The columns that the user drops or, among new rows, that the model does not know."""
    if schema is None:
        return find_columns(RawTable(table, source, options, None), options.drop, "drop")
    known = {(column.name or "").lower() for column in (*schema.columns, schema.label) if column}
    if "" in known:
        # A training column had no name, so any of these columns could stand for it.
        return []
    names = [(field.name or "").lower() for field in table.fields]
    return [position for position, name in enumerate(names) if name and name not in known]


def workbook_dataset(
    content: Content, source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    find_table = partial(tabulated, source=source, options=options, schema=schema)
    wanted = content.inside or options.sheet
    table, uncomputed = read_workbook(content.data, wanted, source, memory, find_table)
    ignored = _ignored_columns(table, source, options, schema) if uncomputed else []
    for position, line in uncomputed.items():
        if position not in ignored:
            title = column_title(position, table.fields[position].name)
            cause = f"{title} has formulas with no saved values"
            remedy = "open the file in a spreadsheet program and save it"
            if schema is None:
                remedy += f", or add {option('drop', position + 1)}"
            raise DataError(source, f"{cause}; {remedy}", line)
    return table_rows(table, source, options, schema, memory)
