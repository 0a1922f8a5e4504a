"""Whether a table has a header, and in which row."""

import re
from bisect import bisect

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.cells import MARKER, JoinedRows, Row, sampled
from boostsvm.data.formats.tokens import is_missing, number
from boostsvm.data.infer.columns import loose_name
from boostsvm.data.infer.comments import is_numeric, is_title, is_word
from boostsvm.data.infer.label import LABEL_NAME

# The share of words, new to their columns, that makes a row one of names.
_NEW_WORDS_SHARE = 0.75
_LONG_RUN = 8
# numpy.savetxt writes its header as a comment. In '# of rooms' and '%fat' the mark is the name's.
_HEADER_MARK = re.compile(r"\s*(#+\s(?!of\s)|//)")


def _same_name(cell: str) -> str:
    return loose_name(cell.strip())


def _has_numbered_names(cells: Row) -> bool:
    """As in 400,410,420,430,kind for a spectrum, or 0,1,target from pandas."""
    steps = np.diff([value for value in map(number, cells) if value is not None])
    is_even = len(steps) >= 2 and steps[0] != 0 and np.ptp(steps) == 0
    is_long_run = len(steps) >= _LONG_RUN and ((steps > 0).all() or (steps < 0).all())
    return bool(is_even or is_long_run or any(map(LABEL_NAME.fullmatch, cells)))


def _has_known_category(cells: Row, schema: Schema) -> bool:
    known = {_same_name(value) for column in schema.columns for value in column.categories or ()}
    return any(_same_name(cell) in known for cell in cells)


def _is_header(row: Row, below: list[Row], schema: Schema | None) -> bool:
    cells = [cell.strip() for cell in row]
    if schema is not None:
        names = {_same_name(column.name) for column in schema.columns if column.name}
        named = [cell for cell in cells if _same_name(cell) in names]
        if 2 * len(set(named)) > len(names) > 0:
            return True
    counting = [[str(first + step) for step in range(len(row))] for first in (0, 1)]
    if len(row) > 3 and cells in counting:
        return True
    if not below:
        has_numbers = schema is not None and any(c.categories is None for c in schema.columns)
        return has_numbers and all(map(is_word, filter(None, cells)))
    over_numbers, over_words = [], []
    for cell, column in zip(cells[:1000], zip(*below, strict=True), strict=False):
        known = [_same_name(value) for value in column if not is_missing(value.strip())]
        if not known or is_missing(cell):
            continue
        if is_numeric(known):
            over_numbers.append(is_word(cell))
        elif 2 * len(set(known)) <= len(known):
            over_words.append(_same_name(cell) not in known)
    if over_numbers:
        if 2 * sum(over_numbers) > len(over_numbers):
            return True
        # Most names are numbers, so a word must be new to its column, and more must point to names.
        signs = [any(over_numbers), bool(over_words), _has_numbered_names(cells)]
        return all(over_words) and sum(signs) >= 2
    if schema is not None and _has_known_category(cells, schema):
        return False
    return bool(over_words) and sum(over_words) >= _NEW_WORDS_SHARE * len(over_words)


def _as_names(row: Row, width: int, below: list[Row]) -> Row | None:
    """The row with a cell for each column, if it can be read so."""
    if len(row) >= width:
        return None if "".join(row[width:]).strip() else row[:width]
    # A separator at the end of each row makes a column that needs no name.
    if below and not any("".join(other[len(row) :]).strip() for other in below):
        return row + [""] * (width - len(row))
    # R and some UCI files give the first column no name.
    return ["", *row] if len(row) == width - 1 and all(map(is_word, row)) else None


def _uncommented(row: Row, width: int) -> Row:
    first, *rest = row
    if len(rest) == width and MARKER.fullmatch(first):
        return rest
    return [_HEADER_MARK.sub("", first, count=1) if _HEADER_MARK.match(first) else first, *rest]


def find_header(
    rows: JoinedRows, comments: set[int], width: int, header: bool | None, schema: Schema | None
) -> tuple[Row | None, int]:
    """The column names, if there are any, and the position of the first row of data."""
    wide = np.flatnonzero(rows.widths() == width)
    plain = wide[~np.isin(wide, list(comments), kind="table")] if comments else wide
    full = (plain if len(plain) else wide).tolist()
    body = [rows[place] for place in sampled(full)]

    def is_above_header(place: int) -> bool:
        row = _as_names(rows[place], width, body) or rows[place]
        return place in comments or is_title(row, width, rows[full[-1]])

    start = 0
    while start < full[-1] and is_above_header(start):
        start += 1
    later = full[bisect(full, start) :]
    below = [rows[place] for place in sampled(later)]

    def names_in(row: Row, below: list[Row]) -> Row | None:
        names = _as_names(row, width, below)
        return names if names and _is_header(names, below, schema) else None

    if header is False:
        return None, start
    if (names := names_in(rows[start], below)) is not None:
        # Of two such rows, one is a title that happens to have the table's width.
        if later and header is None and (lower := names_in(rows[later[0]], below[1:])):
            is_short = len(rows[start]) < width
            if is_short or sum(map(bool, lower)) > sum(map(bool, names)):
                return lower, later[0] + 1
        return _uncommented(names, width), start + 1
    above = _uncommented(rows[start - 1], width) if start - 1 in comments else []
    if len(above) >= width and (names := names_in(above, below)) is not None:
        return names, start
    names = _as_names(rows[start], width, below) if header else None
    return names, start + (names is not None)
