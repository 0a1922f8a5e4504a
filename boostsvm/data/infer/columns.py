"""One column of a table, read both as numbers and as words, before it is given a role."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import compress, filterfalse
from operator import methodcaller
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from boostsvm.data.dataset import column_title
from boostsvm.data.formats.cells import Field, Kind, Sparse, sampled
from boostsvm.data.formats.numerals import COULD_BE_NUMBER, is_number, number_in, respelled
from boostsvm.data.formats.quantities import is_money
from boostsvm.data.formats.tokens import MISSING, TOO_LARGE, Tokens, number, too_large
from boostsvm.data.infer import dates, durations
from boostsvm.data.infer.number_format import DecimalEvidence
from boostsvm.data.infer.stray_text import is_meant_as_numbers
from boostsvm.data.infer.units import without_unit
from boostsvm.errors import DataError, option, quoted
from boostsvm.options.declaration import number_text
from boostsvm.support.arrays import Floats, Ints, distinct

if TYPE_CHECKING:
    from boostsvm.data.infer.raw_table import RawTable

# The commonest markers of a missing cell, in a spelling that `float` reads.
_MARKERS_AS_NAN = dict.fromkeys(["", "?", "NA"], "nan")
# Text among numbers may be a marker of missing values if it is short and has no digit, or is the
# #DIV/0! of a spreadsheet.
_POSSIBLE_MARKER = re.compile(r"(?:[^\d]|/0!){1,20}")
# A digit after one of these may belong to a number that Python would spell otherwise.
_MARK_BEFORE_DIGIT = re.compile(r"[.,'’\s]\d")
# A whole number that is padded with zeros, such as 007.
_ZERO_PADDED = re.compile(r"\s*0\d\d+\s*$")

Value = TypeVar("Value")


class _CachedUnlessSparse(cached_property[Value]):
    """A cached property, but one that a sparse column works out anew each time.

    Its value has an item for each row, so keeping it would make a sparse table dense.
    """

    def __get__(self, column: Any, owner: Any = None) -> Value:  # type: ignore[override]
        return self.func(column) if column.is_sparse else super().__get__(column, owner)


class _ParsedCells(NamedTuple):
    # Each row's number, or NaN.
    values: Floats
    # The rows whose cell is neither a number nor missing.
    text_rows: Ints


def _plain_numbers(cells: list[str], decimal: str) -> Floats | None:
    """The quick way to read a column, if it holds only plain numbers and the commonest markers."""
    has_decimal_comma = decimal == ","
    with_markers_replaced = map(_MARKERS_AS_NAN.get, cells, cells)
    for texts in (cells, with_markers_replaced):
        with suppress(ValueError):
            plain = map(methodcaller("replace", ",", "."), texts) if has_decimal_comma else texts
            values = np.fromiter(map(float, plain), float, len(cells))
            # `float` also reads 1_000, and a point that here would group thousands.
            joined = "".join(cells)
            is_misread = "_" in joined or (has_decimal_comma and "." in joined)
            return None if is_misread else values
    return None


class RawColumn:
    """A column's cells. Each view of them is worked out when it is first asked for."""

    def __init__(self, position: int, field: Field, table: "RawTable", unit: str | None) -> None:
        self.position = position
        self.name = field.name
        self.title = column_title(position, field.name)
        # What the file's format says that the cells are, if it says.
        self.declared = field.declared
        self.is_sparse = isinstance(field.cells, Sparse)
        # What its numbers are written with, such as % or kg.
        self.unit = unit
        self._field = field
        self._table = table
        cells = self._cells_without_unit()
        self.decimal_evidence = DecimalEvidence()
        if isinstance(cells, list):
            self.decimal_evidence = DecimalEvidence.of(cells, is_money(unit))

    def in_unit(self, unit: str | None) -> "RawColumn":
        """The same cells, read as numbers in the unit that the training file had."""
        if unit == self.unit:
            return self
        return RawColumn(self.position, self._field, self._table, unit)

    def of_rows(self, rows: Ints) -> "RawColumn":
        return RawColumn(self.position, self._field.of_rows(rows), self._table, self.unit)

    @property
    def named_field(self) -> Field:
        return self._field._replace(name=self.name or self.title)

    # The cells as words.

    @_CachedUnlessSparse
    def _written(self) -> Tokens:
        """The cells as the file spells them."""
        cells = self._field.unpacked()
        if isinstance(cells, Tokens):
            return cells
        if isinstance(cells, list):
            return Tokens.of(cells)
        levels, codes = np.unique(cells, return_inverse=True)
        return Tokens([number_text(level).replace("nan", "") for level in levels.tolist()], codes)

    @_CachedUnlessSparse
    def tokens(self) -> Tokens:
        """The cells as words, with numbers in Python's spelling and stated markers as MISSING."""
        table = self._table
        written = self._written
        spellings = written.words
        words = written.words
        is_typed = written.exact or isinstance(self._field.cells, np.ndarray)
        if not is_typed and _MARK_BEFORE_DIGIT.search("|".join(words)):
            words = [respelled(word, table.format.decimal) for word in words]
        if table.missing:
            spellings = list(spellings)
            words = list(words)
            for place, word in enumerate(words):
                if spellings[place] in table.missing or number(word) in table.missing_numbers:
                    spellings[place] = words[place] = MISSING
        return replace(written, words=words, written=None if words == spellings else spellings)

    @cached_property
    def words(self) -> list[str]:
        """The distinct words that are not missing, in the file's order."""
        tokens = self.tokens
        return list(filterfalse(tokens.markers.__contains__, dict.fromkeys(tokens.words)))

    def cell(self, row: int) -> str:
        written = self._written
        return written.words[written.codes[row]]

    # The cells as numbers.

    def _cells_without_unit(self) -> list[str] | Floats | Tokens:
        cells = self._field.unpacked()
        if self.unit is None or isinstance(cells, np.ndarray):
            return cells
        return without_unit(list(self._field.texts()), self.unit, self._table.missing)

    def _parsed_word_by_word(self) -> _ParsedCells:
        table = self._table
        written = self._written
        words = written.words
        if self.unit is not None:
            words = without_unit(words, self.unit, table.missing)
        could_be_number = list(map(bool, map(COULD_BE_NUMBER.match, words)))
        values = np.full(len(words), np.nan)
        values[could_be_number] = [
            number_in(word, table.format.decimal) for word in compress(words, could_be_number)
        ]
        markers = written.markers.union(table.missing)
        is_marker = np.array(list(map(markers.__contains__, written.words)))
        is_text = np.isnan(values) & ~is_marker
        text_rows = np.flatnonzero(is_text[written.codes])
        if not len(text_rows):
            # The spellings of numbers take much memory, and are seldom needed again.
            vars(self).pop("_written", None)
        return _ParsedCells(values[written.codes], text_rows)

    @_CachedUnlessSparse
    def _parsed(self) -> _ParsedCells:
        cells = self._cells_without_unit()
        plain = cells if isinstance(cells, np.ndarray) else None
        if isinstance(cells, list):
            plain = _plain_numbers(cells, self._table.format.decimal)
        if plain is None:
            parsed = self._parsed_word_by_word()
        else:
            parsed = _ParsedCells(plain, np.empty(0, dtype=np.int64))
        if not self._table.missing_numbers:
            return parsed
        is_missing = np.isin(parsed.values, self._table.missing_numbers)
        return parsed._replace(values=np.where(is_missing, np.nan, parsed.values))

    @property
    def values(self) -> Floats:
        """Each row's number, with NaN for a missing cell and for text."""
        return self._parsed.values

    @cached_property
    def levels(self) -> Floats:
        """The distinct numbers, sorted."""
        values = self.values
        return distinct(values[~np.isnan(values)])

    @cached_property
    def hours_where_given(self) -> Floats:
        """Each row's time of day or duration, with NaN for any other cell."""
        tokens = self.tokens
        return np.array(list(map(durations.hours, tokens.words)), dtype=float)[tokens.codes]

    # What the column is like.

    @cached_property
    def is_text(self) -> bool:
        """Whether any cell is neither a number nor missing."""
        return self.declared not in (None, "numbers") or len(self._parsed.text_rows) > 0

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds only whole numbers and missing cells."""
        return not self.is_text and not (self.values > np.floor(self.values)).any()

    @property
    def distinct(self) -> int:
        """How many different values it has."""
        return len(self.words if self.is_text else self.levels)

    @property
    def codes(self) -> Ints:
        """Equal for rows with equal values, and counted from 0."""
        return self.tokens.codes if self.is_text else np.searchsorted(self.levels, self.values)

    @property
    def is_zero_padded(self) -> bool:
        cells = self._field.unpacked()
        return isinstance(cells, list) and any(map(_ZERO_PADDED.match, sampled(cells)))

    @property
    def is_blank(self) -> bool:
        # The first value is looked at first, because that is quick for a column of numbers.
        return bool(np.isnan(self.values[0])) and not any(self._written.words)

    @cached_property
    def kind(self) -> Kind:
        """What the column is meant to hold, even if some cells are something else."""
        if self.declared not in (None, "text") or not self.is_text:
            return self.declared or "numbers"
        if self.unit is not None:
            return "numbers"
        calendar_kind = dates.calendar_kind(sampled(self.words), rows=len(self.values))
        if calendar_kind is not None:
            return calendar_kind
        if self.declared == "text":
            return "text"
        written = self._written
        values, text_rows = self._parsed
        texts = {written.words[code] for code in distinct(written.codes[text_rows]).tolist()}
        number_rows = int(np.count_nonzero(~np.isnan(values)))
        is_numeric = is_meant_as_numbers(texts, len(text_rows), self.levels, number_rows)
        return "numbers" if is_numeric else "text"

    # The values that a model gets. Each `remedy` ends the message about a cell that is refused.

    def numbers(self, remedy: str) -> Floats:
        values, text_rows = self._parsed
        if len(text_rows):
            row = int(text_rows[0])
            raise self._cell_error(row, f"{self._why_no_number(self.cell(row))}; {remedy}")
        huge_rows = too_large(values)
        if len(huge_rows):
            raise self._cell_error(int(huge_rows[0]), TOO_LARGE)
        self._check_thousands()
        self._check_numbers_without_unit()
        return values

    def hours(self, remedy: str) -> Floats:
        values = self.hours_where_given
        unread_rows = np.flatnonzero(np.isnan(values) & ~self.tokens.is_missing)
        if len(unread_rows):
            raise self._cell_error(int(unread_rows[0]), f"is not a time; {remedy}")
        return values

    def _cell_error(self, row: int, cause: str) -> DataError:
        cause = f"{quoted(self.cell(row))} in {self.title} {cause}"
        return DataError(self._table.source, cause, int(self._table.lines[row]))

    def _why_no_number(self, cell: str) -> str:
        if is_number(without_unit([cell], self.unit)[0] if self.unit else cell):
            mark = self._table.format.decimal
            return (
                f"does not have the file's decimal mark, {mark!r}, which {option('decimal')} sets"
            )
        cause = f"is not a number in {quoted(self.unit)}" if self.unit else "is not a plain number"
        if _POSSIBLE_MARKER.fullmatch(cell):
            cause += f" ({option('missing', cell)} makes it a missing value)"
        return cause

    def _check_thousands(self) -> None:
        """Refuse a number such as 1.598 where the file does not show what its mark means."""
        if not self._table.format.leaves_in_doubt(self.decimal_evidence):
            return
        cells = self._cells_without_unit()
        ambiguous = self.decimal_evidence.ambiguous_cell
        assert isinstance(cells, list) and ambiguous
        ways = [f"{option('decimal', mark)} for {number_in(ambiguous, mark):g}" for mark in ".,"]
        cause = f"could be in thousands or not; add {', or '.join(ways)}"
        raise self._cell_error(cells.index(ambiguous), cause)

    def _check_numbers_without_unit(self) -> None:
        """A bare number is taken to have the column's unit, but 0.5 could be 0.5% or 50%."""
        if self.unit is None:
            return
        written = self._written
        is_bare = np.array(list(map(is_number, written.words)))[written.codes]
        bare_rows = np.flatnonzero(is_bare & (abs(self.values) > 0))
        if not len(bare_rows):
            return
        row = int(bare_rows[0])
        if self.unit == "%":
            raise self._cell_error(row, "could be a fraction or a percentage; write it with its %")
        self._table.notes.append(
            f"numbers without a unit in {self.title}, such as {quoted(self.cell(row))} "
            f"in line {self._table.lines[row]}, are taken to be in {quoted(self.unit)}"
        )
