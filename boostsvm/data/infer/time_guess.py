"""Whether rows are in time order, where the user has not said so."""

from collections.abc import Iterator

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.data.infer.likeness import likeness
from boostsvm.errors import DataError, option
from boostsvm.support.arrays import Floats, Ints, dense, distinct

# Rows that are close in a date are alike from this likeness on. Chance gives about 0.
_ALIKE = 0.3
# Without a date, the likeness must be this high. Real time series had 0.89 to 0.99. Of about 150
# other public files, which are often sorted, none had over 0.83.
_VERY_ALIKE = 0.87
# It must also be measured in at least this many columns.
_FEWEST_COLUMNS = 2
# Fewer distinct times than this are batches rather than a series.
_FEWEST_TIMES = 10
# A column may tell apart several series, as a shop's name does, if each has this many rows.
_ROWS_PER_SERIES = 20
# Only this many of the first features are tried as such a column.
_MOST_SERIES_COLUMNS = 10


def _ways_to_pair(data: Dataset, are_times_shared: bool) -> Iterator[Ints]:
    """Strata within which rows may be alike: the classes, and each class of each possible series.

    A table can hold several series, such as one for each shop, only if rows share their times.
    """
    classes = data.strata - data.strata.min()
    yield classes
    if not are_times_shared:
        return
    for cells in dense(data.features[:, :_MOST_SERIES_COLUMNS]).T:
        values, series = np.unique(cells, return_inverse=True)
        if 2 <= len(values) <= len(data) // _ROWS_PER_SERIES:
            yield series * (classes.max() + 1) + classes


def likeness_in_time(data: Dataset, times: Floats) -> float:
    """How alike the rows are that are close in those times, or 0 if too little to matter."""
    # Rows of one time are shuffled, so that it cannot matter how the file is sorted.
    timed_rows = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(times)))
    order = timed_rows[np.argsort(times[timed_rows], kind="stable")]
    different = len(distinct(times[timed_rows]))
    if different < _FEWEST_TIMES:
        return 0.0
    ways = _ways_to_pair(data, are_times_shared=2 * different <= len(order))
    greatest = max(likeness(data, order, strata) for strata in ways)
    return greatest if greatest >= _ALIKE else 0.0


def undated_series_finding(data: Dataset) -> str | None:
    """What makes the rows look like a time series, unless their order is settled.

    A sorted experiment can look just the same, so only the user can tell.
    """
    if data.time_order is not None or data.is_timed_by_request:
        return None
    found = likeness(data, np.arange(len(data)), data.strata, _FEWEST_COLUMNS)
    if found < _VERY_ALIKE:
        return None
    return f"each row is very like the next (a correlation of {found:.2f}), as in a time series"


def check_rows_may_be_shuffled(data: Dataset) -> None:
    """Ask if the rows look like a time series."""
    finding = undated_series_finding(data)
    if finding is not None:
        cause = f"{finding}, so shuffled folds would flatter every method"
        remedy = (
            f"add {option('time', 'rows')} to test on later rows, "
            f"or {option('time', 'none')} if they are only sorted"
        )
        raise DataError(data.source, f"{cause}; {remedy}")
