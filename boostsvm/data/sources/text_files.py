"""Datasets from text: LIBSVM rows, ARFF, or a table of separated values."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.libsvm.detection import looks_like_libsvm
from boostsvm.data.formats.libsvm.reader import read_libsvm
from boostsvm.data.formats.text import Text
from boostsvm.data.sources.from_cells import sparse_rows, table_rows
from boostsvm.errors import DataError, with_flags
from boostsvm.options.settings import ReadOptions

if TYPE_CHECKING:
    from boostsvm.data.formats.cells import Table

_TWO_CELLS = re.compile(r"\S[ \t]+\S|[,;]")


def text_table(
    text: str, source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> "Table":
    """The columns of an ARFF file or of separated values. LIBSVM files need no such imports."""
    from boostsvm.data.formats.arff.reader import looks_like_arff, read_arff
    from boostsvm.data.formats.delimited.reader import read_delimited
    from boostsvm.data.infer.sheet import tabulated

    if looks_like_arff(text):
        return read_arff(text, source, memory)
    sheet = read_delimited(text, source, options.separator)
    return tabulated(sheet, source, options, schema)


def _is_libsvm(text: str, options: ReadOptions, schema: Schema | None) -> bool:
    if schema is not None and schema.kind != "table":
        # Rows that are only a label are LIBSVM rows of zeros, if that is what the model knows.
        return looks_like_libsvm(text) or not _TWO_CELLS.search(text)
    # In a table that is separated by blanks, a time such as 11:15 looks like INDEX:VALUE.
    has_times = schema is not None and any(column.is_time for column in schema.columns)
    return not has_times and options.separator not in (" ", "\t") and looks_like_libsvm(text)


def text_dataset(
    decoded: Text, source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    text, encoding, encoding_notes = decoded
    try:
        if _is_libsvm(text, options, schema):
            data = sparse_rows(read_libsvm(text, source), source, options, schema, memory)
        else:
            table = text_table(text, source, options, schema, memory)
            data = table_rows(table, source, options, schema, memory)
    except DataError as error:
        where, cause, line = error.args
        # A fault that shows odd characters may come from the guessed encoding.
        if encoding_notes and not with_flags(cause).isascii():
            raise DataError(where, f"{cause} ({encoding_notes[0]})", line) from None
        raise
    schema = schema or replace(data.schema, encoding=encoding)
    return replace(data, schema=schema, messages=(*encoding_notes, *data.messages))
