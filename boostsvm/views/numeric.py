"""From columns as they are to plain numbers. Every other view of a table builds on this one."""

# Unevaluated annotations spare prediction the import of numpy.random.
from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from boostsvm.data.preprocessing.columns import MISSING
from boostsvm.support.arrays import Flags, Floats, Ints, dense
from boostsvm.support.limits import MAGNITUDE
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_below, require_moderate, require_vectors
from boostsvm.support.strays import stray_bounds
from boostsvm.svm.points import Points
from boostsvm.views.view import View, dense_points

# A category with more values than this is large. Only this many of them get a flag of their own.
MOST_FLAGGED_VALUES = 24
# On few rows no other member sees the rest, so a category may have flags for this many cells.
_FLAG_CELLS = 60_000
# Very many categories share this many flags, so that the view stays narrow enough to be dense.
_MOST_FLAGS = 2000
# A flag must be set in at least this share of the rows, and in at least two.
_LEAST_FLAGGED_SHARE = 0.002
# The length of the random code that can stand for each value of a large category.
_CODE_LENGTH = 16


def _slots(cells: Floats) -> Floats:
    """Each category's place in a look-up table, whose first entry is for a missing cell."""
    return np.maximum(cells, -1) + 1


def _bounds(ascending: Floats) -> tuple[float, float]:
    """What a number's strays are pulled in to: one range beyond the other values.

    They come no nearer, since they may be what marks a rare class.
    """
    low, high = stray_bounds(ascending)
    others = ascending[(ascending >= low) & (ascending <= high)]
    span = float(np.ptp(others)) if len(others) else 0.0
    return max(low - span, -MAGNITUDE), min(high + span, MAGNITUDE)


def _flags(counts: Ints, least_count: float, most: int) -> Floats:
    """By feature and slot: a flag for each of the commonest values."""
    commonest = np.argsort(-counts, kind="stable")[:most]
    flagged = np.sort(commonest[counts[commonest] >= least_count])
    return (flagged[:, None] == np.arange(len(counts))).astype(float)


def _random_codes(counts: Ints, rng: np.random.Generator) -> Floats:
    """By feature and slot: the value's log count, and then random signs.

    Any two values get codes that are about equally far apart, as they would be with a flag each.
    """
    is_met = counts > 0
    signs = np.zeros((_CODE_LENGTH, len(counts)))
    signs[:, is_met] = rng.choice([-1.0, 1.0], (_CODE_LENGTH, np.count_nonzero(is_met)))
    return np.vstack([np.log1p(counts), signs])


@dataclass(frozen=True, eq=False)
class Numeric(View, name="numeric"):
    """Its features are the numbers, then flags for missing numbers, then the categories' codes."""

    # By number: its column, what fills its gaps, and the bounds that strays are pulled in to.
    numbers: Ints
    fills: Floats
    lows: Floats
    highs: Floats
    # The numeric columns whose gaps are flagged.
    gaps: Ints
    # By feature of a category: its column, and the first and last place of its run in `table`.
    # The last entry of a run is for the values that training never met.
    categories: Ints
    firsts: Ints
    lasts: Ints
    table: Floats

    @classmethod
    def learn(
        cls,
        points: Points,
        is_category: Flags,
        keeps_strays: Flags,
        rng: np.random.Generator | None = None,
    ) -> Numeric:
        """Both masks are by column. Given `rng`, large categories get random codes, not flags."""
        cells = dense(points.values)
        least_count = max(2, _LEAST_FLAGGED_SHARE * len(cells))
        numbers = np.flatnonzero(~is_category)
        ascending = np.sort(cells.T[numbers], axis=1)
        gap_counts = (ascending == MISSING).sum(axis=1)
        known = [column[gaps:] for column, gaps in zip(ascending, gap_counts, strict=True)]
        fills = np.array([column[len(column) // 2] if len(column) else 0.0 for column in known])
        lows, highs = np.reshape([_bounds(column) for column in known], (-1, 2)).T
        lows[keeps_strays[numbers]] = -MAGNITUDE
        highs[keeps_strays[numbers]] = MAGNITUDE

        most_flags = max(MOST_FLAGGED_VALUES, _FLAG_CELLS // len(cells))
        most_flags = min(most_flags, 1 + _MOST_FLAGS // max(1, is_category.sum()))
        categories: list[int] = []
        runs: list[Floats] = []
        for column in np.flatnonzero(is_category).tolist():
            counts = np.append(np.bincount(_slots(cells[:, column]).astype(np.int64)), 0)
            if rng is not None and np.count_nonzero(counts) > MOST_FLAGGED_VALUES:
                features = _random_codes(counts, rng)
            else:
                features = _flags(counts, least_count, most_flags)
            categories += [column] * len(features)
            runs.extend(features)
        bounds = np.cumsum([0, *map(len, runs)])
        return cls(
            numbers,
            fills,
            lows,
            highs,
            numbers[gap_counts >= least_count],
            np.array(categories, dtype=np.int64),
            bounds[:-1],
            bounds[1:] - 1,
            np.concatenate([np.empty(0), *runs]),
        )

    @property
    def sources(self) -> Ints:
        """The column that each feature comes from."""
        return np.concatenate([self.numbers, self.gaps, self.categories])

    def apply(self, points: Points) -> Points:
        cells = dense(points.values)
        numbers = cells[:, self.numbers]
        numbers = np.where(numbers == MISSING, self.fills, numbers).clip(self.lows, self.highs)
        places = np.minimum(self.firsts + _slots(cells[:, self.categories]), self.lasts)
        codes = self.table.take(places.astype(np.int64))
        return dense_points(np.hstack([numbers, cells[:, self.gaps] == MISSING, codes]))

    def check(self, width: int) -> None:
        require_vectors(self.numbers, self.fills, self.lows, self.highs)
        require_vectors(self.categories, self.firsts, self.lasts)
        require(self.gaps.ndim == self.table.ndim == 1)
        require_below(self.sources, width)
        require_below(self.lasts, len(self.table))
        require_moderate(self.fills, self.lows, self.highs, self.table)
