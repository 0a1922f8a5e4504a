"""Whether a table has a header, and in which rows."""

import re
from bisect import bisect
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Schema
from boostsvm.data.formats.cells import COMMENT_MARK, JoinedRows, Row, sampled
from boostsvm.data.formats.numerals import is_number
from boostsvm.data.formats.quantities import quantity
from boostsvm.data.formats.tokens import is_missing, number
from boostsvm.data.infer.comments import is_numeric, is_title, is_word
from boostsvm.data.infer.durations import hours
from boostsvm.data.infer.names import LABEL_NAME, loose_name
from boostsvm.data.infer.stray_text import are_placeholders
from boostsvm.support.arrays import Floats

# Over columns of categories, a row is a header if this share of its words are new to them.
_NEW_WORDS_SHARE = 0.75
# Numbers that rise or fall this many times in a row may be names, such as wavelengths.
_LONG_RUN = 8
# A run of this many steps makes a header without another sign, if no row of data has one.
_VERY_LONG_RUN = 50
# About this many of a wide table's columns are compared with the row above them.
_COLUMNS_COMPARED = 500
# This many of the row's words are compared too. A header of numbers has few, and they tell most.
_WORDS_COMPARED = 50
# A header has at most this many rows, such as names, descriptions and units.
_MOST_HEADER_ROWS = 5
# numpy.savetxt writes its header as a comment. In '# of rooms' and '%fat' the mark is the name's.
_HEADER_MARK = re.compile(r"\s*(#+\s(?!of\s)|//)")


class Header(NamedTuple):
    """Places count the sheet's rows, from 0."""

    # None if the table has no header.
    names: Row | None
    # The row that holds the names.
    place: int
    data_start: int


class _Contrast(NamedTuple):
    """How a row's cells differ from the columns below them."""

    # For each cell over a column of numbers, whether it is a word.
    over_numbers: list[bool]
    # For each cell over a column of categories, whether it is none of them.
    over_categories: list[bool]


def _name_key(cell: str) -> str:
    return loose_name(cell.strip())


def _is_measurement(cell: str) -> bool:
    """Whether the cell is a number with a unit, a time or a duration."""
    found = quantity(cell)
    return (found is not None and not found.starts_with_word) or hours(cell) is not None


def _contrast(cells: Row, below: list[Row]) -> _Contrast:
    words = (place for place, cell in enumerate(cells) if is_word(cell))
    places = {*sampled(range(len(cells)), _COLUMNS_COMPARED), *islice(words, _WORDS_COMPARED)}
    contrast = _Contrast([], [])
    for place in places:
        cell = cells[place].strip()
        column = [row[place].strip() for row in below]
        known = [value for value in column if not is_missing(value)]
        if not known or is_missing(cell):
            continue
        keys = list(map(loose_name, known))
        if is_numeric(keys):
            contrast.over_numbers.append(is_word(cell))
        elif 2 * len(set(keys)) <= len(keys):
            # The column's values repeat, so they are categories.
            contrast.over_categories.append(loose_name(cell) not in keys)
        elif all(map(_is_measurement, known)):
            contrast.over_numbers.append(is_word(cell) and not _is_measurement(cell))
    return contrast


def _steps(cells: Row) -> Floats:
    """The differences between the row's numbers."""
    return np.diff([value for value in map(number, cells) if value is not None])


def _is_run(steps: Floats, least: int) -> bool:
    return len(steps) >= least and bool((steps > 0).all() or (steps < 0).all())


def _has_numbered_names(cells: Row) -> bool:
    """As in 400,410,420,430,kind for a spectrum, or 0,1,target from pandas."""
    steps = _steps(cells)
    are_even = len(steps) >= 2 and steps[0] != 0 and np.ptp(steps) == 0
    return bool(are_even or _is_run(steps, _LONG_RUN) or any(map(LABEL_NAME.fullmatch, cells)))


def _is_axis(cells: Row, below: list[Row]) -> bool:
    """Whether the row counts the columns, or is the only one whose many numbers are in order."""
    counting = [[str(first + step) for step in range(len(cells))] for first in (0, 1)]
    if len(cells) > 3 and cells in counting:
        return True
    if not below or not _is_run(_steps(cells), _VERY_LONG_RUN):
        return False
    return not any(_is_run(_steps(row), _VERY_LONG_RUN) for row in below)


def _has_known_category(cells: Row, schema: Schema | None) -> bool:
    columns = schema.columns if schema else ()
    known = {_name_key(value) for column in columns for value in column.categories or ()}
    return any(_name_key(cell) in known for cell in cells)


def _has_training_names(cells: Row, schema: Schema | None) -> bool:
    columns = schema.columns if schema else ()
    names = {_name_key(column.name) for column in columns if column.name}
    named = {cell for cell in cells if _name_key(cell) in names}
    return 2 * len(named) > len(names) > 0


def _is_header(row: Row, below: list[Row], schema: Schema | None) -> bool:
    """Whether a table's first row is more likely a header than data."""
    cells = [cell.strip() for cell in row]
    if _has_training_names(cells, schema) or _is_axis(cells, below):
        return True
    if not below:
        # The file's only row is a header if it has just words, where training had numbers.
        has_numbers = schema is not None and any(c.categories is None for c in schema.columns)
        filled = list(filter(None, cells))
        return has_numbers and all(map(is_word, filled)) and not any(map(_is_measurement, filled))
    over_numbers, over_categories = _contrast(cells, below)
    if over_numbers:
        if 2 * sum(over_numbers) > len(over_numbers):
            return True
        # The row has mostly numbers over numbers, as data would. It is a header only if none of its
        # cells is a known category, and two of these signs agree.
        signs = [any(over_numbers), bool(over_categories), _has_numbered_names(cells)]
        return all(over_categories) and sum(signs) >= 2
    if not over_categories or _has_known_category(cells, schema):
        return False
    return sum(over_categories) >= _NEW_WORDS_SHARE * len(over_categories)


