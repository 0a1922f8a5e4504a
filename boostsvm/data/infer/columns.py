"""What each column's cells are, before any column is given a role."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import compress, filterfalse
from operator import methodcaller
from typing import Any, TypeVar

import numpy as np

from boostsvm.data.dataset import Schema, column_title
from boostsvm.data.formats.cells import Field, Kind, Sparse, Table, sampled
from boostsvm.data.formats.numerals import COULD_BE_NUMBER, is_number, number_in, respelled
from boostsvm.data.formats.quantities import is_money
from boostsvm.data.formats.tokens import MISSING, TOO_LARGE, Tokens, number, too_large
from boostsvm.data.infer import dates, units
from boostsvm.data.infer.number_format import Marks, NumberFormat
from boostsvm.data.infer.stray_text import are_placeholders, is_stray_text
from boostsvm.errors import DataError, option, quoted
from boostsvm.options.declaration import number_text
from boostsvm.options.settings import ReadOptions
from boostsvm.support.arrays import Floats, Ints, distinct

# Numbers that cannot be read, such as (3.5), 12- or $5 beside €5, must not become categories.
_DRESSED_NUMBER = re.compile(
    r"[-+(–—]?[$€£]? ?[-+]?\d[\d.,' \u202f]*(?:[%$€£)]|(?<=[.,]\d)-|(?<=\d\d)-)?"
)
_AS_NAN = dict.fromkeys(["", "?", "NA"], "nan")
_MARKER_WORD = re.compile(r"(?:[^\d]|/0!){1,20}")
# So many cells like 'PC 17599' make the whole numbers beside them codes too.
_LETTERED_CODE, _SEVERAL_CODES = re.compile(r"[^\W\d].*\d"), 3
# The share of a column's values that makes it one of dates or times.
_DATE_SHARE = 0.8
# So few values, with so many rows each, are categories rather than dates or times: 2010-11, 1:20.
_FEW_VALUES, _ROWS_EACH = 9, 5


def loose_name(name: str | None) -> str:
    """A column's name without its case, or the mark that made its header a comment."""
    return (name or "").lstrip("#% ").casefold() or (name or "")


def field_rows(field: Field, rows: Ints) -> Field:
    """The field with the cells of those rows only."""
    cells = field.unpacked()
    if len(rows) == len(cells.codes if isinstance(cells, Tokens) else cells):
        return field
    if isinstance(cells, Tokens):
        words = [cells.words[code] for code in cells.codes[rows]]
        return field._replace(cells=Tokens.of(words, cells.exact))
    if isinstance(cells, list):
        return field._replace(cells=[cells[row] for row in rows])
    return field._replace(cells=cells[rows])


Value = TypeVar("Value")


class _ByRow(cached_property[Value]):
    """Something for each row. Sparse columns make it anew each time: they are too many to keep."""

    def __get__(self, column: Any, owner: Any = None) -> Value:  # type: ignore[override]
        return self.func(column) if column.is_sparse else super().__get__(column, owner)


