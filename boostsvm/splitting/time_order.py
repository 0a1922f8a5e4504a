"""Rows in time order, and the cuts that part them into blocks of time."""

from dataclasses import dataclass, replace

import numpy as np

from boostsvm.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class TimeOrder:
    # Each row's time, in any unit. Only the order matters.
    times: Floats
    # What gives the order, for messages, such as "column 1 (date)".
    how: str

    @classmethod
    def of_rows(cls, count: int) -> "TimeOrder":
        return cls(np.arange(count, dtype=float), "the order of the rows")

    def __getitem__(self, rows: Ints | slice) -> "TimeOrder":
        return replace(self, times=self.times[rows])


def ranks_of(times: Floats) -> Ints:
    """Each time's place among the distinct ones. This is all that a split depends on."""
    return np.unique(times, return_inverse=True)[1]


def is_sorted(times: Floats) -> bool:
    """Whether the known times never fall, or never rise."""
    steps = np.diff(times[~np.isnan(times)])
    return bool((steps >= 0).all() or (steps <= 0).all())


def group_starts(times: Floats, groups: Ints | None) -> Floats:
    """For each row, the time of its group's earliest row."""
    if groups is None:
        return times
    earliest = np.full(groups.max() + 1, np.inf)
    np.minimum.at(earliest, groups, times)
    return earliest[groups]


def _distinct_times(times: Floats) -> tuple[Floats, Ints]:
    """The distinct times in order, and how many rows come before each."""
    values, counts = np.unique(times, return_counts=True)
    return values, np.cumsum(counts) - counts


def _nearest(ascending: Ints, wanted: float) -> int:
    """The position of the value that is nearest to the wanted one."""
    above = min(int(np.searchsorted(ascending, wanted)), len(ascending) - 1)
    below = max(above - 1, 0)
    return below if wanted - ascending[below] < ascending[above] - wanted else above


def block_starts(times: Floats, count: int) -> Floats:
    """The first time of each of `count` blocks, or of one block for each time if those are fewer.

    The blocks are as equal in rows as they can be while equal times stay together.
    """
    values, rows_before = _distinct_times(times)
    places = [0]
    for blocks_after in range(min(count, len(values)) - 1, 0, -1):
        rows_used = rows_before[places[-1]]
        wanted = rows_used + (len(times) - rows_used) / (blocks_after + 1)
        # This block, and each one after it, needs a time of its own.
        first_choice = places[-1] + 1
        choices = rows_before[first_choice : len(values) - blocks_after + 1]
        places.append(first_choice + _nearest(choices, wanted))
    return values[places]


def start_of_last_share(times: Floats, share: float) -> float:
    """The time from which on lie as nearly that share of the rows as equal times allow."""
    values, rows_before = _distinct_times(times)
    return float(values[_nearest(rows_before, (1 - share) * len(times))])
