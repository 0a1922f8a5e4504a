"""Splitting lines into cells, and telling quoted cells from stray quotes."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import compress, repeat
from operator import add, contains

import numpy as np

from boostsvm.data.formats.cells import COMMENT_MARK, JOINT, JoinedRows
from boostsvm.data.formats.numerals import is_number
from boostsvm.errors import DataError, listed
from boostsvm.support.arrays import Ints

# A well-formed quoted cell, between any of the usual separators.
QUOTED_CELL = re.compile(r'(?<![^\n,;\t| ])"(?:[^"]|"")*+"(?![^\n,;\t| ])')
# This many lines of a quoted cell are compared with the table's rows.
_COMPARED_LINES = 20
# The cell looks like rows if this many of them have numbers in the same places.
_ALIKE_LINES_WITH_NUMBERS = 2
# Lines without numbers can be prose, so it takes this many of those.
_ALIKE_LINES_OF_WORDS = 3


def split_rows(lines: list[str], separator: str, source: str) -> tuple[JoinedRows, Ints]:
    """The rows, and the position in `lines` at which each starts. A quoted cell may span lines."""
    plain: Iterable[str] = lines
    if separator == " ":
        plain = map(str.replace, map(str.strip, lines), repeat("\t"), repeat(" "))
    elif not any(map(contains, lines, repeat('"'))):
        return JoinedRows(lines, separator), np.arange(len(lines))
    reader = csv.reader(map(add, plain, repeat("\n")), delimiter=separator, skipinitialspace=True)
    rows: list[str] = []
    starts = array("q", [0])
    try:
        for row in map(JOINT.join, reader):
            rows.append(row)
            starts.append(reader.line_num)
    except csv.Error:
        cause = "a quote is never closed, or a cell is far too long; correct the cell"
        raise DataError(source, cause, starts[-1] + 1) from None
    return JoinedRows(rows, JOINT), np.array(starts[:-1], dtype=np.int64)


def drop_quotes_in_comments(lines: list[str]) -> None:
    """Remove the lone quote from a comment such as `# in "inches`, where it opens no cell.

    A line that starts with # keeps its quotes if it is part of a well-formed quoted cell.
    """
    comments = compress(range(len(lines)), map(COMMENT_MARK.match, lines))
    with_lone_quote = [place for place in comments if lines[place].count('"') % 2]
    if not with_lone_quote:
        return
    text = "\n".join(lines)
    line_starts = np.cumsum([0, *map(len, lines)]) + np.arange(len(lines) + 1)
    cell_bounds = [bound for cell in QUOTED_CELL.finditer(text) for bound in cell.span()]
    # After an odd number of bounds, a cell has been opened and not yet closed.
    starts_in_cell = np.searchsorted(cell_bounds, line_starts, side="left") % 2 == 1
    for place in with_lone_quote:
        if not (starts_in_cell[place] or starts_in_cell[place + 1]):
            lines[place] = lines[place].replace('"', "")


def _look_like_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether lines within one pair of quotes are as wide as the table, and alike."""
    if width <= 1:
        return False
    delimiter = None if separator == " " else separator
    rows = [line.replace('"', "").split(delimiter) for line in lines[:_COMPARED_LINES]]
    # A row's shape says which of its cells are numbers.
    shapes = Counter(tuple(map(is_number, cells)) for cells in rows if len(cells) == width)
    return any(
        count >= (_ALIKE_LINES_WITH_NUMBERS if any(shape) else _ALIKE_LINES_OF_WORDS)
        for shape, count in shapes.items()
    )


def _is_well_quoted(lines: list[str], separator: str) -> bool:
    """Whether each closing quote of a row ends its cell, as the CSV standard demands."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def check_rows_of_several_lines(
    lines: list[str], rows: JoinedRows, starts: Ints, separator: str, width: int, source: str
) -> list[str]:
    """Refuse a stray quote that swallows rows. Where the file is valid anyway, return a warning."""
    ends = np.append(starts[1:], len(lines))
    doubtful_lines = []
    for place in np.flatnonzero(ends - starts > 1).tolist():
        row_lines = lines[starts[place] : ends[place]]
        first_line = int(starts[place]) + 1
        is_unclosed = ends[place] == len(lines) and "".join(row_lines).count('"') % 2 == 1
        if not is_unclosed and not _look_like_rows(row_lines, separator, width):
            continue
        if is_unclosed or len(rows[place]) != width or not _is_well_quoted(row_lines, separator):
            cause = "a quote that opens here swallows the rows below; close or remove it"
            raise DataError(source, cause, first_line)
        doubtful_lines.append(first_line)
    if not doubtful_lines:
        return []
    doubt = f"a quoted cell holds lines that look like rows: line {listed(doubtful_lines, 3)}"
    return [f"{doubt}; if they are rows, remove the quotes"]
