"""The splits of a caller's own cross-validator, such as one of scikit-learn's."""

import hashlib
import warnings
from typing import Any

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.errors import DataError, counted, option
from boostsvm.options.kinds import OutsideSplitter
from boostsvm.splitting.grouping import Grouping
from boostsvm.splitting.splitter import RowSplit
from boostsvm.study.resampling import Resampling, Split, mean_test_to_train
from boostsvm.support.arrays import Ints, distinct, read_only


def _fault(rows: RowSplit, data: Dataset) -> str | None:
    """What makes a split unusable, in words that follow "a split"."""
    if not all(part.ndim == 1 and part.size and part.dtype.kind in "iu" for part in rows):
        return "without row numbers both to train on and to test"
    if not all(part.min() >= 0 and part.max() < len(data) for part in rows):
        return f"with row numbers beyond the {counted(len(data), 'row')} that can be used"
    if np.isin(rows.test, rows.training).any():
        return "that tests on some of its own training rows"
    if data.is_regression:
        return "with only one training row" if len(rows.training) < 2 else None
    has_one_class = len(distinct(data.targets[rows.training])) < 2
    return "whose training rows have only one class" if has_one_class else None


def _row_splits(splitter: OutsideSplitter, data: Dataset, groups: Ints | None) -> list[RowSplit]:
    name = type(splitter).__name__
    try:
        with warnings.catch_warnings():
            # A splitter that parts the groups gets a warning of our own.
            warnings.filterwarnings("ignore", "The groups parameter is ignored")
            made: Any = splitter.split(read_only(data.features), read_only(data.targets), groups)
            splits = [RowSplit(np.asarray(training), np.asarray(test)) for training, test in made]
    except ValueError as error:
        needs_groups = groups is None and "group" in str(error)
        remedy = f"give {option('group')}" if needs_groups else f"change {option('folds')}"
        raise DataError(data.source, f"{name} cannot split it ({error}); {remedy}") from error
    faults = [_fault(rows, data) for rows in splits] if splits else ["of no rows"]
    for fault in faults:
        if fault:
            raise DataError(data.source, f"{name} gives a split {fault}; change {option('folds')}")
    return splits


def _numbered(row_splits: list[RowSplit], rows: int) -> list[Split]:
    """A new repeat begins with each split that tests a row again."""
    splits = []
    split = Split(0, 0)
    is_tested = np.zeros(rows, dtype=bool)
    for _, test in row_splits:
        if is_tested[test].any():
            split = Split(split.repeat + 1, 0)
            is_tested[:] = False
        is_tested[test] = True
        splits.append(split)
        split = Split(split.repeat, split.fold + 1)
    return splits


def _keeps_whole(grouping: Grouping, row_splits: list[RowSplit]) -> bool:
    codes = grouping.codes
    return not any(np.isin(codes[test], codes[training]).any() for training, test in row_splits)


class GivenSplits(Resampling):
    """They are used as they come, with a warning where they break one of our own rules."""

    options = ("folds",)

    def __init__(self, splitter: OutsideSplitter, data: Dataset) -> None:
        name = type(splitter).__name__
        grouping = data.grouping()
        row_splits = _row_splits(splitter, data, None if grouping is None else grouping.codes)
        self.splits = _numbered(row_splits, len(data))
        self._row_splits = dict(zip(self.splits, row_splits, strict=True))
        self.test_to_train = mean_test_to_train(row_splits)
        self.caption = f"mean ± sd over {len(row_splits)} splits by {name}"
        if len(row_splits) == 1:
            self.caption = f"on one split by {name}"
        parts = (part.astype(np.int64).tobytes() for rows in row_splits for part in rows)
        self.identity = ["given", [hashlib.sha256(part).hexdigest() for part in parts]]
        if grouping is not None and _keeps_whole(grouping, row_splits):
            self.held_together = grouping.how
        elif grouping is not None:
            self.warnings += (f"{name} parts {grouping.how}, so the scores may be too high",)
        order = data.time_order
        if order is not None and any(
            order.times[test].min() <= order.times[training].max() for training, test in row_splits
        ):
            finding = f"{name} tests rows that are not later than its training rows in {order.how}"
            self.warnings += (f"{finding}, so the scores may be too high",)

    def rows(self, data: Dataset, split: Split) -> tuple[Dataset, Dataset]:
        training, test = self._row_splits[split]
        return data[training], data[test]