class RawColumn:
    """One column's cells, as numbers and as words."""

    def __init__(self, position: int, field: Field, table: "RawTable", unit: str | None) -> None:
        self.position = position
        self.name = field.name
        self.title = column_title(position, field.name)
        self.declared = field.declared
        self.is_sparse = isinstance(field.cells, Sparse)
        # What its numbers are written with, such as % or kg.
        self.unit = unit
        self._field = field
        self._table = table
        cells = self._bare_cells()
        self.marks = Marks.of(cells, is_money(unit)) if isinstance(cells, list) else Marks()

    def in_unit(self, unit: str | None) -> "RawColumn":
        """The same cells, read as numbers in the unit that the training file had."""
        if unit == self.unit:
            return self
        return RawColumn(self.position, self._field, self._table, unit)

    def of_rows(self, rows: Ints) -> "RawColumn":
        return RawColumn(self.position, field_rows(self._field, rows), self._table, self.unit)

    def _bare_cells(self) -> list[str] | Floats | Tokens:
        """The cells without the column's unit."""
        cells = self._field.unpacked()
        if self.unit is None or isinstance(cells, np.ndarray):
            return cells
        return units.without_unit(list(self._field.texts()), self.unit, self._table.missing)

    @property
    def named_field(self) -> Field:
        return self._field._replace(name=self.name or self.title)

    @_ByRow
    def _written(self) -> Tokens:
        cells = self._field.unpacked()
        if isinstance(cells, Tokens):
            return cells
        if isinstance(cells, list):
            return Tokens.of(cells)
        levels, codes = np.unique(cells, return_inverse=True)
        return Tokens([number_text(level).replace("nan", "") for level in levels.tolist()], codes)

    @_ByRow
    def tokens(self) -> Tokens:
        """The cells as words, with numbers in Python's spelling and stated markers as MISSING."""
        written, table = self._written, self._table
        words = written.words
        is_typed = written.exact or isinstance(self._field.cells, np.ndarray)
        if not is_typed and re.search(r"[.,'’\s]\d", "|".join(words)):
            words = [respelled(word, table.format.decimal) for word in words]
        spelled = written.words
        if table.missing:
            pairs = zip(spelled, words, strict=True)
            gone = [
                c in table.missing or number(word) in table.missing_numbers for c, word in pairs
            ]
            words, spelled = (
                [MISSING if is_gone else word for word, is_gone in zip(one, gone, strict=True)]
                for one in (words, spelled)
            )
        return replace(written, words=words, written=None if words == spelled else spelled)

    @property
    def codes(self) -> Ints:
        """Equal for rows with equal values, and counted from 0."""
        return self.tokens.codes if self.is_text else np.searchsorted(self.levels, self.values)

    def _plain_numbers(self) -> Floats | None:
        """The quick way, for a column that holds only plain numbers and the commonest markers."""
        cells, has_commas = self._bare_cells(), self._table.format.decimal == ","
        if isinstance(cells, np.ndarray | Tokens):
            return None if isinstance(cells, Tokens) else cells
        for known in (cells, map(_AS_NAN.get, cells, cells)):
            with suppress(ValueError):
                plain = map(methodcaller("replace", ",", "."), known) if has_commas else known
                values = np.fromiter(map(float, plain), float, len(cells))
                text = "".join(cells)
                return None if "_" in text or (has_commas and "." in text) else values
        return None

    @_ByRow
    def _parsed(self) -> tuple[Floats, Ints]:
        """Each row's number or NaN, and the rows that hold other text."""
        table, values, text_rows = self._table, self._plain_numbers(), np.empty(0, dtype=np.int64)
        if values is None:
            written = self._written
            words, codes = written.words, written.codes
            if self.unit is not None:
                words = units.without_unit(words, self.unit, table.missing)
            could_be = list(map(bool, map(COULD_BE_NUMBER.match, words)))
            values = np.full(len(words), np.nan)
            values[could_be] = [
                number_in(w, table.format.decimal) for w in compress(words, could_be)
            ]
            markers = written.markers.union(table.missing)
            is_marker = np.array(list(map(markers.__contains__, written.words)))
            is_text = np.isnan(values) & ~is_marker
            values, text_rows = values[codes], np.flatnonzero(is_text[codes])
            if not len(text_rows):
                # The spellings of numbers are many, and seldom needed again.
                vars(self).pop("_written", None)
        if table.missing_numbers:
            values = np.where(np.isin(values, table.missing_numbers), np.nan, values)
        return values, text_rows

    @property
    def values(self) -> Floats:
        return self._parsed[0]

    @cached_property
    def levels(self) -> Floats:
        """The distinct numbers, sorted."""
        values = self.values
        return distinct(values[~np.isnan(values)])

    @cached_property
    def words(self) -> list[str]:
        """The distinct words that are not missing, in the file's order."""
        tokens = self.tokens
        return list(filterfalse(tokens.markers.__contains__, dict.fromkeys(tokens.words)))

    @cached_property
    def is_text(self) -> bool:
        return self.declared not in (None, "numbers") or len(self._parsed[1]) > 0

    @cached_property
    def is_whole(self) -> bool:
        return not self.is_text and not (self.values > np.floor(self.values)).any()

    @property
    def distinct(self) -> int:
        return len(self.words if self.is_text else self.levels)

    @property
    def is_zero_padded(self) -> bool:
        cells = cells if isinstance(cells := self._field.unpacked(), list) else []
        return any(re.match(r"\s*0\d\d+\s*$", cell) for cell in sampled(cells))

    @property
    def is_blank(self) -> bool:
        return bool(np.isnan(self.values[0])) and not any(self._written.words)

    @cached_property
    def kind(self) -> Kind:
        """What the column is meant to hold, even if some cells are something else."""
        if self.declared not in (None, "text") or not self.is_text:
            return self.declared or "numbers"
        if self.unit is not None:
            return "numbers"
        sample = sampled(self.words)
        are_few = len(sample) <= min(_FEW_VALUES, len(self.values) // _ROWS_EACH)
        most = _DATE_SHARE * len(sample)
        times = [word for word in sample if dates.hours(word) is not None]
        if len(times) > most and any(map(dates.is_surely_time, times)):
            return "text" if are_few and all(map(dates.RATIO.fullmatch, times)) else "times"
        if sum(map(bool, map(dates.DATE.fullmatch, sample))) > most:
            return "text" if are_few else "dates"
        return "numbers" if self.declared is None and self._is_meant_as_numbers() else "text"

    def _is_meant_as_numbers(self) -> bool:
        written, text_rows = self._written, self._parsed[1]
        numbers = np.count_nonzero(~np.isnan(self.values))
        texts = set(map(written.words.__getitem__, distinct(written.codes[text_rows]).tolist()))
        if all(map(_DRESSED_NUMBER.fullmatch, texts)):
            return True
        if not numbers:
            return False
        if are_placeholders(texts):
            return True
        codes = sum(map(bool, map(_LETTERED_CODE.match, texts)))
        if codes >= _SEVERAL_CODES and (self.levels == np.floor(self.levels)).all():
            return False
        return is_stray_text(texts, len(text_rows), len(self.levels), int(numbers))

    def cell(self, row: int) -> str:
        return self._written.words[self._written.codes[row]]

    def _fault(self, row: int, cause: str) -> DataError:
        cause = f"{quoted(self.cell(row))} in {self.title} {cause}"
        return DataError(self._table.source, cause, int(self._table.lines[row]))

    def numbers(self, remedy: str) -> Floats:
        (values, text_rows), number_format = self._parsed, self._table.format
        for row in text_rows[:1].tolist():
            cell, cause = self.cell(row), "is not a plain number"
            if self.unit is not None:
                cause = f"is not a number in {quoted(self.unit)}"
            if is_number(units.without_unit([cell], self.unit)[0] if self.unit else cell):
                mark, decimal = number_format.decimal, option("decimal")
                cause = f"does not have the file's decimal mark, {mark!r}, which {decimal} sets"
            elif _MARKER_WORD.fullmatch(cell):
                cause += f" ({option('missing', cell)} makes it a missing value)"
            raise self._fault(row, f"{cause}; {remedy}")
        for row in too_large(values)[:1].tolist():
            raise self._fault(row, TOO_LARGE)
        if number_format.leaves_in_doubt(self.marks):
            cells = self._bare_cells()
            assert isinstance(cells, list) and self.marks.unclear
            row = cells.index(self.marks.unclear)
            ways = (f"{option('decimal', m)} for {number_in(cells[row], m):g}" for m in ".,")
            raise self._fault(row, f"could be in thousands or not; add {', or '.join(ways)}")
        self._check_numbers_without_unit()
        return values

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
            raise self._fault(row, "could be a fraction or a percentage; write it with its %")
        self._table.notes.append(
            f"numbers without a unit in {self.title}, such as {quoted(self.cell(row))} "
            f"in line {self._table.lines[row]}, are taken to be in {quoted(self.unit)}"
        )

    def hours(self, remedy: str) -> Floats:
        tokens = self.tokens
        values = np.array(list(map(dates.hours, tokens.words)), dtype=float)
        for place in np.flatnonzero(np.isnan(values)).tolist():
            if tokens.words[place] not in tokens.markers:
                raise self._fault(tokens.first_row(place), f"is not a time; {remedy}")
        return values[tokens.codes]


class RawTable:
    """A table's columns, read in its number format. `schema` is the training file's."""

    def __init__(
        self, table: Table, source: str, options: ReadOptions, schema: Schema | None
    ) -> None:
        self.source, self.lines, self.notes = source, table.lines, list(table.notes)
        self.label, self.unused = table.label, table.unused
        self.weights, self.has_label_apart = table.weights, table.has_label_apart
        self.missing = (*(schema.missing if schema else ()), *map(str.strip, options.missing))
        self.columns = [
            # New rows get their units from the training columns, once they are matched to them.
            RawColumn(position, field, self, None if schema else self._unit_of(field))
            for position, field in enumerate(table.fields)
        ]
        marks = [column.marks for column in self.columns]
        trained = schema.decimal if schema else None
        self.format = NumberFormat.of(marks, table.separator, options.decimal, trained)
        numbers = (number(respelled(marker, self.format.decimal)) for marker in self.missing)
        self.missing_numbers = [value for value in numbers if value is not None]
        self.is_sparse = any(column.is_sparse for column in self.columns)
        self.has_names = any(
            column.name for column in self.columns[: -1 if self.has_label_apart else None]
        )

    def _unit_of(self, field: Field) -> str | None:
        if field.declared is not None:
            return None
        cells = field.unpacked()
        return units.column_unit(cells, self.missing) if isinstance(cells, list) else None

    def remove_rows(self, rows: Ints) -> None:
        """Each column is then judged anew, by the rows that are left."""
        kept = np.delete(np.arange(len(self.lines)), rows)
        self.lines = self.lines[kept]
        if self.weights is not None:
            self.weights = self.weights[kept]
        self.columns[:] = [column.of_rows(kept) for column in self.columns]

    @property
    def filled_width(self) -> int:
        """The number of columns, less those that a trailing separator makes."""
        filled = (c.position for c in reversed(self.columns) if c.name or not c.is_blank)
        return next(filled, -1) + 1
