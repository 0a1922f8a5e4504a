"""Which of a table's rows are prose: titles, comments and footnotes."""

from itertools import compress, pairwise, takewhile

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.cells import MARKER, Row, Sheet, sampled
from boostsvm.data.formats.numerals import is_number
from boostsvm.data.formats.tokens import is_missing

# The share of numbers that makes a column numeric.
_NUMERIC_SHARE = 0.8
# Up to this share of the rows may be switched off with a mark.
_FEW_MARKED = 0.1


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell.strip())


def is_numeric(cells: list[str]) -> bool:
    known = [cell for cell in cells if not is_missing(cell.strip())]
    return sum(map(is_number, known)) >= _NUMERIC_SHARE * len(known) > 0


def is_title(row: Row, width: int, body: Row) -> bool:
    """Whether a row above the data is prose, rather than a header or a damaged row."""
    filled = [cell for cell in row if cell.strip()]
    if not is_word(filled[0]):
        return False
    if len(row) == width:
        return len(filled) <= min(2, width // 3) and len(filled) < sum(map(bool, body))
    numbers = sum(map(is_number, row))
    return len(row) != width - 1 and 2 * numbers <= max(2, sum(map(is_number, body)))


def _has_marked_values(schema: Schema) -> bool:
    first = [column.categories for column in schema.columns[:1]]
    return any(
        MARKER.match(str(value)) for known in (*first, schema.classes) for value in known or ()
    )


def comment_rows(sheet: Sheet, width: int, schema: Schema | None) -> list[int]:
    """Rows that start with a comment mark, but for those that fit the table as they are."""
    rows = sheet.rows
    marked = list(compress(range(len(rows)), map(MARKER.match, rows.first_cells())))
    if not marked:
        return []
    if schema is not None and _has_marked_values(schema):
        return [place for place in marked if len(rows[place]) != width]
    body = [row for row in sampled(rows[1:] or rows) if len(row) == width]
    plain = {cell.strip() for cell in rows.first_cells() if not MARKER.match(cell)}
    among_numbers = is_numeric([row[0] for row in body if not MARKER.match(row[0])])
    unmarked = [row for row in body if not MARKER.match(row[0])][1:]
    numeric = [p for p in range(1, min(width, 50)) if is_numeric([r[p] for r in unmarked or body])]

    def fits(row: Row) -> bool:
        has_cells = len(row) == width and (width == 1 or any(map(str.strip, row[1:])))
        return has_cells and not (numeric and all(is_word(row[place]) for place in numeric))

    fitting = [] if among_numbers else [place for place in marked if fits(rows[place])]
    rests = [MARKER.sub("", rows[place][0], count=1) for place in fitting]
    hide_rows = all(rest.strip() in plain for rest in rests)
    lead_the_file = marked[-1] < len(marked) and all(rest[:1].isspace() for rest in rests)
    hide_rows = hide_rows and set(sheet.quoted).isdisjoint(sheet.lines[fitting].tolist())
    if len(fitting) <= max(1, _FEW_MARKED * len(rows)) and plain and (hide_rows or lead_the_file):
        return marked
    return sorted(set(marked) - set(fitting))


def is_lone_word(row: Row) -> bool:
    return is_word(row[0]) and not "".join(row[1:]).strip()


def note_rows(sheet: Sheet, width: int) -> list[int]:
    """Footnotes and the titles of sections: lone words, after an empty line below the first row."""
    rows, starts = sheet.rows, np.flatnonzero(np.diff(sheet.lines) > 1) + 1
    if width == 1 or not len(starts):
        return []
    sample = sampled(rows)
    # A spreadsheet pads them with empty cells, but so it does the data of a very sparse table.
    is_padded = 2 * sum(map(is_lone_word, sample)) < len(sample)

    def is_note(place: int) -> bool:
        return is_lone_word(row := rows[place]) and (is_padded or len(row) == 1)

    first = next((place for place, row in enumerate(rows) if not is_lone_word(row)), 0)
    sections = pairwise([*starts[starts > first].tolist(), len(rows)])
    return [place for start, end in sections for place in takewhile(is_note, range(start, end))]
