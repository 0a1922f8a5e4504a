"""Ways to split a data set into training and test rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from boostsvm.data.dataset import Dataset
from boostsvm.errors import DataError, counted, option
from boostsvm.splitting.grouping import Grouping
from boostsvm.splitting.splitter import RowSplit, Splitter
from boostsvm.support.arrays import Ints


class Split(NamedTuple):
    repeat: int
    fold: int


class Resampling(ABC):
    """A data set's splits, and the training and test rows of each."""

    # How the rows are split, for captions: "mean ± sd over 10 folds".
    caption: str
    # For the corrected t-test. With None there is a single split, which is judged row by row.
    test_to_train: float | None
    # With a split, this tells its rows apart from any others in the store.
    identity: object
    splits: list[Split]
    # The rows that always share a fold, if any do.
    held_together: str | None = None
    # The options that shape it.
    options: tuple[str, ...] = ()
    # What the user should know before trusting its scores.
    warnings: tuple[str, ...] = ()

    @abstractmethod
    def rows(self, data: Dataset, split: Split) -> tuple[Dataset, Dataset]:
        """The training rows and the test rows."""

    def seed(self, seed: int, split: Split) -> int:
        """The seed of a split's searches and draws. It comes from the split's identity alone."""
        return int(np.random.SeedSequence([seed, *split]).generate_state(1)[0])


def mean_test_to_train(splits: Iterable[RowSplit]) -> float | None:
    """The splits' mean test size over their mean training size, or None for a single split."""
    sizes = np.array([(len(training), len(test)) for training, test in splits])
    training_rows, test_rows = sizes.sum(axis=0).tolist()
    return test_rows / training_rows if len(sizes) > 1 else None


def _parted(data: Dataset, rows: RowSplit) -> tuple[Dataset, Dataset]:
    return data[rows.training], data[rows.test]


class CrossValidation(Resampling):
    """Stratified folds, drawn afresh for each repeat."""

    options = ("folds", "repeats")

    def __init__(self, folds: int, repeats: int, seed: int, grouping: Grouping | None) -> None:
        self._folds = folds
        self._seed = seed
        self._splitter = Splitter.of(grouping)
        count = f"{repeats} x {folds}" if repeats > 1 else folds
        self.caption = f"mean ± sd over {count} folds"
        self.held_together = None if grouping is None else grouping.how
        self.test_to_train = 1 / (folds - 1)
        self.identity = ["folds", folds, seed]
        self.splits = [Split(repeat, fold) for repeat in range(repeats) for fold in range(folds)]

    def rows(self, data: Dataset, split: Split) -> tuple[Dataset, Dataset]:
        rng = np.random.default_rng([self._seed, split.repeat])
        return _parted(data, self._splitter.folds(data.strata, self._folds, rng)[split.fold])


class Holdout(Resampling):
    """A stratified share of the rows, or of the groups, drawn afresh for each repeat."""

    options = ("holdout", "repeats")

    def __init__(
        self, share: float, repeats: int, seed: int, data: Dataset, grouping: Grouping | None
    ) -> None:
        self._seed = seed
        self._splitter = Splitter.of(grouping)
        units = len(data) if grouping is None else grouping.count
        self._size = round(share * units)
        # Training needs two rows, or one group of rows.
        least_for_training = 2 if grouping is None else 1
        if not 1 <= self._size <= units - least_for_training:
            available = counted(units, "row" if grouping is None else "group")
            cause = (
                f"a holdout of {share:g} of its {available} leaves too few to test or to train on"
            )
            raise DataError(data.source, f"{cause}; change {option('holdout')}")
        self.held_together = None if grouping is None else grouping.how
        self.identity = ["holdout", self._size, seed]
        self.splits = [Split(repeat, 0) for repeat in range(repeats)]
        kind = "random" if data.is_regression else "stratified"
        percent = f"{100 * share:g}%"
        if repeats == 1:
            self.caption = f"on one {kind} holdout of {percent}"
            self.test_to_train = None
        else:
            self.caption = f"mean ± sd over {repeats} {kind} holdouts of {percent}"
            row_splits = (self._row_split(data.strata, repeat) for repeat in range(repeats))
            self.test_to_train = mean_test_to_train(row_splits)

    def _row_split(self, strata: Ints, repeat: int) -> RowSplit:
        rng = np.random.default_rng([self._seed, repeat])
        return self._splitter.holdout(strata, self._size, rng)

    def rows(self, data: Dataset, split: Split) -> tuple[Dataset, Dataset]:
        return _parted(data, self._row_split(data.strata, split.repeat))


class GivenTest(Resampling):
    caption = "on the given test set"
    test_to_train = None

    def __init__(self, test: Dataset) -> None:
        self._test = test
        self.identity = ["test", test.fingerprint()]
        self.splits = [Split(0, 0)]

    def rows(self, data: Dataset, split: Split) -> tuple[Dataset, Dataset]:
        return data, self._test

    def seed(self, seed: int, split: Split) -> int:
        # The seed stays as it is, so that the result is that of `train --test`.
        return seed
