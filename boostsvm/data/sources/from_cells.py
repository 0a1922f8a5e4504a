"""The last step of every source: from parsed cells, and any file of labels, to a Dataset.

`schema` is None for training rows. For new rows it is the training file's.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.libsvm.reader import SparseRows
from boostsvm.data.formats.tokens import Tokens
from boostsvm.data.sources.libsvm_rows import libsvm_dataset
from boostsvm.errors import DataError, option
from boostsvm.options.settings import ReadOptions

if TYPE_CHECKING:
    from boostsvm.data.formats.cells import Table


def table_rows(
    cells: "Table", source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    """The Dataset of a table's cells, whichever file or frame they came from."""
    from boostsvm.data.infer import new_rows, raw_table, table

    if schema is not None and schema.kind != "table":
        cause = "it is a table, but training read LIBSVM rows; see boostsvm convert"
        raise DataError(source, cause)
    if options.labels is not None:
        from boostsvm.data.sources.label_file import read_labels

        cells = cells.with_labels(read_labels(len(cells.lines), cells, options, schema, memory))
        options = options.updated(label=None)
    raw = raw_table.RawTable(cells, source, options, schema)
    if schema is None:
        data = table.table_dataset(raw, options)
    else:
        data = new_rows.matched_table_dataset(raw, schema)
    # The columns refer back to their table, and would wait for the garbage collector.
    raw.columns.clear()
    return data


def _names_a_column(options: ReadOptions) -> bool:
    """Whether an option asks for a column that sparse rows do not have."""
    if options.keep == ("1",):
        # Column 1 is the label, and --keep 1 says that its outlying values are meant.
        options = options.updated(keep=None)
    if options.labels:
        # Then --label names a column in the file of labels.
        options = options.updated(label=None)
    return options.names_columns


def sparse_rows(
    parsed: SparseRows, source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    """The Dataset of a LIBSVM file's entries, or of those of a sparse MATLAB matrix."""
    if schema is None and _names_a_column(options):
        cause = f"sparse rows have no columns for {option('label')} or {option('drop')} to name"
        raise DataError(source, cause)
    if schema is not None and schema.kind == "table":
        cause = "it is in LIBSVM format, but training read a table; give the same columns"
        raise DataError(source, cause)
    if options.labels is not None:
        from boostsvm.data.sources.label_file import read_labels

        cells = read_labels(len(parsed.lines), None, options, schema, memory).cells
        assert isinstance(cells, list)
        parsed = replace(parsed, labels=Tokens.of(cells))
    return libsvm_dataset(parsed, source, options, schema)
