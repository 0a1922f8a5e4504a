"""The learned metric's inputs: each feature, and ramps between the quantiles of graded ones."""

import numpy as np

from boostsvm.support.arrays import Flags, Floats, Ints
from boostsvm.views.ramps import Ramps

# A graded feature, which is a number with three or more values, gets up to this many ramps.
_MOST_RAMPS = 6
# It gets fewer where the graded features would otherwise make more inputs than this.
_INPUTS = 160
# Before learning, a graded feature has this slope, whereas a flag steps by 1.
_GRADED_SLOPE = 0.35
# A ramp starts with this height.
_RAMP_HEIGHT = 0.3


def _whole_features(mixed: Floats, sources: Ints, is_graded: Flags) -> Ramps:
    """For each feature, one ramp over its whole range."""
    lows = mixed.min(axis=0)
    highs = mixed.max(axis=0)
    slopes = 1 / (highs - lows)
    # No column's flags or codes may together have a variance above 1.
    variances = np.bincount(sources, mixed.var(axis=0) * slopes**2)
    slopes /= np.sqrt(np.maximum(variances[sources], 1))
    return Ramps(np.arange(len(lows)), lows, highs, np.where(is_graded, _GRADED_SLOPE, slopes))


def metric_inputs(mixed: Floats, sources: Ints, is_number: Flags) -> Ramps:
    """From rows in the mixed view. By feature: its column, and whether that holds numbers."""
    ascending = np.sort(mixed, axis=0)
    is_graded = is_number & ((np.diff(ascending, axis=0) > 0).sum(axis=0) > 1)
    whole = _whole_features(mixed, sources, is_graded)
    graded = np.flatnonzero(is_graded)
    count = min(_MOST_RAMPS, _INPUTS // max(1, len(graded)) - 1)
    if count < 2:
        return whole
    quantiles = ascending[np.linspace(0, len(mixed) - 1, count + 1).round().astype(np.int64)]
    lows = quantiles[:-1, graded]
    highs = quantiles[1:, graded]
    rises = highs > lows
    return Ramps(
        np.append(whole.features, np.broadcast_to(graded, rises.shape)[rises]),
        np.append(whole.lows, lows[rises]),
        np.append(whole.highs, highs[rises]),
        np.append(whole.slopes, _RAMP_HEIGHT / (highs - lows)[rises]),
    )