def _is_surely_no_data(row: Row, below: list[Row], schema: Schema | None) -> bool:
    """Whether several of the row's cells are foreign to their columns, and none fits its own."""
    # A row of units has a dash for each column without one.
    cells = ["" if are_placeholders([cell.strip()]) else cell for cell in row]
    # These two tests settle most rows of data quickly.
    if any(
        is_number(cell) and is_number(under) for cell, under in zip(cells, below[0], strict=True)
    ):
        return False
    # A category, or a marker such as "n.d.", comes again further down. A name or a unit does not.
    pairs = (pair for other in below for pair in zip(cells, other, strict=True))
    if any(cell == under and is_word(cell) for cell, under in pairs):
        return False
    over_numbers, over_categories = _contrast(cells, below)
    are_foreign = [*over_numbers, *over_categories]
    # A word among numbers says more than a rare category does.
    needed = 2 if over_numbers else 3
    return len(are_foreign) >= needed and all(are_foreign) and not _has_known_category(row, schema)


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
    """The row without a comment mark in front, which may be a cell of its own."""
    first, *rest = row
    if len(rest) == width and COMMENT_MARK.fullmatch(first):
        return rest
    return [_HEADER_MARK.sub("", first, count=1) if _HEADER_MARK.match(first) else first, *rest]


def _fitness_as_names(row: Row) -> tuple[int, bool]:
    """Names differ from each other more often than titles and units do, and are words."""
    distinct = {cell.strip() for cell in row} - {""}
    return len(distinct), any(map(is_word, distinct))


class _HeaderSearch:
    """The top of a sheet, and the rows further down that it is compared with."""

    def __init__(
        self, rows: JoinedRows, comments: set[int], width: int, schema: Schema | None
    ) -> None:
        self._rows = rows
        # Splitting a wide row is slow, and the samples overlap.
        self._split_row = cache(rows.__getitem__)
        self._comments = comments
        self._width = width
        self._schema = schema
        wide = np.flatnonzero(rows.widths() == width)
        plain = wide[~np.isin(wide, list(comments), kind="table")] if comments else wide
        # The places of the rows that have a cell for each column.
        self._full: list[int] = (plain if len(plain) else wide).tolist()

    def _places_below(self, place: int) -> list[int]:
        return self._full[bisect(self._full, place) :]

    def sample_below(self, place: int) -> list[Row]:
        return list(map(self._split_row, sampled(self._places_below(place))))

    def first_after_titles(self) -> int:
        """The place of the first row that is neither a title nor a comment."""
        body = self.sample_below(-1)
        last = self._full[-1]
        for place in range(last):
            row = _as_names(self._rows[place], self._width, body) or self._rows[place]
            if place not in self._comments and not is_title(row, self._width, self._rows[last]):
                return place
        return last

    def names_in(self, row: Row, place: int) -> Row | None:
        """The row as names, if it reads as a header of the rows below that place."""
        below = self.sample_below(place)
        names = _as_names(row, self._width, below)
        return names if names and _is_header(names, below, self._schema) else None

    def further_header_rows(self, first: int) -> list[int]:
        """The rows straight below the `first` that belong to the header as well."""
        places = self._places_below(first)
        candidates = places[: min(_MOST_HEADER_ROWS - 1, len(places) - 1)]
        if not candidates:
            return []
        below = self.sample_below(candidates[-1])
        further = []
        for place in candidates:
            if not _is_surely_no_data(self._rows[place], below, self._schema):
                break
            further.append(place)
        return further

    def header_under_title(self, first: int, names: Row) -> Header | None:
        """A title can happen to have the table's width, but the header under it is fuller."""
        places = self._places_below(first)
        is_short = len(self._rows[first]) < self._width
        if not places or (all(names) and not is_short):
            return None
        lower = self.names_in(self._rows[places[0]], places[0])
        if lower is not None and (is_short or sum(map(bool, lower)) > sum(map(bool, names))):
            return Header(lower, places[0], places[0] + 1)
        return None


def find_header(
    rows: JoinedRows, comments: set[int], width: int, header: bool | None, schema: Schema | None
) -> Header:
    """`header` is the user's word on whether there is one. True says that it has one row."""
    search = _HeaderSearch(rows, comments, width, schema)
    first = search.first_after_titles()
    if header is False:
        return Header(None, first, first)
    further = [] if header else search.further_header_rows(first)
    if further:
        # The header has several rows, and the one that is most like names gives them.
        names = search.names_in(rows[first], further[-1])
        candidates = {first: _uncommented(names, width)} if names else {}
        candidates |= {place: rows[place] for place in further}
        best = max(candidates, key=lambda place: _fitness_as_names(candidates[place]))
        return Header(candidates[best], best, further[-1] + 1)
    names = search.names_in(rows[first], first)
    if names is not None:
        lower = None if header else search.header_under_title(first, names)
        return lower or Header(_uncommented(names, width), first, first + 1)
    if first - 1 in comments:
        # The first row is data, but the comment above it may hold the names.
        comment = _uncommented(rows[first - 1], width)
        names = search.names_in(comment, first) if len(comment) >= width else None
        if names is not None:
            return Header(names, first - 1, first)
    # Nothing looks like a header, so there is one only if the user says so.
    names = _as_names(rows[first], width, search.sample_below(first)) if header else None
    return Header(names, first, first if names is None else first + 1)
