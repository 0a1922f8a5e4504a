"""Read any supported file, telling the format by its content."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.formats.libsvm import SparseRows, looks_like_libsvm, read_libsvm
from boostsvm.data.formats.signatures import MATLAB, PARQUET, WORKBOOK
from boostsvm.data.formats.text import text_of
from boostsvm.data.formats.tokens import Tokens
from boostsvm.data.infer.target import NO_MATCH
from boostsvm.data.sources import samples
from boostsvm.data.sources.libsvm_rows import libsvm_dataset
from boostsvm.data.sources.unpacking import read_content
from boostsvm.errors import DataError, counted, listed, option, quoted, with_flags
from boostsvm.options.settings import ReadOptions
from boostsvm.support.arrays import stored_values
from boostsvm.support.files import PathLike

if TYPE_CHECKING:
    from boostsvm.data.formats.cells import Table

_SUFFIXES = re.compile(
    r"(\.(libsvm|svm|csv|tsv|txt|data|dat|arff|xls[xmb]?|ods|parquet|mat))?(\.(gz|bz2|xz|zip))?$",
    re.I,
)


def file_name(source: str) -> str:
    """What default output files are named after."""
    if source == "-" or source.startswith(("/dev/", "/proc/")):
        return "stdin"
    if source.startswith(samples.UCI_PREFIX):
        return source.replace(":", "-")
    return Path(source.removeprefix(samples.PREFIX)).name


def short_name(source: str) -> str:
    return _SUFFIXES.sub("", file_name(source), count=1) or file_name(source)


def _text_cells(
    text: str, source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> "Table":
    from boostsvm.data.formats import arff, delimited
    from boostsvm.data.infer.sheet import tabulated

    if arff.looks_like_arff(text):
        return arff.read_arff(text, source, memory)
    sheet = delimited.read_delimited(text, source, options.separator)
    table = tabulated(sheet, source, options, schema)
    return table._replace(notes=[*sheet.notes, *table.notes])


def table_rows(
    cells: "Table", source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    """What every kind of table goes through, once it is cells."""
    from boostsvm.data.infer import new_rows, raw_table, table

    if schema is not None and schema.kind != "table":
        cause = "it is a table, but training read LIBSVM rows; see boostsvm convert"
        raise DataError(source, cause)
    if options.labels is not None:
        from boostsvm.data.sources.label_file import read_labels

        cells = cells.with_labels(read_labels(len(cells.lines), cells, options, schema, memory))
        options = options.updated(label=None)
    raw = raw_table.RawTable(cells, source, options, schema)
    data = (
        new_rows.matched_table_dataset(raw, schema) if schema else table.table_dataset(raw, options)
    )
    # The columns refer back to their table, and would wait for the garbage collector.
    raw.columns.clear()
    return data


def libsvm_rows(
    parsed: SparseRows, source: str, options: ReadOptions, schema: Schema | None, memory: int
) -> Dataset:
    # The label is the one column that such a file has, so it can be vouched for.
    others = options.updated(keep=None) if options.keep == ("1",) else options
    if schema is None and (others.updated(label=None) if options.labels else others).names_columns:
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


def _is_libsvm(text: str, options: ReadOptions, schema: Schema | None) -> bool:
    if schema is not None and schema.kind != "table":
        # Rows that are only a label are LIBSVM rows of zeros, if that is what the model knows.
        return looks_like_libsvm(text) or not re.search(r"\S[ \t]+\S|[,;]", text)
    # Only times of day between blanks can be mistaken for pairs.
    has_times = schema is not None and any(column.is_time for column in schema.columns)
    return not has_times and options.separator not in (" ", "\t") and looks_like_libsvm(text)


def _read_uci(source: str, options: ReadOptions, schema: Schema | None, memory: int) -> Dataset:
    from boostsvm.data.sources import uci

    entry = uci.fetched(source)
    options = options if schema else uci.training_options(entry, options, source)
    text = text_of(read_content(entry.path, source, memory).data, source, "utf-8", None).text
    layout = ReadOptions(header=True, separator=",", no_comments=True)
    cells = uci.described(_text_cells(text, source, layout, schema, memory), entry)
    return replace(table_rows(cells, source, options, schema, memory), citation=entry.citation)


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
    trained = schema.encoding if schema else None
    text, encoding, notes = text_of(content.data, source, options.encoding, trained)
    del content
    try:
        if _is_libsvm(text, options, schema):
            data = libsvm_rows(read_libsvm(text, source), source, options, schema, memory)
        else:
            cells = _text_cells(text, source, options, schema, memory)
            data = table_rows(cells, source, options, schema, memory)
    except DataError as error:
        where, cause, line = error.args
        # A fault that shows odd characters may come from the guessed encoding.
        if notes and not with_flags(cause).isascii():
            raise DataError(where, f"{cause} ({notes[0]})", line) from None
        raise
    schema = schema or replace(data.schema, encoding=encoding)
    return replace(data, schema=schema, messages=(*notes, *data.messages))


def read(path: PathLike, options: ReadOptions, schema: Schema | None, memory: int) -> Dataset:
    """All its rows, with or without labels. `schema` is the training file's, for new rows."""
    given = os.fspath(path)
    reader = _read_uci if given.startswith(samples.UCI_PREFIX) else _read_file
    return replace(reader(given, options, schema, memory), name=short_name(given))


def labelled_rows(dataset: Dataset) -> Dataset:
    labelled = dataset.labelled
    if labelled.all():
        return dataset
    if not labelled.any():
        strange = [f"{note}; spell them alike" for note in dataset.messages if NO_MATCH in note]
        apart = f"{option('labels')} (for a test file, {option('test_labels')})"
        cause = strange[0] if strange else f"it has no labels; add them, or their file as {apart}"
        raise DataError(dataset.source, cause)
    note = f"rows without a label are left out: line {listed(dataset.lines[~labelled], 5)}"
    return replace(dataset[np.flatnonzero(labelled)], messages=(*dataset.messages, note))


def describe(dataset: Dataset) -> str:
    """One line on what was read."""
    schema = dataset.schema
    highest = schema.indices.max(initial=0) + (0 in schema.indices[:1])
    features = counted(len(schema.columns) or highest, "feature")
    if categorical := sum(column.categories is not None for column in schema.columns):
        features += f" ({categorical} categorical)"
    parts = [counted(len(dataset), "row"), features]
    if schema.kind == "table" and (missing := np.isnan(stored_values(dataset.features)).sum()):
        parts.append(counted(missing, "missing value"))
    targets = dataset.targets[dataset.labelled]
    place = "the first field" if schema.label is None else schema.label.title
    if not len(targets):
        parts.append("no labels")
    elif schema.classes is None:
        span = f"from {targets.min():g} to {targets.max():g}"
        parts.append(f"target in {place}, {span}")
    else:
        counts = np.bincount(targets, minlength=len(schema.classes))
        names = [c if str(c).isprintable() else quoted(c) for c in schema.classes]
        sizes = listed((f"{c}: {n}" for c, n in zip(names, counts, strict=False)), 30)
        parts.append(f"label in {place}, {len(names)} classes ({sizes})")
    parts += ["with row weights"] * dataset.is_weighted
    return f"{dataset.source}: {', '.join(parts)}"
