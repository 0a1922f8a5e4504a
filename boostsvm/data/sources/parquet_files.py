"""Datasets from Parquet files."""

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.parquet import read_parquet
from boostsvm.data.sources.frame_index import grouped_by_index
from boostsvm.data.sources.from_cells import table_rows
from boostsvm.options.settings import ReadOptions


def parquet_dataset(
    data: bytes, source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    table, index_columns = read_parquet(data, source, memory)
    rows = table_rows(table, source, options, schema, memory)
    # A saved index holds a subject's rows together, as it would in the DataFrame.
    if index_columns and schema is None and options.group is None and rows.subjects is None:
        # The reader may have left out a row of totals.
        levels = [level.of_rows(rows.lines - 1) for level in table.fields[:index_columns]]
        return grouped_by_index(rows, levels)
    return rows
