"""Tables of separated values: the separator, the titles and comments, and the header."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from boostsvm import limits
from boostsvm.arrays import Ints
from boostsvm.datasets.cells import COMMA_NUMBER, RawColumn, RawTable
from boostsvm.datasets.dataset import Schema
from boostsvm.datasets.tokens import is_missing, number
from boostsvm.errors import DataError

Row = list[str]

# In order of preference. A space stands for any run of spaces and tabs.
_SEPARATORS = ("\t", ";", ",", "|", " ")
# What starts a comment. A spreadsheet's #N/A and #DIV/0! are cells.
_MARKER = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|//)+")
_SAMPLE_LINES = 200


def _is_number(cell: str) -> bool:
    return number(cell) is not None or COMMA_NUMBER.fullmatch(cell.strip()) is not None


def _is_word(cell: str) -> bool:
    return not _is_number(cell) and not is_missing(cell.strip())


def split_rows(
    lines: Sequence[str], separator: str, source: str, quote: str = '"', escape: str | None = None
) -> tuple[list[Row], Ints]:
    """The cells of each row, and the position in `lines` at which it starts."""
    if separator == " ":
        lines = "\n".join(map(str.strip, lines)).replace("\t", " ").split("\n")
    reader = csv.reader(
        lines, delimiter=separator, quotechar=quote, escapechar=escape, skipinitialspace=True
    )
    rows: list[Row] = []
    starts = [0]
    try:
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num)
    except csv.Error:
        cause = "a quote is never closed, or a cell is far too long; correct the cell"
        raise DataError(source, cause, starts[-1] + 1) from None
    return rows, np.array(starts[:-1], dtype=np.int64)


def _commonest_width(rows: Iterable[Row]) -> tuple[int, int]:
    """The width of most rows, and their number. Titles are narrow, so a tie goes to the wider."""
    widths = Counter(map(len, rows))
    return max(widths.items(), key=lambda item: (item[1] * min(item[0], 2), item[0]))


def _separator(lines: list[str], source: str) -> str:
    """The separator that gives rows of one width and, among several such, the most numbers."""
    filled = list(filter(str.strip, lines))
    filled = [line for line in filled[-20_000:] if not _MARKER.match(line)] or filled
    count = max(3, min(_SAMPLE_LINES, 200_000 // len(filled[-1])))
    sample = filled[:: max(1, len(filled) // count)]

    def fitness(separator: str) -> float:
        try:
            rows = [split_rows([line], separator, source)[0][0] for line in sample]
        except DataError:
            return 0.0
        width, agreeing = _commonest_width(rows)
        cells = [c for row in rows if len(row) == width for c in row[:50] if c.strip()]
        numeric = sum(map(_is_number, cells)) / max(1, len(cells))
        # A wrong separator can find a few numbers inside text, but seldom half the cells.
        return (width > 1) * agreeing / len(rows) * (1 + numeric * (numeric >= 0.45))

    scores = {separator: fitness(separator) for separator in _SEPARATORS}
    best = next(one for one in _SEPARATORS if scores[one] >= 0.9 * max(scores.values()))
    if best == "\t":
        # Tabs that are doubled to line columns up are white space, not empty cells.
        rows = filled[len(filled) > 1 :]
        ragged = len({line.count("\t") for line in rows if "\t" in line}) > 1
        if ragged and len({len(line.split()) for line in rows if "\t" in line}) == 1:
            return " "
    return best


def _same_name(cell: str) -> str:
    return cell.strip().casefold()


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
        return has_numbers and all(map(_is_word, filter(None, cells)))
    over_numbers, over_words = [], []
    for cell, column in zip(cells[:1000], zip(*below, strict=True), strict=False):
        known = [_same_name(value) for value in column if not is_missing(value.strip())]
        if not known or is_missing(cell):
            continue
        if 10 * sum(map(_is_number, known)) >= 8 * len(known):
            over_numbers.append(_is_word(cell))
        elif 2 * len(set(known)) <= len(known):
            over_words.append(_same_name(cell) not in known)
    if over_numbers:
        return 2 * sum(over_numbers) > len(over_numbers) or (
            any(over_numbers) and bool(over_words) and all(over_words)
        )
    return schema is None and bool(over_words) and 4 * sum(over_words) >= 3 * len(over_words)


def _is_title(row: Row, width: int, body: Row) -> bool:
    """Whether a row above the data is prose, rather than a header or a damaged row."""
    filled = [cell for cell in row if cell.strip()]
    if not filled or _MARKER.match(row[0]):
        return True
    if not _is_word(filled[0]):
        return False
    if len(row) == width:
        return len(filled) <= min(2, width // 3) and len(filled) < sum(map(bool, body))
    numbers = sum(map(_is_number, row))
    return len(row) != width - 1 and 2 * numbers <= max(2, sum(map(_is_number, body)))


def _comment_rows(rows: list[Row], widths: Ints, width: int) -> list[int]:
    """Rows that start with a comment mark, unless such marks are the first column's values."""
    first_cells = [row[0] for row in rows]
    marked = list(compress(range(len(rows)), map(_MARKER.match, first_cells)))
    if not marked:
        return []
    plain = [cell for cell in first_cells[-_SAMPLE_LINES:] if not _MARKER.match(cell)]
    known = set(first_cells)

    def is_comment(place: int) -> bool:
        rest = _MARKER.sub("", first_cells[place], count=1)
        hides_a_row = rest in known or (bool(plain) and _is_number(plain[-1]))
        return bool(widths[place] != width or not rest[:1].strip() or hides_a_row)

    return list(filter(is_comment, marked))


