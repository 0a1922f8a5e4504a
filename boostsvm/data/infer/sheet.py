"""From a sheet's rows to named columns, without the titles, comments and repeated headers.

A place counts the sheet's rows from 0. A line is the number that the user sees in the file.
"""

from itertools import compress

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.cells import Field, JoinedCells, Sheet, Table, table_width
from boostsvm.data.formats.sizes import check_column_count
from boostsvm.data.infer.comments import comment_rows, footnote_rows, is_lone_word, is_title
from boostsvm.data.infer.header import Header, find_header
from boostsvm.data.infer.orange import orange_roles, orange_rows
from boostsvm.errors import DataError, listed, option
from boostsvm.options.settings import FormatOptions
from boostsvm.support.arrays import Flags, Ints


def _repeated_headers(sheet: Sheet, header_place: int, width: int) -> list[int]:
    """Repeats of the header, as in files joined with cat, and the titles above them."""
    rows = sheet.rows
    names = [cell.strip() for cell in rows[header_place]]
    first_cells = map(str.strip, rows.first_cells())
    starting_alike = compress(range(len(rows)), map(names[0].__eq__, first_cells))
    found = []
    for place in starting_alike:
        if place <= header_place or [cell.strip() for cell in rows[place]] != names:
            continue
        found.append(place)
        for above in range(place - 1, header_place, -1):
            if not (is_lone_word(rows[above]) or is_title(rows[above], width, names)):
                break
            found.append(above)
    return found


def _data_columns(sheet: Sheet, is_data: Flags, width: int, source: str) -> list[JoinedCells]:
    """The cells of the rows of data. A row may be wider than the table only by empty cells."""
    rows = sheet.rows
    widths = rows.widths()
    for place in np.flatnonzero(is_data & (widths != width)):
        if widths[place] < width or "".join(rows[place][width:]).strip():
            cause = f"the row has {widths[place]} cells where the others have {width}; correct it"
            remedy = "(write ? for a missing value), or start it with # to skip it"
            raise DataError(source, f"{cause} {remedy}", int(sheet.lines[place]))
        rows.texts[place] = rows.joint.join(rows[place][:width])
    return rows.where(is_data).columns(width)


def _skipped_row_notes(
    sheet: Sheet, is_data: Flags, header: Header, comments: list[int], width: int
) -> list[str]:
    is_skipped = ~is_data
    if header.names is not None:
        is_skipped[header.place] = False
    if not is_skipped.any():
        return []
    note = f"skipped as a title or comment: line {listed(sheet.lines[is_skipped], 3)}"
    if any(place >= header.data_start and len(sheet.rows[place]) == width for place in comments):
        note += f"; {option('no_comments', True)} reads such rows as data"
    return [note]


def _empty_row_notes(sheet: Sheet, data_lines: Ints) -> list[str]:
    """Among rows to predict, a skipped one would shift the answers below it."""
    inside = [line for line in sheet.blank if data_lines[0] < line < data_lines[-1]]
    if not inside:
        return []
    return [f"empty rows get no answer: line {listed(inside, 3)}; for one, write ? in their cells"]


def tabulated(sheet: Sheet, source: str, options: FormatOptions, schema: Schema | None) -> Table:
    """The sheet as a table. For rows to predict, `schema` is that of training."""
    rows = sheet.rows
    if not rows:
        raise DataError(source, "it has no rows; check the file")
    width = table_width(rows)
    check_column_count(width, source)
    comments = [] if options.no_comments else comment_rows(sheet, width, schema)
    prose = comments + footnote_rows(sheet, width)
    could_be_orange = options.header is not False and sheet.separator == "\t"
    orange = orange_rows(rows, width) if could_be_orange else []
    if orange:
        header = Header(rows[0], place=0, data_start=1 + len(orange))
    else:
        header = find_header(rows, set(prose), width, options.header, schema)

    is_data = np.arange(len(rows)) >= header.data_start
    is_data[prose] = False
    if header.names is not None:
        is_data[_repeated_headers(sheet, header.place, width)] = False
    columns = _data_columns(sheet, is_data, width, source)
    if not is_data.any():
        raise DataError(source, "it has a header but no rows; check the file")

    lines = sheet.lines[is_data]
    notes = [*sheet.notes, *_skipped_row_notes(sheet, is_data, header, comments, width)]
    if schema is not None:
        notes += _empty_row_notes(sheet, lines)
    names = header.names or [""] * width
    fields = [Field(name.strip() or None, columns[place]) for place, name in enumerate(names)]
    label, unused = orange_roles(orange, width)
    return Table(fields, lines, notes, sheet.separator, label, unused)
