"""The rows' order in time, as the `time` option and the rows' groups leave it."""

from dataclasses import replace

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.errors import DataError, option
from boostsvm.options.settings import ReadOptions
from boostsvm.splitting.time_order import TimeOrder, group_starts, is_sorted

# How long subjects last is measured by the share of all rows that lie between a row and the first
# one of its subject. Its mean is near 0 for short visits, and 0.5 if all subjects last from start
# to end. Above this mean, they count as spanning the period.
_LASTING_SHARE = 0.25


def with_given_time(data: Dataset, options: ReadOptions) -> Dataset:
    """With the `time` option applied, where it is not a table's column."""
    time = options.time
    if time is None or time == "none":
        return data
    if time == "rows":
        return replace(data, time_order=TimeOrder.of_rows(len(data)))
    if isinstance(time, str | int):
        cause = f"{option('time')} names a column, which only a table has"
        raise DataError(data.source, f"{cause}; give {option('time', 'rows')} for the rows' order")
    if len(time) != len(data):
        cause = f"{option('time')} has {len(time)} times for its {len(data)} rows"
        raise DataError(data.source, f"{cause}; give one for each")
    from boostsvm.data.infer.time_columns import given_time_order

    return replace(data, time_order=given_time_order(data, time, options))


def _without_gaps(data: Dataset, order: TimeOrder) -> TimeOrder:
    """In a sorted file, a row without a time has that of the row above it."""
    is_known = ~np.isnan(order.times)
    if is_known.all():
        return order
    if not is_known.any() or not is_sorted(order.times):
        cause = f"{order.how} gives the row no time, so it is neither earlier nor later than others"
        remedy = f"fill it in, remove the row, or give {option('time', 'none')}"
        raise DataError(data.source, f"{cause}; {remedy}", int(data.lines[is_known.argmin()]))
    known_above = np.maximum(np.cumsum(is_known) - 1, 0)
    return replace(order, times=order.times[is_known][known_above])


def _subjects_span_period(data: Dataset, order: TimeOrder) -> bool:
    """Whether the same subjects occur early and late, so that later rows have no new ones."""
    if data.subjects is None:
        return False
    ascending = np.sort(order.times)
    starts = group_starts(order.times, data.subjects.codes)
    rows_between = np.searchsorted(ascending, order.times) - np.searchsorted(ascending, starts)
    return bool(rows_between.mean() > _LASTING_SHARE * len(data))


def _subjects_overrule_time(data: Dataset, order: TimeOrder) -> bool:
    """Whether the subjects make a time order that nobody asked for needless, or wrong."""
    from boostsvm.data.infer.subjects import decides_label
    from boostsvm.data.infer.time_guess import likeness_in_time

    if data.subjects is None:
        return False
    # The subjects may have been given after the order was found.
    if not likeness_in_time(data, order.times):
        return True
    # A model would know a subject's label from that subject's earlier rows.
    has_one_label_each = not data.is_regression and decides_label(data.subjects.codes, data.targets)
    return _subjects_span_period(data, order) and (data.is_grouped_by_request or has_one_label_each)


def _without_subjects(data: Dataset, order: TimeOrder) -> Dataset:
    """Subjects that span the period cannot share a fold of time, so their groups are given up."""
    assert data.subjects is not None
    finding = f"{data.subjects.how} occur both early and late in {order.how}"
    if data.is_grouped_by_request:
        remedy = (
            f"give {option('group', 'none')} to test on the same subjects' later rows, "
            f"or {option('time', 'none')} to test on other subjects"
        )
        raise DataError(data.source, f"{finding}, so they cannot share a fold; {remedy}")
    note = (
        f"{finding}, so they do not share a fold; "
        f"{option('time', 'none')} tests on other subjects instead of later rows"
    )
    # The reader has said that they share a fold, which no longer holds.
    withdrawn = data.subjects.sharing_a_fold
    messages = [message for message in data.messages if not message.startswith(withdrawn)]
    return replace(data, subjects=None, messages=(*messages, note))


def with_time_settled(data: Dataset) -> Dataset:
    """Give every row a time, and settle whether time or subjects decide the folds.

    The rows and their groups must be final by now.
    """
    order = data.time_order
    if order is None:
        return data
    if not data.is_timed_by_request:
        if _subjects_overrule_time(data, order):
            return replace(data, time_order=None)
        note = (
            f"rows that are close in {order.how} are alike, so they are held out by time; "
            f"{option('time', 'none')} shuffles them"
        )
        data = replace(data, messages=(*data.messages, note))
    order = _without_gaps(data, order)
    if not np.ptp(order.times):
        cause = f"{order.how} gives all rows the same time"
        raise DataError(data.source, f"{cause}; give {option('time')} another column, or none")
    data = replace(data, time_order=order)
    return _without_subjects(data, order) if _subjects_span_period(data, order) else data