def _find_header(
    rows: list[Row], comments: set[int], width: int, header: bool | None, schema: Schema | None
) -> tuple[Row | None, int]:
    """The column names, if there are any, and the position of the first row of data."""
    full = [place for place in range(len(rows)) if len(rows[place]) == width]
    full = [place for place in full if place not in comments] or full
    start = 0
    while start < full[-1] and (start in comments or _is_title(rows[start], width, rows[full[-1]])):
        start += 1
    later = [place for place in full if place > start]
    below = [rows[place] for place in later[:: max(1, len(later) // _SAMPLE_LINES)]]

    def names_in(row: Row, below: list[Row]) -> Row | None:
        # R and some UCI files give the first column no name.
        padded = [""] * (width - len(row)) + row
        fits = len(row) == width or (len(row) == width - 1 and all(map(_is_word, row)))
        return padded if fits and (header or _is_header(padded, below, schema)) else None

    if header is False:
        return None, start
    if (names := names_in(rows[start], below)) is not None:
        # Of two such rows, one is a title that happens to have the table's width.
        if later and header is None and (lower := names_in(rows[later[0]], below[1:])):
            is_short = len(rows[start]) < width
            if is_short or sum(map(bool, lower)) > sum(map(bool, names)):
                return lower, later[0] + 1
        return names, start + 1
    if start - 1 in comments:
        # numpy.savetxt writes its header as a comment.
        first, *rest = rows[start - 1]
        row = [*filter(None, [_MARKER.sub("", first, count=1).strip()]), *rest]
        if len(row) == width:
            return names_in(row, below), start
    return None, start


def read_delimited(text: str, source: str, header: bool | None, schema: Schema | None) -> RawTable:
    lines = re.sub(r"\Asep=.\n", "\n", text).split("\n")
    if not any(map(str.strip, lines)):
        raise DataError(source, "it has no rows; check the file")
    if '"' in text:
        # A lone quote in a comment must not swallow the lines below it.
        lines = [line.replace('"', "") if _MARKER.match(line) else line for line in lines]
    separator = _separator(lines, source)
    rows, starts = split_rows(lines, separator, source)
    has_text = list(map(str.strip, map("".join, rows)))
    rows, starts = list(compress(rows, has_text)), starts[np.array(list(map(bool, has_text)))]
    if not rows:
        raise DataError(source, "it has no rows; check the file")
    widths = np.fromiter(map(len, rows), np.int64, len(rows))
    width = _commonest_width([row for row in rows[-5000:] if not _MARKER.match(row[0])] or rows)[0]
    if width > limits.TABLE_COLUMNS:
        raise DataError(source, f"it has over {limits.TABLE_COLUMNS:,} columns; use LIBSVM format")
    comments = _comment_rows(rows, widths, width)
    names, start = _find_header(rows, set(comments), width, header, schema)

    keep = np.arange(len(rows)) >= start
    keep[comments] = False
    if names is not None:
        # Files joined with cat repeat their header.
        keep &= np.fromiter(map(rows[start - 1].__ne__, rows), bool, len(rows))
    for place in np.flatnonzero(keep & (widths != width)):
        if widths[place] < width or "".join(rows[place][width:]).strip():
            cause = (
                f"the row has {widths[place]} cells where the others have {width}; "
                "correct it (write ? for a missing value), or start it with # to skip it"
            )
            raise DataError(source, cause, int(starts[place]) + 1)
    if not keep.any():
        raise DataError(source, "it has a header but no rows; check the file")
    skipped = (starts[~keep] + 1).tolist()
    if names is not None:
        skipped.remove(starts[start - 1] + 1)
    notes = [_skipped_note(skipped)] if skipped else []
    sample = (cell for row in rows[start:][-_SAMPLE_LINES:] for cell in row[:1000])
    decimal_comma = separator == ";" and any(map(COMMA_NUMBER.fullmatch, sample))
    columns = [
        RawColumn(
            position, names[position].strip() or None if names else None, cells, decimal_comma
        )
        for position, cells in enumerate(zip(*compress(rows, keep), strict=False))
        if position < width
    ]
    return RawTable(source, columns, starts[keep] + 1, notes)


def _skipped_note(lines: list[int]) -> str:
    more = f" and {len(lines) - 1} more" if len(lines) > 1 else ""
    return f"skipped as a title or comment: line {lines[0]}{more}"
