"""Axes for categories with many values, and for pairs of them: each value's count and mean target.

A row must not see its own label in a mean, so a training row gets the mean of the other folds.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from boostsvm.methods.boost_plus.cells.axes import Axis, key_binning, number_axis
from boostsvm.methods.boost_plus.task import Task
from boostsvm.predictors.cell_sum import column_values
from boostsvm.support.arrays import Floats, Ints, dense
from boostsvm.views.numeric import MOST_FLAGGED_VALUES

# The training rows are cut into this many folds for that.
_FOLDS = 8
# Each mean is pulled towards that of all rows by this many rows' worth of evidence.
_PRIOR_ROWS = 3
# Only this many of the commonest classes get a mean of their own.
_MOST_CLASSES = 5
# Pairs are formed among this many categories at most: those with the most evidence.
_MOST_PAIRED = 8
# At most this many pairs are kept.
_MOST_PAIRS = 10
# A pair needs this much evidence.
_LEAST_EVIDENCE = 20
# It also needs this share of the evidence that the better of its two categories has alone.
_LEAST_SHARE = 0.9


class _Statistics(NamedTuple):
    """The count and the mean targets of each value of one category, or of a pair."""

    columns: tuple[int, int]
    keys: Floats
    # By statistic and key: what new rows get.
    by_key: Floats
    # By statistic and training row: what the row gets, without its own label.
    by_row: Floats
    # How well those means predict the target: a χ² with one degree of freedom for each mean.
    evidence: float


class _Encoder:
    def __init__(self, task: Task, rows: Ints, rng: np.random.Generator) -> None:
        problem = task.problem
        self._cells = dense(problem.points.values[rows])
        self._weights = task.row_weights[rows]
        targets = problem.targets[rows][None]
        if problem.classes:
            commonest = np.argsort(-np.bincount(targets[0]), kind="stable")
            encoded = commonest[: 1 if problem.classes == 2 else _MOST_CLASSES]
            targets = (targets == encoded[:, None]).astype(float)
        self._targets = targets - targets.mean(axis=1, keepdims=True)
        self._folds = list(problem.splitter[rows].folds(task.strata[rows], _FOLDS, rng))

    def statistics(self, first: int, second: int) -> _Statistics:
        values = column_values(self._cells, first, second)
        keys, places, counts = np.unique(values, return_inverse=True, return_counts=True)
        addends = np.vstack([self._weights, self._weights * self._targets])

        def sums(rows: Ints) -> Floats:
            return np.array([np.bincount(places[rows], one[rows], len(keys)) for one in addends])

        def means(sums: Floats) -> Floats:
            return sums[1:] / (sums[0] + _PRIOR_ROWS)

        totals = sums(np.arange(len(values)))
        row_means = np.zeros_like(self._targets)
        for training, test in self._folds:
            row_means[:, test] = means(sums(training))[:, places[test]]
        agreement = np.maximum((row_means * self._targets).sum(axis=1), 0)
        noise = (row_means**2).sum(axis=1) * self._targets.var(axis=1)
        return _Statistics(
            (first, second),
            keys,
            np.vstack([np.log1p(counts), means(totals)]),
            np.vstack([np.log(counts)[places], row_means]),
            float((agreement**2 / (noise + 1e-12)).sum()),
        )


def _axes(statistics: _Statistics) -> Iterator[Axis]:
    """Both statistics are 0 for a value that training never met."""
    for by_key, by_row in zip(statistics.by_key, statistics.by_row, strict=True):
        axis = number_axis(by_row, 0)
        unmet_bin = int(axis.binning.bins(np.zeros(1))[0])
        key_bins = axis.binning.bins(by_key)
        binning = key_binning(statistics.columns, statistics.keys, key_bins, unmet_bin)
        yield replace(axis, binning=binning)


def large_category_axes(
    task: Task, axes: list[Axis], rows: Ints, rng: np.random.Generator
) -> list[Axis]:
    """More axes, learned from the training rows `rows`. They have bins for those rows only."""
    large = [
        axis.binning.first
        for axis in axes
        if axis.positions is None and len(axis.counts) > MOST_FLAGGED_VALUES
    ]
    if not large:
        return []
    encoder = _Encoder(task, rows, rng)
    singles = {column: encoder.statistics(column, column) for column in large}
    paired = sorted(large, key=lambda column: -singles[column].evidence)[:_MOST_PAIRED]
    pairs = []
    for first, second in combinations(paired, 2):
        pair = encoder.statistics(first, second)
        if pair.evidence > max(_LEAST_EVIDENCE, _LEAST_SHARE * singles[first].evidence):
            pairs.append(pair)
    pairs.sort(key=lambda pair: -pair.evidence)
    return [axis for one in (*singles.values(), *pairs[:_MOST_PAIRS]) for axis in _axes(one)]
