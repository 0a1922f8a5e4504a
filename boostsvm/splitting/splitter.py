"""The one place that decides which rows are held out: in a study, and inside every training."""

# Unevaluated annotations spare a search or a lone SVM the import of numpy.random.
from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boostsvm.splitting.grouping import Grouping
from boostsvm.splitting.libsvm_folds import libsvm_folds
from boostsvm.splitting.stratified import stratified_folds
from boostsvm.splitting.time_order import (
    TimeOrder,
    block_starts,
    group_starts,
    start_of_last_share,
)
from boostsvm.support.arrays import Flags, Floats, Ints, group_rows

# For bagging, rows in time order are cut into this many blocks. A row is out of a member's bag only
# if the member drew no row of its block.
_OUT_OF_BAG_BLOCKS = 5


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

    Rows in time order are split into blocks of time instead. A group then belongs to the block in
    which it starts.

    Its methods take `strata`: each row's class, or any other code to keep in proportion.
    """

    # This is equal for rows that must stay together. None lets every row go its own way.
    groups: Ints | None = None
    # Each row's time, if the rows are in time order.
    times: Floats | None = None

    @classmethod
    def of(cls, grouping: Grouping | None, time_order: TimeOrder | None = None) -> Splitter:
        groups = None if grouping is None else grouping.codes
        return cls(groups, None if time_order is None else time_order.times)

    def __getitem__(self, rows: Ints) -> Splitter:
        """The splitter for some of the rows."""
        groups = None if self.groups is None else self.groups[rows]
        return Splitter(groups, None if self.times is None else self.times[rows])

    @property
    def _several_groups(self) -> Ints | None:
        """The groups, or None if there is just one, since that could not be split at all."""
        return self.groups if self.groups is not None and np.ptp(self.groups) else None

    @cached_property
    def _group_starts(self) -> Floats:
        """The time at which each row's group starts."""
        assert self.times is not None
        return group_starts(self.times, self._several_groups)

    @property
    def _has_blocks(self) -> bool:
        """Whether the rows are split by time. They cannot be if all groups start together."""
        return self.times is not None and bool(np.ptp(self._group_starts))

    def _blocks(self, count: int) -> Ints:
        """Each row's block of time."""
        return (
            np.searchsorted(block_starts(self._group_starts, count), self._group_starts, "right")
            - 1
        )

    def folds(self, strata: Ints, count: int, rng: np.random.Generator) -> Folds:
        """Random folds, or blocks of time: `count` of them, or as many as there can be."""
        if self._has_blocks:
            assigned = self._blocks(count)
        else:
            assigned = stratified_folds(strata, count, rng, self._several_groups)
        order, bounds = group_rows(assigned, assigned.max() + 1)
        return Folds(np.split(order, bounds[1:-1]))

    def tuning_folds(self, strata: Ints, class_order: list[int], count: int, seed: int) -> Folds:
        """LIBSVM's own folds, unless some rows must stay together."""
        if self._several_groups is None and not self._has_blocks:
            return Folds(libsvm_folds(strata, class_order, count, seed))
        return self.folds(strata, count, np.random.default_rng(seed))

    def holdout(self, strata: Ints, size: int, rng: np.random.Generator) -> RowSplit:
        """A random test set of `size` groups or, without groups, of `size` rows."""
        # Asking for a fold for each row or group shuffles them, and numbers them class by class.
        places = stratified_folds(strata, len(strata), rng, self.groups)
        units = int(places.max()) + 1
        # This holds for `size` evenly spaced places, from a random start. So each class has its
        # share of them.
        is_test = (places * size + rng.integers(units)) % units < size
        return RowSplit(np.flatnonzero(~is_test), np.flatnonzero(is_test))

    def forward_cuts(self, count: int, learnable_at: float) -> Floats:
        """The times at which up to `count` forward folds start.

        The rows before the first cut are only trained on. `learnable_at` is the time by which a
        model can first be trained, as with two classes. Every cut lies after it.
        """
        cuts = block_starts(self._group_starts, count + 1)[1:]
        if len(cuts) and cuts[0] > learnable_at:
            return cuts
        # The first block is too short, so it grows, and the folds share the rest.
        later = self._group_starts[self._group_starts > learnable_at]
        return block_starts(later, count) if len(later) else later

    def holdout_cut(self, share: float) -> float:
        """The time at which the last `share` of the rows starts."""
        return start_of_last_share(self._group_starts, share)

    def forward_split(self, start: float, end: float) -> RowSplit:
        """Train on the rows before `start`, and test on the groups that start before `end`."""
        assert self.times is not None
        is_test = (self._group_starts >= start) & (self._group_starts < end)
        return RowSplit(np.flatnonzero(self.times < start), np.flatnonzero(is_test))

    @cached_property
    def _bag_units(self) -> Ints | None:
        """Each row's block of time, or its group. A member that draws one row has seen it all."""
        return self._blocks(_OUT_OF_BAG_BLOCKS) if self._has_blocks else self.groups

    def unseen_by(self, drawn: Ints, rows: int) -> Flags:
        """For each of all `rows` rows: whether an SVM of the drawn rows may be tested on it."""
        units = np.arange(rows) if self._bag_units is None else self._bag_units
        return np.bincount(units[drawn], minlength=units.max() + 1)[units] == 0
