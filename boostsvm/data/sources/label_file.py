"""Labels that come in a file of their own."""

from collections.abc import Hashable
from operator import eq

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.categories import by_value
from boostsvm.data.formats.cells import Field, Table
from boostsvm.data.formats.delimited.reader import read_delimited
from boostsvm.data.infer.column_options import find_columns
from boostsvm.data.infer.comments import is_word
from boostsvm.data.infer.label import is_named_as_label
from boostsvm.data.infer.label_question import label_question
from boostsvm.data.infer.names import loose_name
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.sheet import tabulated
from boostsvm.data.sources.unpacking import read_text
from boostsvm.errors import DataError, counted, quoted
from boostsvm.options.settings import ReadOptions


def _ids(field: Field) -> list[Hashable]:
    """With one spelling of each number, as a workbook's 7 is a CSV file's 7.0 or 007."""
    return list(map(by_value, field.texts()))


def _are_same_ids(own: list[Hashable], theirs: list[Hashable]) -> bool:
    """Whether most rows have a value of their own that the other column has too."""
    return 2 * len(set(own) & set(theirs)) > len(own)


def _check_order(labels: Table, label: Field, data: Table, path: str) -> None:
    """Rows are paired by their order, so a column that both files have must agree in each row."""
    data_by_name = {loose_name(field.name): field for field in data.fields if field.name}
    for field in labels.fields:
        if field is label:
            continue
        namesake = data_by_name.get(loose_name(field.name))
        own = _ids(field)
        theirs = _ids(namesake or data.fields[0])
        if own == theirs or not (namesake or _are_same_ids(own, theirs)):
            continue
        row = list(map(eq, own, theirs)).index(False)
        own_id = quoted(list(field.texts())[row])
        their_id = quoted(list((namesake or data.fields[0]).texts())[row])
        cause = f"its IDs are in another order than the data's, with {own_id} for {their_id}"
        remedy = "give both files the same rows, sorted alike"
        raise DataError(path, f"{cause}; {remedy}", int(labels.lines[row]))


def _label_field(table: Table, path: str, options: ReadOptions, schema: Schema | None) -> Field:
    """Of several columns, the one that the user names, that training had, or that is named so."""
    raw = RawTable(table, path, options, None)
    if raw.filled_width <= 1:
        return table.fields[0]
    positions = []
    if options.label is not None:
        positions = find_columns(raw, [options.label], "label")
    elif schema and schema.label and schema.label.name:
        positions = [column.position for column in raw.columns if column.name == schema.label.name]
    if not positions:
        positions = [column.position for column in raw.columns if is_named_as_label(column)]
    if len(positions) == 1:
        return table.fields[positions[0]]
    if schema is not None:
        raise DataError(path, "it has several columns; give a file of the labels alone")
    raise label_question(raw, raw.columns, options.task)


def read_labels(
    rows: int, data: Table | None, options: ReadOptions, schema: Schema | None, memory: int
) -> Field:
    """A label for each of the data's `rows`. `data` is None for rows in LIBSVM format."""
    path = str(options.labels)
    text = read_text(path, memory, options.encoding, schema.encoding if schema else None).text
    sheet = read_delimited(text, path, None)
    # A label may hold spaces and a decimal comma, so those part columns only if one is asked for.
    is_one_column = sheet.separator == " " or (sheet.separator == "," and options.decimal == ",")
    if is_one_column and options.label is None:
        sheet = read_delimited(text, path, "\t")
    first, *others = sheet.rows.texts or [""]
    # A header is one line too many, holds a word, and is not one of the labels.
    has_header = len(others) == rows and first not in others and any(map(is_word, sheet.rows[0]))
    # A label may start with #, so lines can be comments only if there are some to spare.
    layout = ReadOptions(header=has_header, no_comments=len(others) <= rows)
    table = tabulated(sheet, path, layout, None)
    if len(table.lines) != rows:
        cause = f"it has {counted(len(table.lines), 'line')} for {rows} rows"
        cause += "; give one label on each line, below a header or none"
        raise DataError(path, cause)
    field = _label_field(table, path, options, schema)
    if data is not None and len(table.fields) > 1:
        _check_order(table, field, data, path)
    return Field(field.name or "labels", field.unpacked())
