"""One cell member: an SVR whose training points are the filled cells of a grid."""

import math

import numpy as np

from boostsvm.methods.boost_plus.cells.axes import Axis
from boostsvm.methods.boost_plus.cells.grids import CellSums, Grid
from boostsvm.support.arrays import Floats, Ints
from boostsvm.svm.fit import fit_squared_svr

# Along one axis, even the most unlike groups have this kernel value. So the product over the axes
# holds each axis's own effect as well as their interactions.
_LEAST_LIKENESS = 0.3
# The rest of the likeness falls by a factor of e over this distance in the mixed view.
_LENGTH_SCALE = 1.5
# C is this, times the root of the grid's gain, for a cell that held all the rows.
_COST = 120
# The gain is first held within these bounds.
_GAIN_BOUNDS = (1, 30)
# Later members make up for a rough solution.
_TOLERANCE = 0.1
# A cell with a smaller share of the curvature counts as empty.
_LEAST_SHARE = 1e-5


def _axis_kernel(axis: Axis, groups: Ints, size: int) -> Floats:
    """Between all groups of one axis."""
    if axis.positions is None:
        likeness = np.eye(size)
    else:
        counts = np.maximum(np.bincount(groups, axis.counts, size), 1)
        positions = np.bincount(groups, axis.positions * axis.counts, size) / counts
        likeness = np.exp(abs(positions[:, None] - positions) / -_LENGTH_SCALE)
    return _LEAST_LIKENESS + (1 - _LEAST_LIKENESS) * likeness


def _grid_kernel(axes: list[Axis], grid: Grid, filled: Ints) -> Floats:
    """Between every cell and each filled cell: the product of the axes' kernels."""
    kernel = np.ones((1, len(filled)))
    for axis, groups, size in zip(grid.axes, grid.groups, grid.sizes, strict=True):
        along_axis = _axis_kernel(axes[axis], groups, size)[:, filled // len(kernel) % size]
        kernel = (along_axis[:, None] * kernel).reshape(-1, len(filled))
    return kernel


def cell_outputs(axes: list[Axis], grid: Grid, sums: CellSums) -> Floats:
    """For every cell of the grid, the output of an SVR that is fitted to Newton's steps G / H.

    LIBSVM takes no weight for a training point. With squared slack, though, a point's own C is
    1 / C on the kernel's diagonal, and so each cell weighs as much as its rows.
    """
    total = sums.curvatures.sum()
    filled = np.flatnonzero(sums.curvatures > _LEAST_SHARE * total)
    curvatures = sums.curvatures[filled]
    gain = min(max(sums.gain(), _GAIN_BOUNDS[0]), _GAIN_BOUNDS[1])
    costs = curvatures * (_COST * math.sqrt(gain) / total)
    kernel = _grid_kernel(axes, grid, filled)
    steps = sums.slopes[filled] / curvatures
    coefficients, rho = fit_squared_svr(kernel[filled], steps, costs, _TOLERANCE)
    return kernel @ coefficients - rho
