"""One boosting run of cell members, on the training rows of one fold."""

import math
from collections import Counter
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.methods.boost_plus.budget import Budget
from boostsvm.methods.boost_plus.cells.axes import Axis, category_axis, number_axis
from boostsvm.methods.boost_plus.cells.cell_svm import cell_outputs
from boostsvm.methods.boost_plus.cells.grids import CellSums, GridSearch, Residuals
from boostsvm.methods.boost_plus.cells.large_categories import large_category_axes
from boostsvm.methods.boost_plus.cells.losses import ClassScores, NumberScores, Scores
from boostsvm.methods.boost_plus.task import Task
from boostsvm.predictors.cell_sum import CellMember, CellSum, column_values, pair_decisions
from boostsvm.splitting.splitter import RowSplit
from boostsvm.support.arrays import Floats, Ints, columns_of, dense

# Newton's step is held within this many log odds, or spreads of the residuals.
_LARGEST_STEP = 4
# A member is fitted on at most this many times the rows that chose its grid.
_FITTED_WINDOWS = 5
# The held-out loss is measured whenever each class has gained this many members.
_MEMBERS_BETWEEN_CHECKS = 5
# A run goes on until it is this many times as long as it was at its least held-out loss.
_PATIENCE_FACTOR = 1.15
# Beyond that, it goes on for members whose learning rates add up to this for each class.
_PATIENCE_STEPS = 3


class CellRun(NamedTuple):
    # Its outputs are in the unit of the training file's targets.
    model: CellSum
    # By pair of classes and held-out row, in the task's unit.
    held_out_decisions: Floats
    # By set of columns: how much its members lowered the training loss.
    gains: Counter[tuple[int, ...]]


def column_axes(task: Task) -> list[Axis]:
    """An axis for each column that varies, with the bins of all the task's rows."""
    assert task.columns is not None
    axes = []
    for column, values in enumerate(columns_of(task.problem.points.values)):
        binned = category_axis if task.columns.is_category[column] else number_axis
        axes.append(binned(np.ascontiguousarray(values), column))
    return [axis for axis in axes if len(axis.counts) > 1]


def _fold_axes(
    task: Task, axes: list[Axis], split: RowSplit, rng: np.random.Generator
) -> tuple[list[Axis], NDArray[np.uint8]]:
    """The axes, with those that are learned from the fold's labels; and the bins by axis and row.

    The training rows come first, and then the held-out rows.
    """
    rows = np.concatenate(split)
    bins = [axis.bins[rows] for axis in axes]
    learned_axes = large_category_axes(task, axes, split.training, rng)
    if learned_axes:
        held_out = dense(task.problem.points.values[split.test])
        for axis in learned_axes:
            values = column_values(held_out, axis.binning.first, axis.binning.second)
            bins.append(np.append(axis.bins, axis.binning.bins(values)))
    return axes + learned_axes, np.array(bins)


def _starting_scores(task: Task, rows: Ints, training_rows: int) -> Scores:
    problem = task.problem
    weights = task.loss_weights[rows]
    weights = weights / weights.mean()
    if problem.classes:
        return ClassScores(problem.targets[rows], problem.classes, weights, training_rows)
    return NumberScores(problem.targets[rows], weights, training_rows)


class _Booster:
    def __init__(self, task: Task, axes: list[Axis], split: RowSplit, budget: Budget) -> None:
        rng = task.rng("cells", split.training)
        # In random order, any window of the training rows is a fair sample.
        split = RowSplit(rng.permutation(split.training), split.test)
        self._training_rows = len(split.training)
        self._rate = budget.cell_rate
        self._window = budget.cell_window
        self._unit = task.problem.unit
        self._random = Random(int(rng.integers(2**63)))
        self.axes, self._bins = _fold_axes(task, axes, split, rng)
        self.scores = _starting_scores(task, np.concatenate(split), self._training_rows)
        self._searches = [GridSearch(self.axes, self._random) for _ in range(task.learned_scores)]
        self.members: list[CellMember] = []
        self.gains: list[float] = []

    def _random_slice(self, size: int, rows: int) -> slice:
        """Up to `size` of so many rows, from a random start."""
        size = min(size, rows)
        start = int(self._random.random() * (rows - size))
        return slice(start, start + size)

    def add_member(self) -> None:
        """Choose a grid, fit its SVR, and add that to one class's score. Classes take turns."""
        output = len(self.members) % len(self._searches)
        rows = self._random_slice(_FITTED_WINDOWS * self._window, self._training_rows)
        slopes, curvatures, unit = self.scores.derivatives(output, rows)
        residuals = Residuals(self._bins[:, rows], slopes, curvatures)
        window = self._random_slice(self._window, len(slopes))
        judged = Residuals._make(part[..., window] for part in residuals)
        grid = self._searches[output].best_grid(judged)
        cells = grid.cells(self._bins)
        sums = CellSums.of(cells[rows], math.prod(grid.sizes), residuals)
        steps = cell_outputs(self.axes, grid, sums).clip(-_LARGEST_STEP, _LARGEST_STEP)
        table = (self._rate * unit * steps).astype(np.float32)
        self.scores.add(output, table.take(cells))
        self.members.append(CellMember(output, grid.axes, grid.offsets, table))
        self.gains.append(unit * float(sums.slopes @ table))

    def held_out_scores(self) -> Floats:
        return self.scores.values[:, self._training_rows :].astype(float)

    def result(self, count: int, held_out_scores: Floats) -> CellRun:
        """The run as it stood after its first `count` members."""
        binnings = [axis.binning for axis in self.axes]
        gains: Counter[tuple[int, ...]] = Counter()
        for member, gain in zip(self.members[:count], self.gains, strict=False):
            columns = {binnings[axis].first for axis in member.axes}
            columns |= {binnings[axis].second for axis in member.axes}
            gains[tuple(sorted(columns))] += gain  # type: ignore[assignment]
        model = CellSum.of(self.scores.intercepts, binnings, self.members[:count])
        return CellRun(model.times(self._unit), pair_decisions(held_out_scores), gains)


def boost_cells(task: Task, axes: list[Axis], split: RowSplit, budget: Budget) -> CellRun:
    """It keeps as many members as suit the held-out rows best. Without such rows, it keeps all."""
    booster = _Booster(task, axes, split, budget)
    best_loss = math.inf
    best_count = 0
    best_scores = booster.held_out_scores()
    patience = _PATIENCE_STEPS / budget.cell_rate * task.learned_scores
    while len(booster.members) < min(budget.cell_members, _PATIENCE_FACTOR * best_count + patience):
        for _ in range(_MEMBERS_BETWEEN_CHECKS * task.learned_scores):
            booster.add_member()
        loss = booster.scores.held_out_loss()
        if loss <= best_loss:
            best_loss = loss
            best_count = len(booster.members)
            best_scores = booster.held_out_scores()
    return booster.result(best_count, best_scores)
