"""Labels that come in a file of their own."""

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.cells import Field, Table
from boostsvm.data.formats.delimited import read_delimited
from boostsvm.data.infer.columns import RawTable
from boostsvm.data.infer.comments import is_word
from boostsvm.data.infer.label import is_named_as_label, label_question
from boostsvm.data.infer.roles import find_columns
from boostsvm.data.infer.sheet import tabulated
from boostsvm.data.sources.unpacking import read_text
from boostsvm.errors import DataError, counted
from boostsvm.options.settings import ReadOptions


def _check_order(labels: Table, data: Table, path: str) -> None:
    """Rows are paired by their order, which IDs in both files can show to be wrong."""
    named = {field.name: field for field in data.fields if field.name}
    pairs = [(labels.fields[0], data.fields[0])]
    pairs += [(field, named[field.name]) for field in labels.fields if field.name in named]
    for own, theirs in (map(list, (a.texts(), b.texts())) for a, b in pairs):
        if own != theirs and len(set(own)) == len(own) and set(own) == set(theirs):
            raise DataError(path, "its IDs are in another order than the data's; sort both alike")


def _label_field(table: Table, path: str, options: ReadOptions, schema: Schema | None) -> Field:
    raw = RawTable(table, path, options, None)
    if raw.filled_width <= 1:
        return table.fields[0]
    trained = schema.label.name if schema and schema.label else None
    named = [c.position for c in raw.columns if trained and c.name == trained]
    if options.label is not None:
        named = find_columns(raw, [options.label], "label")
    named = named or [column.position for column in raw.columns if is_named_as_label(column)]
    if len(named) == 1:
        return table.fields[named[0]]
    if schema is not None:
        raise DataError(path, "it has several columns; give a file of the labels alone")
    raise label_question(raw, raw.columns, options.task)


def read_labels(
    rows: int, data: Table | None, options: ReadOptions, schema: Schema | None, memory: int
) -> Field:
    """One for each of the data's `rows`. A line more than that is a header."""
    path = str(options.labels)
    text = read_text(path, memory, options.encoding, schema.encoding if schema else None).text
    sheet = read_delimited(text, path, None)
    # A label may hold spaces and a decimal comma, so those part columns only if one is asked for.
    is_one_column = sheet.separator == " " or (sheet.separator == "," and options.decimal == ",")
    if is_one_column and options.label is None:
        sheet = read_delimited(text, path, "\t")
    first, *others = sheet.rows.texts or [""]
    has_header = len(others) == rows and first not in others and any(map(is_word, sheet.rows[0]))
    layout = ReadOptions(header=has_header, no_comments=len(others) <= rows)
    table = tabulated(sheet, path, layout, None)
    if len(table.lines) != rows:
        cause = f"it has {counted(len(table.lines), 'line')} for {rows} rows"
        cause += "; give one label on each line, below a header or none"
        raise DataError(path, cause)
    field = _label_field(table, path, options, schema)
    if data is not None and len(table.fields) > 1:
        _check_order(table, data, path)
    return Field(field.name or "labels", field.unpacked())
