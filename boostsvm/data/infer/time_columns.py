"""The columns that put a table's rows in time order: those that are named, or one that is found."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.formats.cells import Field, Table, sampled
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.date_columns import (
    Dates,
    check_dates,
    chosen_reading,
    date_readings,
)
from boostsvm.data.infer.dates import calendar_kind
from boostsvm.data.infer.names import loose_name
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.data.infer.time_guess import likeness_in_time
from boostsvm.errors import DataError, option
from boostsvm.options.settings import ReadOptions
from boostsvm.splitting.time_order import TimeOrder, is_sorted, ranks_of
from boostsvm.support.arrays import Floats

# Numbers and clock times are a row's time only under such a name. Others are measurements.
_TIME_NAME = re.compile(r"(unix|utc|epoch|elapsed)?[ _.-]?(date|time|date.?time|time.?stamp)")
# People who were born close together are alike too, but their rows are no time series.
_BIRTH_NAME = re.compile(r"birth|born|(?<![a-z])dob(?![a-z])")
# A column is found only if it gives this share of the rows a time.
_LEAST_TIMED_SHARE = 0.8
# Rows run against a date if it falls over this many times as often as it rises from row to row.
# That allows for a few rows out of place, and for several series one below another.
_FALLS_PER_RISE = 3
_HOURS_IN_DAY = 24


def _holds_clock_times(raw: RawColumn) -> bool:
    """This ignores the declared type, since some formats call a time of day a date or category."""
    return raw.is_text and calendar_kind(sampled(raw.words), rows=len(raw.values)) == "times"


def _elapsed(table: RawTable, raw: RawColumn, readings: list[Dates], remedy: str) -> Floats:
    """The days since 1970. Day and month are told apart only if that changes the rows' order."""
    first, *others = readings
    check_dates(table, raw, first, remedy)
    # Monthly dates, such as 01/02/2024 and 01/03/2024, have one order however they are read.
    ranks = ranks_of(first.elapsed)
    if all(np.array_equal(ranks, ranks_of(other.elapsed)) for other in others):
        return first.elapsed
    return chosen_reading(table, raw, readings).elapsed


def _stated_times(table: RawTable, raw: RawColumn) -> Floats:
    remedy = f"give {option('time')} a column of dates, times or numbers"
    if _holds_clock_times(raw):
        return raw.hours(remedy)
    if raw.kind == "numbers":
        return raw.numbers(remedy)
    if not np.isnan(raw.values).any():
        # These are numbers that the file declares to be dates or categories.
        return raw.values
    return _elapsed(table, raw, date_readings(raw, table.date_order), remedy)


def stated_time_order(table: RawTable, columns: Sequence[RawColumn]) -> TimeOrder:
    """By the first of the columns, and where that is equal by the next, as year and month are."""
    times = _stated_times(table, columns[0])
    for raw in columns[1:]:
        finer = _stated_times(table, raw)
        # The coarser rank is multiplied so that it outweighs any finer one.
        both = ranks_of(times) * len(times) + ranks_of(finer)
        times = np.where(np.isnan(times + finer), np.nan, both)
    return TimeOrder(times, " and ".join(raw.title for raw in columns))


def given_time_order(data: Dataset, cells: Sequence[str], options: ReadOptions) -> TimeOrder:
    """From the `time` option's value for each row."""
    spelling = ReadOptions(decimal=".", date_order=options.date_order, missing="NaT")
    table = RawTable(Table([Field(None, list(cells))], data.lines), data.source, spelling, None)
    table.columns[0].title = "the given times"
    return stated_time_order(table, table.columns)


class _Candidate(NamedTuple):
    """A column that may hold the rows' times."""

    raw: RawColumn
    times: Floats
    # For dates: all the ways to read them, and the column beside them with the time of day.
    readings: list[Dates]
    clock: RawColumn | None = None


def _date_candidates(table: RawTable, raw: RawColumn) -> list[_Candidate]:
    """One for each way to read the dates."""
    readings = date_readings(raw, table.date_order)
    for clock in filter(_holds_clock_times, table.beside(raw)):
        hours = clock.hours_where_given
        is_time_of_day = not ((hours < 0) | (hours > _HOURS_IN_DAY)).any()
        if is_time_of_day and not readings[0].hours.any():
            readings = [one._replace(hours=np.nan_to_num(hours)) for one in readings]
            return [_Candidate(raw, one.elapsed, readings, clock) for one in readings]
    return [_Candidate(raw, one.elapsed, readings) for one in readings]


def _candidates(table: RawTable, raw: RawColumn) -> list[_Candidate]:
    name = loose_name(raw.name)
    is_named = _TIME_NAME.fullmatch(name) is not None
    if _BIRTH_NAME.search(name) or not (is_named or raw.kind in ("dates", "times")):
        return []
    if _holds_clock_times(raw):
        hours = raw.hours_where_given
        # A time of day that comes round again does not order the rows.
        is_once_only = raw.distinct >= _LEAST_TIMED_SHARE * len(hours) or is_sorted(hours)
        return [_Candidate(raw, hours, [])] if is_named and is_once_only else []
    if raw.kind == "numbers":
        return [_Candidate(raw, raw.values, [])]
    return _date_candidates(table, raw)


def with_found_time_order(data: Dataset, table: RawTable, columns: Sequence[RawColumn]) -> Dataset:
    """Timed by the column in whose order neighbouring rows are most alike, if they are in any."""
    best = None
    greatest = 0.0
    for candidate in (one for raw in columns for one in _candidates(table, raw)):
        is_filled = np.isfinite(candidate.times).mean() >= _LEAST_TIMED_SHARE
        found = likeness_in_time(data, candidate.times) if is_filled else 0.0
        if found > greatest:
            best = candidate
            greatest = found
    if best is None:
        return data
    notes_before = len(table.notes)
    times = best.times
    if best.readings:
        times = _elapsed(table, best.raw, best.readings, f"add {option('time', 'none')}")
    how = " and ".join(raw.title for raw in (best.raw, best.clock) if raw is not None)
    messages = (*data.messages, *table.notes[notes_before:])
    return replace(data, time_order=TimeOrder(times, how), messages=messages)


def _mostly_falls(times: Floats) -> bool:
    steps = np.diff(times[np.isfinite(times)])
    return bool(np.count_nonzero(steps < 0) > _FALLS_PER_RISE * np.count_nonzero(steps > 0))


def _runs_backwards(times: Floats) -> bool:
    """The days decide if they can, since each day's own rows may run the other way."""
    days = np.floor(times)
    return _mostly_falls(days) or (_mostly_falls(times) and not _mostly_falls(days[::-1]))


def _is_calendar_time(raw: RawColumn) -> bool:
    """A column that is only called "time" may be a countdown, or the time until an event."""
    name = loose_name(raw.name)
    return raw.kind == "dates" or "date" in name or "stamp" in name


def check_earliest_row_is_first(table: RawTable, columns: Sequence[RawColumn]) -> None:
    """Refuse to take the rows' order for their time if their dates show that the newest is first.

    Every fold would then be trained on the future and tested on the past.
    """
    dated = [one for raw in filter(_is_calendar_time, columns) for one in _candidates(table, raw)]
    falling = [one.raw for one in dated if _runs_backwards(one.times)]
    any_rises = any(_runs_backwards(one.times[::-1]) for one in dated)
    if not falling or any_rises:
        return
    finding = f"{falling[0].title} shows that the newest row is first"
    cause = f"{finding}, so {option('time', 'rows')} would test on the past"
    remedy = f"give it to {option('time')} instead, or put the earliest row first"
    raise DataError(table.source, f"{cause}; {remedy}")
