"""Grids of cells over a few axes: how they are proposed, and how much each promises to gain."""

import math
from bisect import bisect
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boostsvm.methods.boost_plus.cells.axes import Axis
from boostsvm.support.arrays import Floats, Ints

# A grid of one, two, three or four axes has about this many cells.
_CELLS_BY_AXES = (48, 200, 216, 256)
# Each round tries a fresh set of axes, an earlier set, and this many changes to earlier sets.
_CHANGED_SETS = 3
# The chance that a fresh set has one axis, and not two.
_SINGLE_CHANCE = 0.2
# The chance that a change takes an axis away.
_REMOVAL_CHANCE = 0.5
# The chance that a change adds no axis.
_NO_ADDITION_CHANCE = 0.15
# The chance that a category's values are grouped at random, and not by their effect.
_RANDOM_GROUPS_CHANCE = 0.3
# Up to this many sets are remembered.
_REMEMBERED_SETS = 60
# Each is drawn in proportion to this power of its last gain.
_GAIN_POWER = 1.5
# A gain counts as at least this, so that every set and axis keeps some chance.
_LEAST_GAIN = 0.05
# An axis's importance fades by this factor in each round.
_FADING = 0.99
# Axes are drawn by their importance plus this share of the mean, so that none is forgotten.
_EXPLORATION = 0.3
# In judging, each cell's sum is shrunk as if it had this share of all rows' curvature besides.
_RIDGE_SHARE = 1 / 40
# In ordering a category's values by their effect, the share is this.
_CATEGORY_RIDGE_SHARE = 1 / 160


class Residuals(NamedTuple):
    """Some rows, with how fast each one's loss falls as its score rises, and the curvature."""

    # By axis and row.
    bins: NDArray[np.uint8]
    slopes: Floats
    curvatures: Floats


class Grid(NamedTuple):
    """Along each axis, the bins are merged into groups. A cell is a group of each axis."""

    axes: list[int]
    # For each axis: the number of groups, and each bin's group.
    sizes: list[int]
    groups: list[Ints]
    # For each axis: each bin's group, times the number of cells of the axes before it.
    offsets: list[NDArray[np.uint16]]

    def cells(self, bins: NDArray[np.uint8]) -> Ints:
        """Each row's cell, from the bins by axis and row."""
        cells = self.offsets[0].take(bins[self.axes[0]])
        for axis, offsets in zip(self.axes[1:], self.offsets[1:], strict=True):
            cells += offsets.take(bins[axis])
        return cells.astype(np.int64)


class CellSums(NamedTuple):
    """G and H: the rows' slopes and curvatures, summed by cell."""

    slopes: Floats
    curvatures: Floats

    @classmethod
    def of(cls, cells: Ints, count: int, residuals: Residuals) -> "CellSums":
        slopes = np.bincount(cells, residuals.slopes, count)
        curvatures = np.bincount(cells, residuals.curvatures, count)
        return cls(slopes, curvatures)  # type: ignore[arg-type]

    def gain(self) -> float:
        """By how many standard deviations the cells explain more than they would of noise."""
        shrunk = self.curvatures + _RIDGE_SHARE * self.curvatures.sum()
        leverages = self.curvatures / shrunk
        explained = (self.slopes / shrunk) @ self.slopes
        return float((explained - leverages.sum()) / math.sqrt(2 * (leverages @ leverages)))


class GridSearch:
    """The search for one class's grids. It remembers which axes and sets have gained."""

    def __init__(self, axes: list[Axis], random: Random) -> None:
        self._axes = axes
        self._random = random
        self._importances = np.ones(len(axes))
        self._set_weights: dict[frozenset[int], float] = {}

    def best_grid(self, residuals: Residuals) -> Grid:
        """The best of a few proposals."""
        judged = []
        for axes in self._proposals():
            grid = self._grid(axes, residuals)
            gain = CellSums.of(grid.cells(residuals.bins), math.prod(grid.sizes), residuals).gain()
            self._set_weights[axes] = max(gain, _LEAST_GAIN) ** _GAIN_POWER
            judged.append((gain, grid))
        while len(self._set_weights) > _REMEMBERED_SETS:
            del self._set_weights[min(self._set_weights, key=self._set_weights.__getitem__)]
        gain, grid = max(judged, key=lambda one: one[0])
        self._importances *= _FADING
        self._importances[grid.axes] += math.sqrt(max(gain, _LEAST_GAIN)) / len(grid.axes)
        return grid

    def _proposals(self) -> list[frozenset[int]]:
        """Sets of axes: a fresh one, an earlier one, and some changes to earlier ones."""
        chance = self._random.random
        mean = self._importances.sum() / len(self._axes)
        bounds = (self._importances + _EXPLORATION * mean).cumsum().tolist()

        def drawn_axis() -> int:
            return bisect(bounds, chance() * bounds[-1], hi=len(bounds) - 1)

        def changed(axes: frozenset[int]) -> frozenset[int]:
            is_full = len(axes) == len(_CELLS_BY_AXES)
            if is_full or (len(axes) > 1 and chance() < _REMOVAL_CHANCE):
                axes -= {sorted(axes)[int(chance() * len(axes))]}
            return axes if chance() < _NO_ADDITION_CHANCE else axes | {drawn_axis()}

        fresh = frozenset(drawn_axis() for _ in range(1 if chance() < _SINGLE_CHANCE else 2))
        if not self._set_weights:
            return [fresh]
        sets = list(self._set_weights)
        weights = list(self._set_weights.values())
        earlier = self._random.choices(sets, weights, k=1 + _CHANGED_SETS)
        return [fresh, earlier[0], *map(changed, earlier[1:])]

    def _grid(self, axes: frozenset[int], residuals: Residuals) -> Grid:
        """Axes with few bins come first, and leave their unused share of the cells to the rest."""
        ordered = sorted(axes, key=lambda axis: (len(self._axes[axis].counts), axis))
        grid = Grid(ordered, sizes=[], groups=[], offsets=[])
        cells = 1
        for place, axis in enumerate(grid.axes):
            share = (_CELLS_BY_AXES[len(axes) - 1] / cells) ** (1 / (len(axes) - place))
            groups, size = self._groups(axis, max(2, round(share)), residuals)
            grid.sizes.append(size)
            grid.groups.append(groups)
            grid.offsets.append((groups * cells).astype(np.uint16))
            cells *= size
        return grid

    def _groups(self, place: int, wanted: int, residuals: Residuals) -> tuple[Ints, int]:
        """Each bin's group, and their number. Cuts are evenly spaced, from a random offset."""
        axis = self._axes[place]
        count = len(axis.counts)
        if count <= wanted:
            return np.arange(count), count
        centres = axis.centres
        if axis.positions is None:
            order = self._category_order(place, residuals)
            centres = np.empty(count)
            centres[order] = axis.widths[order].cumsum() - axis.widths[order] / 2
        groups = (centres * (wanted - 1) + self._random.random()).astype(np.int64)
        if axis.has_gaps:
            groups[0] = wanted
        return groups, wanted + axis.has_gaps

    def _category_order(self, place: int, residuals: Residuals) -> Ints:
        count = len(self._axes[place].counts)
        if self._random.random() < _RANDOM_GROUPS_CHANCE:
            return np.argsort([self._random.random() for _ in range(count)])
        slopes, curvatures = CellSums.of(residuals.bins[place].astype(np.int64), count, residuals)
        effects = slopes / (curvatures + _CATEGORY_RIDGE_SHARE * curvatures.sum())
        return np.argsort(effects, kind="stable")
