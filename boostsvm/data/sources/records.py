"""Datasets from a dict or a list of dicts, which are read as a table with a header."""

from dataclasses import replace
from typing import Any

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.cells import RECORDS_SOURCE
from boostsvm.data.formats.record_cells import read_records, record_keys, record_list
from boostsvm.data.sources.from_cells import table_rows
from boostsvm.data.sources.typed_labels import with_typed_classes, with_y
from boostsvm.errors import BoostSVMError
from boostsvm.options.settings import ReadOptions


def record_dataset(
    given: Any, y: Any, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    """The records' rows. `schema` is that of the training data, if these are new rows."""
    if schema is not None and not schema.has_names:
        cause = "a record goes by its columns' names, and the training columns had none"
        raise BoostSVMError(f"{cause}; give the values in their order, as in [[5.1, 3.5]]")
    records = record_list(given)
    table = with_y(read_records(records), RECORDS_SOURCE, y, options, schema)
    data = replace(table_rows(table, RECORDS_SOURCE, options, schema, memory), name="data")
    if schema is not None:
        return data

    def values_at(rows: list[int], column: int) -> list[Any]:
        key = record_keys(records)[column]
        return np.array([records[row][key] for row in rows]).tolist()

    return with_typed_classes(data, y, options, values_at)
