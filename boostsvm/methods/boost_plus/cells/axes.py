"""Columns cut into bins, without a look at the labels. Grids take their axes from these."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from boostsvm.data.preprocessing.columns import MISSING
from boostsvm.predictors.cell_sum import Binning
from boostsvm.support.arrays import Floats, Ints, distinct
from boostsvm.support.strays import stray_bounds
from boostsvm.views.mixed import squashed

# A number is cut into about this many bins of equal size.
_QUANTILE_BINS = 100
# Its tails are also cut at these shares of the rows.
_TAILS = (0.002, 0.005, 0.995, 0.998)
_QUANTILES = np.append(np.arange(1, _QUANTILE_BINS) / _QUANTILE_BINS, _TAILS)
# This many of a category's commonest values get a bin each. The others share one.
_MOST_CATEGORY_BINS = 100
# The bin of missing numbers lies here, where the kernel finds it unlike all others.
_GAP_POSITION = -1e3


@dataclass(frozen=True, eq=False)
class Axis:
    binning: Binning
    # By row: its bin.
    bins: NDArray[np.uint8]
    # By bin: its number of rows.
    counts: Ints
    # By bin: where it lies on the scale of the mixed view. A category's bins have no order.
    positions: Floats | None
    # Whether the first bin is that of missing numbers.
    has_gaps: bool = False

    @cached_property
    def widths(self) -> Floats:
        """Each bin's share of the axis: half by its rows, and half alike for all bins."""
        return (self.counts / self.counts.sum() + 1 / len(self.counts)) / 2

    @cached_property
    def centres(self) -> Floats:
        return self.widths.cumsum() - self.widths / 2


def _edges(ascending: Floats) -> Floats:
    """Cuts halfway between values. A value that would fill a bin gets one of its own."""
    values, counts = np.unique(ascending, return_counts=True)
    # These are the places of the values that have a cut just above them.
    below = np.arange(len(values) - 1)
    if len(values) > _QUANTILE_BINS:
        quantiles = values.searchsorted(ascending[(_QUANTILES * len(ascending)).astype(np.int64)])
        frequent = np.flatnonzero(counts > len(ascending) / _QUANTILE_BINS)
        below = distinct(np.concatenate([quantiles, frequent, frequent - 1]).clip(0, below[-1]))
    halfway = (values[below] + values[below + 1]) / 2
    # Between neighbouring floats, halfway can round down to the lower one.
    return np.where(halfway > values[below], halfway, values[below + 1])


def _z_scores(values: Floats, counts: Ints) -> Floats:
    centred = values - values @ counts / counts.sum()
    return centred / (np.sqrt(centred**2 @ counts / counts.sum()) or 1.0)


def _positions(ascending: Floats, counts: Ints) -> Floats:
    """Each bin's median as the mixed view sees it: its squashed z-score plus its standard rank."""
    ranks = counts.cumsum() - counts / 2
    medians = ascending[ranks.astype(np.int64)].clip(*stray_bounds(ascending))
    return squashed(_z_scores(medians, counts)) + _z_scores(ranks, counts)


def number_axis(values: Floats, column: int) -> Axis:
    ascending = np.sort(values[values != MISSING])
    edges = _edges(ascending)
    has_gaps = 0 < len(ascending) < len(values)
    # Where training saw no gap, a missing number goes to the bin of the median.
    gap_bin = 0 if has_gaps or not len(edges) else edges.searchsorted(np.median(ascending), "right")
    # MISSING is below every number, so one more edge just above it gives gaps the first interval.
    interval_bins = np.append(gap_bin, np.arange(len(edges) + 1) + has_gaps).astype(np.uint8)
    binning = Binning(column, column, np.append(np.nextafter(MISSING, 0), edges), interval_bins)
    bins = binning.bins(values)
    counts = np.bincount(bins)
    positions = _positions(ascending, counts[int(has_gaps) :]) if len(ascending) else np.zeros(1)
    if has_gaps:
        positions = np.append(_GAP_POSITION, positions)
    return Axis(binning, bins, counts, positions, has_gaps)


def key_binning(
    columns: tuple[int, int], keys: Floats, key_bins: NDArray[np.uint8], other_bin: int
) -> Binning:
    """Each of the ascending keys goes to its own bin, and any other value to `other_bin`."""
    is_special = key_bins != other_bin
    keys = keys[is_special]
    edges = np.column_stack([keys, np.nextafter(keys, np.inf)]).ravel()
    interval_bins = np.full(len(edges) + 1, other_bin, np.uint8)
    interval_bins[1::2] = key_bins[is_special]
    return Binning(*columns, edges, interval_bins)


def category_axis(values: Floats, column: int) -> Axis:
    """A value that training never met joins the rarest bin."""
    keys, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(-counts, kind="stable"))
    key_bins = np.minimum(ranks, _MOST_CATEGORY_BINS).astype(np.uint8)
    binning = key_binning((column, column), keys, key_bins, int(key_bins.max()))
    bins = key_bins[places]
    return Axis(binning, bins, np.bincount(bins), None)
