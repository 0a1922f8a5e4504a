"""Targets far beyond the rest are mistakes, unless some column sets the same rows apart."""

import numpy as np

from boostsvm.support.arrays import Flags, Floats, Matrix, column_blocks
from boostsvm.support.strays import stray_bounds

# A column sets k rows apart if at most this many times k rows share their end or value of it.
_CROWD_FACTOR = 2


def _sets_apart(cells: Floats, is_far: Flags) -> Flags:
    """By column: whether the far rows lie at one of its ends, or share a rare value of it."""
    lowest = cells[is_far].min(axis=0)
    highest = cells[is_far].max(axis=0)
    # A column's crowd is the rows that it cannot tell from the far ones, those included.
    crowds = np.minimum((cells >= lowest).sum(axis=0), (cells <= highest).sum(axis=0))
    crowds = np.where(lowest == highest, (cells == lowest).sum(axis=0), crowds)
    return crowds <= _CROWD_FACTOR * is_far.sum()


def without_strays(targets: Floats, features: Matrix) -> tuple[Floats, Flags]:
    """The targets with their strays pulled in, and by column whether it explains far targets."""
    explains = np.zeros(features.shape[1], dtype=bool)
    low, high = stray_bounds(np.sort(targets))
    for is_far, bound in ((targets < low, low), (targets > high, high)):
        found = np.zeros_like(explains)
        # One row alone is at the end of some column too often for that to mean anything.
        if is_far.sum() > 1:
            for columns, cells in column_blocks(features):
                found[columns] = _sets_apart(cells, is_far)
        explains |= found
        if not found.any():
            targets = np.where(is_far, bound, targets)
    return targets, explains
