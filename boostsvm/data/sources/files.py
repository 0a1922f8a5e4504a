"""Read any supported file, telling the format by its content.

Each format's reader is imported only when it is needed, so that a small command starts quickly.
"""

import os
from dataclasses import replace

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.signatures import MATLAB, PARQUET, WORKBOOK
from boostsvm.data.formats.text import text_of
from boostsvm.data.sources import samples
from boostsvm.data.sources.names import UCI_PREFIX, short_name
from boostsvm.data.sources.text_files import text_dataset
from boostsvm.data.sources.unpacking import read_content
from boostsvm.errors import DataError, option
from boostsvm.options.settings import ReadOptions
from boostsvm.support.files import PathLike


def _read_file(given: str, options: ReadOptions, schema: Schema | None, memory: int) -> Dataset:
    source = "standard input" if given == "-" else given
    content = read_content(samples.resolve(given), source, memory)
    if WORKBOOK.match(content.data):
        from boostsvm.data.sources.workbooks import workbook_dataset

        return workbook_dataset(content, source, options, schema, memory)
    if options.sheet is not None and schema is None:
        raise DataError(source, f"it is no workbook; leave out {option('sheet')}")
    if PARQUET.match(content.data):
        from boostsvm.data.sources.parquet_files import parquet_dataset

        return parquet_dataset(content.data, source, options, schema, memory)
    if MATLAB.match(content.data):
        from boostsvm.data.sources.matlab_files import matlab_dataset

        return matlab_dataset(content, source, options, schema, memory)
    text = text_of(content.data, source, options.encoding, schema.encoding if schema else None)
    # Parsing is the peak of memory, so the bytes are freed before it.
    del content
    return text_dataset(text, source, options, schema, memory)


def read(path: PathLike, options: ReadOptions, schema: Schema | None, memory: int) -> Dataset:
    """All its rows, with or without labels. `schema` is the training file's, for new rows."""
    given = os.fspath(path)
    if given.startswith(UCI_PREFIX):
        from boostsvm.data.sources.uci import uci_dataset

        data = uci_dataset(given, options, schema, memory)
    else:
        data = _read_file(given, options, schema, memory)
    return replace(data, name=short_name(given))
