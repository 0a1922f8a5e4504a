"""The features that a kept date becomes: elapsed time, weekday, season and time of day."""

from dataclasses import replace

import numpy as np

from boostsvm.data.dataset import DATE_PARTS, Column
from boostsvm.data.infer.column_options import option_for
from boostsvm.data.infer.columns import RawColumn
from boostsvm.data.infer.date_columns import Dates, check_dates, chosen_reading, date_readings
from boostsvm.data.infer.raw_table import RawTable
from boostsvm.errors import listed
from boostsvm.support.arrays import Floats

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# 1970 began on a Thursday.
_FIRST_WEEKDAY = 3
_DAYS_IN_YEAR = 365.2425


def _part_values(dates: Dates) -> dict[str, Floats]:
    weekday = (dates.days + _FIRST_WEEKDAY) % len(_WEEKDAYS)
    # The year is a circle, on which December is next to January.
    angle = 2 * np.pi * (dates.days % _DAYS_IN_YEAR) / _DAYS_IN_YEAR
    hour = np.where(np.isnan(dates.days), np.nan, dates.hours)
    values = (dates.elapsed, weekday, np.sin(angle), np.cos(angle), hour)
    return dict(zip(DATE_PARTS, values, strict=True))


def _read(table: RawTable, raw: RawColumn, order: str | None, remedy: str) -> Dates:
    readings = date_readings(raw, table.date_order or order)
    check_dates(table, raw, readings[0], remedy)
    return chosen_reading(table, raw, readings)


def _parts_that_matter(dates: Dates) -> list[str]:
    is_known = ~np.isnan(dates.days)
    days = dates.days[is_known].astype(np.int64).astype("datetime64[D]")
    parts = list(DATE_PARTS)
    if (days == days.astype("datetime64[M]")).all():
        # These are months, and the weekday on which each begins means nothing.
        parts.remove("weekday")
    if not dates.hours[is_known].any():
        parts.remove("hour")
    return parts


def date_features(table: RawTable, raw: RawColumn) -> list[tuple[Column, Floats]]:
    """For a training column. All its features have its position and its name."""
    categorical = option_for("categorical", raw)
    dates = _read(table, raw, None, f"add {categorical}")
    parts = _parts_that_matter(dates)
    table.notes.append(
        f"the dates in {raw.title} are read as {listed(parts)}; {categorical} makes categories"
    )
    whole = Column(raw.position, raw.name, date_order=dates.order)
    values = _part_values(dates)
    features = []
    for part in parts:
        categories = _WEEKDAYS if part == "weekday" else None
        column = replace(whole, date_part=part, categories=categories)
        features.append((column, values[part]))
    return features


class NewDates:
    """The same features of new rows. Each column is read once, however many features it gives."""

    def __init__(self, table: RawTable, remedy: str) -> None:
        self._table = table
        self._remedy = remedy
        self._values: dict[RawColumn, dict[str, Floats]] = {}

    def values(self, trained: Column, raw: RawColumn) -> Floats:
        assert trained.date_part is not None
        if raw not in self._values:
            dates = _read(self._table, raw, trained.date_order, self._remedy)
            self._values[raw] = _part_values(dates)
        return self._values[raw][trained.date_part]
