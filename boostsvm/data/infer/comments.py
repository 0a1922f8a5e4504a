"""Which of a table's rows are prose: titles, comments and footnotes."""

from itertools import compress, pairwise, takewhile

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.cells import COMMENT_MARK, JoinedRows, Row, Sheet, sampled
from boostsvm.data.formats.numerals import is_number
from boostsvm.data.formats.tokens import is_missing

# A column is numeric if at least this share of its cells are numbers.
_NUMERIC_SHARE = 0.8
# Up to this share of the rows may be switched off with a comment mark.
_SWITCHED_OFF_SHARE = 0.1
# A marked row is compared with at most this many of the table's first columns.
_COLUMNS_COMPARED = 50


def is_word(cell: str) -> bool:
    """Whether the cell is neither a number nor missing."""
    return not is_number(cell) and not is_missing(cell.strip())


def is_numeric(cells: list[str]) -> bool:
    known = [cell for cell in cells if not is_missing(cell.strip())]
    return bool(known) and sum(map(is_number, known)) >= _NUMERIC_SHARE * len(known)


def is_lone_word(row: Row) -> bool:
    """Whether the row has text in its first cell, and nothing else."""
    return is_word(row[0]) and not "".join(row[1:]).strip()


def is_title(row: Row, width: int, usual_row: Row) -> bool:
    """Whether a row above the data is prose, rather than a header or a damaged row."""
    filled = [cell for cell in row if cell.strip()]
    if not is_word(filled[0]):
        return False
    if len(row) == width:
        # A spreadsheet pads a title with empty cells. It fills one or two, and a third at most.
        is_mostly_empty = len(filled) <= min(2, width // 3)
        return is_mostly_empty and len(filled) < sum(map(bool, usual_row))
    # A row that is one cell short is a header without the first column's name.
    if len(row) == width - 1:
        return False
    # A title may hold a number, such as a year. A damaged row has most of the usual row's numbers.
    numbers = sum(map(is_number, row))
    return numbers <= 1 or numbers <= sum(map(is_number, usual_row)) / 2


def _has_marked_values(schema: Schema) -> bool:
    """Whether training had values, such as #f00, that could start a row and look like comments."""
    first_categories = schema.columns[0].categories if schema.columns else None
    values = [*(first_categories or ()), *(schema.classes or ())]
    return any(COMMENT_MARK.match(str(value)) for value in values)


def _marked_rows_that_fit(rows: JoinedRows, marked: list[int], width: int) -> list[int]:
    """Those that could be data whose first cell happens to start with a comment mark."""
    body = [row for row in sampled(rows[1:] or rows) if len(row) == width]
    unmarked = [row for row in body if not COMMENT_MARK.match(row[0])]
    if is_numeric([row[0] for row in unmarked]):
        return []
    # The first unmarked row may be the header.
    data = unmarked[1:] or body
    compared = range(1, min(width, _COLUMNS_COMPARED))
    numeric_columns = [column for column in compared if is_numeric([row[column] for row in data])]

    def fits(row: Row) -> bool:
        if len(row) != width or (width > 1 and not any(map(str.strip, row[1:]))):
            return False
        return not numeric_columns or not all(is_word(row[column]) for column in numeric_columns)

    return [place for place in marked if fits(rows[place])]


def comment_rows(sheet: Sheet, width: int, schema: Schema | None) -> list[int]:
    """The rows that start with a comment mark, but for those that are data as they stand."""
    rows = sheet.rows
    marked = list(compress(range(len(rows)), map(COMMENT_MARK.match, rows.first_cells())))
    if not marked:
        return []
    if schema is not None and _has_marked_values(schema):
        return [place for place in marked if len(rows[place]) != width]
    fitting = _marked_rows_that_fit(rows, marked, width)
    usual_first_cells = {
        cell.strip() for cell in rows.first_cells() if not COMMENT_MARK.match(cell)
    }
    after_marks = [COMMENT_MARK.sub("", rows[place][0], count=1) for place in fitting]
    # Someone switched rows off if each mark precedes a usual value, and is not inside quotes.
    precede_usual_values = all(text.strip() in usual_first_cells for text in after_marks)
    are_unquoted = set(sheet.quoted).isdisjoint(sheet.lines[fitting].tolist())
    are_switched_off = precede_usual_values and are_unquoted
    # Opening remarks lead the file, and have a blank after their mark.
    lead_the_file = marked[-1] < len(marked)
    are_opening_remarks = lead_the_file and all(text[:1].isspace() for text in after_marks)
    are_few = len(fitting) <= max(1, _SWITCHED_OFF_SHARE * len(rows))
    if are_few and usual_first_cells and (are_switched_off or are_opening_remarks):
        return marked
    return sorted(set(marked) - set(fitting))


def footnote_rows(sheet: Sheet, width: int) -> list[int]:
    """Footnotes and the titles of sections: lone words, after an empty line below the first row."""
    rows = sheet.rows
    after_empty_line = np.flatnonzero(np.diff(sheet.lines) > 1) + 1
    if width == 1 or not len(after_empty_line):
        return []
    sample = sampled(rows)
    # A spreadsheet pads footnotes with empty cells, but the rows of a very sparse table look alike.
    may_be_padded = 2 * sum(map(is_lone_word, sample)) < len(sample)

    def is_footnote(place: int) -> bool:
        row = rows[place]
        return is_lone_word(row) and (may_be_padded or len(row) == 1)

    table_start = next((place for place, row in enumerate(rows) if not is_lone_word(row)), 0)
    section_starts = after_empty_line[after_empty_line > table_start].tolist()
    found: list[int] = []
    for start, end in pairwise([*section_starts, len(rows)]):
        found += takewhile(is_footnote, range(start, end))
    return found
