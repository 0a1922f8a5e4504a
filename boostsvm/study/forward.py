"""Splits of rows in time order, in which every test row is later than all its training rows."""

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.errors import DataError, counted, listed, option, quoted
from boostsvm.splitting.splitter import RowSplit, Splitter
from boostsvm.study.resampling import Resampling, Split, mean_test_to_train
from boostsvm.support.arrays import Floats


def _learnable_at(data: Dataset, times: Floats) -> float:
    """The time by which there have been two classes, or two rows of a regression."""
    if data.is_regression:
        return float(np.partition(times, 1)[1])
    first_times = np.full(data.targets.max() + 1, np.inf)
    np.minimum.at(first_times, data.targets, times)
    return float(np.partition(first_times, 1)[1])


class _Forward(Resampling):
    """Each split tests from one cut in time to the next. Nothing is random, so nothing repeats."""

    def __init__(self, data: Dataset) -> None:
        assert data.time_order is not None
        grouping = data.grouping()
        self._how = data.time_order.how
        self._splitter = Splitter.of(grouping, data.time_order)
        self._learnable_at = _learnable_at(data, data.time_order.times)
        self.held_together = None if grouping is None else grouping.how

    def _cut_at(self, cuts: list[float], data: Dataset) -> None:
        self._cuts = [*cuts, np.inf]
        self.splits = [Split(0, fold) for fold in range(len(cuts))]
        self.test_to_train = mean_test_to_train(map(self.row_split, self.splits))
        # The rows' times are in their fingerprint, so the training sizes tell the cuts.
        self.identity = ["forward", [len(self.row_split(one).training) for one in self.splits]]
        self.warnings = _late_class_warnings(data, self.row_split(self.splits[0]))

    def row_split(self, split: Split) -> RowSplit:
        return self._splitter.forward_split(self._cuts[split.fold], self._cuts[split.fold + 1])

    def rows(self, data: Dataset, split: Split) -> tuple[Dataset, Dataset]:
        training, test = self.row_split(split)
        return data[training], data[test]


def _late_class_warnings(data: Dataset, first: RowSplit) -> tuple[str, ...]:
    if data.schema.classes is None:
        return ()
    late = np.setdiff1d(data.targets, data.targets[first.training]).tolist()
    if not late:
        return ()
    names = listed(quoted(data.schema.classes[code]) for code in late)
    return (
        f"the earliest training rows lack the class {names}; "
        "until a class has been seen, every method gets its rows wrong",
    )


class ForwardFolds(_Forward):
    """The rows are cut into one more block than there are folds. The first is only trained on."""

    options = ("folds",)

    def __init__(self, data: Dataset, folds: int, must_be_as_many: bool) -> None:
        super().__init__(data)
        cuts = self._splitter.forward_cuts(folds, self._learnable_at).tolist()
        if len(cuts) < (folds if must_be_as_many else 2):
            available = counted(len(cuts), "forward fold")
            cause = f"{self._how} leaves room for {available} after the first rows to learn from"
            remedy = f"lower {option('folds')}" if len(cuts) > 1 else f"give {option('holdout')}"
            raise DataError(data.source, f"{cause}; {remedy}, or {option('time', 'none')}")
        self._cut_at(cuts, data)
        self.caption = f"mean ± sd over {len(cuts)} forward folds in time"


class LastShare(_Forward):
    """One holdout: the latest rows."""

    options = ("holdout",)

    def __init__(self, data: Dataset, share: float) -> None:
        super().__init__(data)
        cut = self._splitter.holdout_cut(share)
        if cut <= self._learnable_at:
            lacking = "too few rows" if data.is_regression else "fewer than two classes"
            cause = f"the last {100 * share:g}% in {self._how} leave {lacking} to train on"
            raise DataError(data.source, f"{cause}; lower {option('holdout')}")
        self._cut_at([cut], data)
        # Equal times, and groups, can make the share another than was asked for.
        tested_share = len(self.row_split(self.splits[0]).test) / len(data)
        self.caption = f"on the last {100 * tested_share:.2g}% of the rows in time"
