"""From a sheet's rows to named columns, without the titles, comments and repeated headers."""

import re
from itertools import compress

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.cells import (
    Field,
    JoinedCells,
    JoinedRows,
    Row,
    Sheet,
    Table,
    sampled,
    table_width,
)
from boostsvm.data.infer.comments import comment_rows, is_lone_word, is_title, is_word, note_rows
from boostsvm.data.infer.header import Header, find_header
from boostsvm.errors import DataError, listed, option
from boostsvm.options.settings import FormatOptions
from boostsvm.support import limits
from boostsvm.support.arrays import Flags

# Orange writes each column's type under the names, and its role under that.
_ORANGE_TYPE = re.compile(r"[cdst]|continuous|discrete|string|time|\S+( \S+)+|")
_ORANGE_ROLE = re.compile(r"class|meta|ignore|[cmi]|")


def _orange_rows(rows: JoinedRows, width: int) -> list[Row]:
    """The row of types and that of roles, as far as the table starts with them."""
    if len(rows) < 4 or not len(rows[0]) == len(rows[1]) == width:
        return []
    types, roles = ([cell.strip() for cell in row] for row in rows[1:3])
    if not (all(map(_ORANGE_TYPE.fullmatch, types)) and all(map(is_word, rows[0]))):
        return []
    if all(map(_ORANGE_ROLE.fullmatch, roles)) and "class" in roles:
        return [types, roles]
    is_data = not all(map(str.isalpha, types)) or any(
        cell.strip() == kind
        for row in sampled(rows[2:])
        for cell, kind in zip(row, types, strict=False)
    )
    return [] if is_data else [types]


def _section_heads(sheet: Sheet, header: int, width: int) -> list[int]:
    """Repeats of the header, as in files joined with cat, and the titles above them."""
    rows, heads = sheet.rows, []
    names = [cell.strip() for cell in rows[header]]
    first_cells = map(str.strip, rows.first_cells())
    for place in compress(range(len(rows)), map(names[0].__eq__, first_cells)):
        if place > header and [cell.strip() for cell in rows[place]] == names:
            heads.append(place)
            while (place := place - 1) > header and (
                is_lone_word(rows[place]) or is_title(rows[place], width, names)
            ):
                heads.append(place)
    return heads


def _columns(sheet: Sheet, keep: Flags, width: int, source: str) -> list[JoinedCells]:
    """The cells of the rows to keep."""
    rows, widths = sheet.rows, sheet.rows.widths()
    for place in np.flatnonzero(keep & (widths != width)):
        if widths[place] < width or "".join(rows[place][width:]).strip():
            cause = f"the row has {widths[place]} cells where the others have {width}; correct it"
            remedy = "(write ? for a missing value), or start it with # to skip it"
            raise DataError(source, f"{cause} {remedy}", int(sheet.lines[place]))
        rows.texts[place] = rows.joint.join(rows[place][:width])
    return rows.where(keep).columns(width)


def tabulated(sheet: Sheet, source: str, options: FormatOptions, schema: Schema | None) -> Table:
    rows, lines, header = sheet.rows, sheet.lines, options.header
    if not rows:
        raise DataError(source, "it has no rows; check the file")
    width = table_width(rows)
    if width > limits.TABLE_COLUMNS:
        raise DataError(source, f"it has over {limits.TABLE_COLUMNS:,} columns; use LIBSVM format")
    comments = [] if options.no_comments else comment_rows(sheet, width, schema)
    prose = comments + note_rows(sheet, width)
    orange = _orange_rows(rows, width) if header is not False and sheet.separator == "\t" else []
    found = (
        Header(rows[0], 0, 1) if orange else find_header(rows, set(prose), width, header, schema)
    )
    names, start = found.names, found.data_start
    keep = np.arange(len(rows)) >= start + len(orange)
    keep[prose] = False
    if names is not None:
        keep[_section_heads(sheet, found.place, width)] = False
    columns = _columns(sheet, keep, width, source)
    if not keep.any():
        raise DataError(source, "it has a header but no rows; check the file")
    skipped = [line for line in lines[~keep] if names is None or line != lines[found.place]]
    notes = [f"skipped as a title or comment: line {listed(skipped, 3)}"] if skipped else []
    if any(place >= start and len(rows[place]) == width for place in comments):
        notes[0] += f"; {option('no_comments', True)} reads such rows as data"
    first, last = lines[keep][[0, -1]]
    if schema is not None and (blank := [line for line in sheet.blank if first < line < last]):
        notes.append(
            f"empty rows get no answer: line {listed(blank, 3)}; for one, write ? in their cells"
        )
    titles = enumerate(names or [""] * width)
    fields = [Field(name.strip() or None, columns[place]) for place, name in titles]
    roles = orange[1][:width] if len(orange) > 1 else []
    label = roles.index("class") if "class" in roles else None
    unused = [place for place, role in enumerate(roles) if role.startswith(("m", "i"))]
    return Table(fields, lines[keep], notes, sheet.separator, label, unused)
