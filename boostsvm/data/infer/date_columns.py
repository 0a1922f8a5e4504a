"""A column of dates as numbers, with the order of day, month and year that all its cells allow."""

import re
from operator import methodcaller
from typing import NamedTuple

import numpy as np

from boostsvm.data.formats.tokens import Tokens
from boostsvm.data.infer.calendar_days import day_number
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.durations import hours
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.errors import DataError, option, quoted
from boostsvm.options.settings import DATE_ORDERS
from boostsvm.splitting.time_order import is_sorted
from boostsvm.support.arrays import Floats

# The groups are a date, and perhaps a time of day, a fraction of a second, AM or PM, an offset from
# UTC, and the year, which C's ctime writes last. Every line matches: one without a time of day
# falls whole into the first group.
_STAMP = re.compile(
    r"^(.*?)(?:(?<=[\d.日])[T ,]{1,3}(\d\d?:\d\d(?::\d\d)?|\d\d?\.\d\d\.\d\d)(\.\d+)?"
    r"( ?[AaPp]\.?[Mm]\.?)? ?[A-Z]{0,5}([-+]\d\d(?::?\d\d)?)?( \d{4})?)?$",
    re.MULTILINE | re.ASCII,
)
_ORDER_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


class Dates(NamedTuple):
    """One way to read a column. Each array has a value for each row."""

    # The order of day, month and year. It is None if every order gives the same dates.
    order: str | None
    # The days since 1970 by the local calendar. They are NaN where a cell is missing or no date.
    days: Floats
    # The local time of day, and how far it is ahead of UTC.
    hours: Floats
    hours_ahead: Floats

    @property
    def elapsed(self) -> Floats:
        """The days since 1970 began in UTC, with the time of day as a fraction."""
        return self.days + (self.hours - self.hours_ahead) / 24


def _clock_hours(clock: str) -> float | None:
    return hours(clock) if clock else 0.0


def _offset_hours(offset: str) -> float:
    digits = offset[1:].replace(":", "")
    size = int(digits[:2] or 0) + int(digits[2:] or 0) / 60
    return -size if offset.startswith("-") else size


def _fewest_unread(readings: list[Dates]) -> list[Dates]:
    unread = [np.isnan(reading.days).sum() for reading in readings]
    return [one for one, count in zip(readings, unread, strict=True) if count == min(unread)]


def _span(dates: Dates) -> float:
    return float(np.fmax.reduce(dates.days) - np.fmin.reduce(dates.days))


def _plausible(readings: list[Dates]) -> list[Dates]:
    """The readings that leave the fewest cells unread, less those that equal the first."""
    first, *others = _fewest_unread(readings)
    different = [one for one in others if not np.array_equal(one.days, first.days, equal_nan=True)]
    every_order_agrees = len(others) == len(DATE_ORDERS) - 1 and not different
    if every_order_agrees:
        return [first._replace(order=None)]
    # 10/03/04 can nearly always be read year first, but its days then spread over 30 years.
    return [first, *(one for one in different if one.order != "ymd" or _span(one) <= _span(first))]


def date_readings(raw: RawColumn, order: str | None) -> list[Dates]:
    """The ways in which the column can be read: one, unless it leaves the `order` open."""
    tokens = raw.tokens.as_written() if raw.is_text else raw.tokens
    # Time stamps all differ, but their days and their times of day repeat. So one search takes
    # them apart, and only the distinct parts are read one by one.
    text = "\n".join(map(methodcaller("replace", "\n", " "), tokens.words))
    dates, clocks, fractions, halves, offsets, years = zip(*_STAMP.findall(text), strict=True)
    day_words = Tokens.of(list(map(str.__add__, dates, years)), exact=True)
    clock_words = Tokens.of(list(map(str.__add__, clocks, halves)), exact=True)
    offset_words = Tokens.of(offsets, exact=True)
    seconds = np.array(list(map("0".__add__, fractions)), dtype=float)
    clock_hours = np.array(list(map(_clock_hours, clock_words.words)), dtype=float)
    time_of_day = (clock_hours[clock_words.codes] + seconds / 3600)[tokens.codes]
    ahead = np.array(list(map(_offset_hours, offset_words.words)))[offset_words.codes][tokens.codes]
    is_unread = np.isnan(time_of_day) | raw.tokens.is_missing
    readings = []
    for one in [order] if order else DATE_ORDERS:
        days = np.array([day_number(word, one) for word in day_words.words], dtype=float)
        by_row = np.where(is_unread, np.nan, days[day_words.codes][tokens.codes])
        readings.append(Dates(one, by_row, time_of_day, ahead))
    return readings if order else _plausible(readings)


def check_dates(table: RawTable, raw: RawColumn, dates: Dates, remedy: str) -> None:
    """Refuse a cell that is neither a date nor missing."""
    unread_rows = np.flatnonzero(np.isnan(dates.days) & ~raw.tokens.is_missing)
    if len(unread_rows):
        row = int(unread_rows[0])
        kind = f"date with the {_ORDER_WORDS[dates.order]}" if dates.order else "full date"
        cause = f"{quoted(raw.cell(row))} in {raw.title} is no {kind}"
        remedy = f"write it like 2024-01-31, or {remedy}"
        raise DataError(table.source, f"{cause}; {remedy}", int(table.lines[row]))


def chosen_reading(table: RawTable, raw: RawColumn, readings: list[Dates]) -> Dates:
    """The only reading, or the only one that has the rows in order. Otherwise the user must say."""
    if len(readings) == 1:
        return readings[0]
    differs = abs(readings[0].days - readings[1].days) > 0
    row = int(differs.argmax())
    example = f"{quoted(raw.cell(row))} in {raw.title}"
    in_order = [one for one in readings if is_sorted(one.days)]
    if len(in_order) == 1:
        chosen = in_order[0]
        reading = f"{example} is read with the {_ORDER_WORDS[str(chosen.order)]}"
        remedy = f"{option('date_order')} says otherwise"
        table.notes.append(f"{reading}, since that puts the rows in order; {remedy}")
        return chosen
    meanings = " or the ".join(_ORDER_WORDS[str(one.order)] for one in readings)
    remedy = " or ".join(option("date_order", one.order) for one in readings)
    cause = f"{example} could have the {meanings}"
    raise DataError(table.source, f"{cause}; add {remedy}", int(table.lines[row]))
