"""The one place that decides which rows are held out: in a study, and inside every training."""

# Unevaluated annotations spare a search or a lone SVM the import of numpy.random.
from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from boostsvm.splitting.grouping import Grouping
from boostsvm.splitting.libsvm_folds import libsvm_folds
from boostsvm.splitting.stratified import stratified_folds
from boostsvm.support.arrays import Flags, Ints, group_rows


class RowSplit(NamedTuple):
    training: Ints
    test: Ints


class Folds:
    """Each fold's test rows. Its training rows are made on demand, as they take far more room."""

    def __init__(self, tests: list[Ints]) -> None:
        self.tests = tests

    def __len__(self) -> int:
        return len(self.tests)

    def __getitem__(self, fold: int) -> RowSplit:
        """With the training rows in file order."""
        return RowSplit(np.sort(self.others_joined(fold)), self.tests[fold])

    def __iter__(self) -> Iterator[RowSplit]:
        return (self[fold] for fold in range(len(self)))

    def others_joined(self, fold: int) -> Ints:
        """The training rows in the order that `svm-train -v` has them, which steers SMO."""
        return np.concatenate([np.empty(0, np.int64), *self.tests[:fold], *self.tests[fold + 1 :]])


@dataclass(frozen=True, eq=False)
class Splitter:
    """Splits rows so that each class keeps its share, and no group is ever parted.

    Its methods take `strata`: each row's class, or any other code to keep in proportion.
    """

    # This is equal for rows that must stay together. None lets every row go its own way.
    groups: Ints | None = None

    @classmethod
    def of(cls, grouping: Grouping | None) -> Splitter:
        return cls(None if grouping is None else grouping.codes)

    def __getitem__(self, rows: Ints) -> Splitter:
        """The splitter for some of the rows."""
        return self if self.groups is None else Splitter(self.groups[rows])

    @property
    def _several_groups(self) -> Ints | None:
        """Rows that are all of one group can only be split as if they had none."""
        return self.groups if self.groups is not None and np.ptp(self.groups) else None

    def folds(self, strata: Ints, count: int, rng: np.random.Generator) -> Folds:
        """Random folds: `count` of them, or one for each row or group if those are fewer."""
        assigned = stratified_folds(strata, count, rng, self._several_groups)
        order, bounds = group_rows(assigned, assigned.max() + 1)
        return Folds(np.split(order, bounds[1:-1]))

    def tuning_folds(self, strata: Ints, class_order: list[int], count: int, seed: int) -> Folds:
        """LIBSVM's own folds, unless some rows must stay together."""
        if self._several_groups is None:
            return Folds(libsvm_folds(strata, class_order, count, seed))
        return self.folds(strata, count, np.random.default_rng(seed))

    def holdout(self, strata: Ints, size: int, rng: np.random.Generator) -> RowSplit:
        """A random test set of `size` groups or, without groups, of `size` rows."""
        # With a fold for each row or group, they are numbered class by class.
        places = stratified_folds(strata, len(strata), rng, self.groups)
        units = int(places.max()) + 1
        # Evenly spaced numbers, from a random start, take each class in proportion.
        is_test = (places * size + rng.integers(units)) % units < size
        return RowSplit(np.flatnonzero(~is_test), np.flatnonzero(is_test))

    def unseen_by(self, drawn: Ints, rows: int) -> Flags:
        """For each of all `rows` rows: whether an SVM of the drawn rows may be tested on it."""
        groups = np.arange(rows) if self.groups is None else self.groups
        return np.bincount(groups[drawn], minlength=groups.max() + 1)[groups] == 0
