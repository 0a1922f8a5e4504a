"""Stray values: a few that lie far beyond all the others, such as a date among measurements."""

import math

import numpy as np

from boostsvm.support import limits
from boostsvm.support.arrays import Floats

# Among n values, at most this share of √n at either end can be strays. More are a real cluster.
_SHARE_OF_ROOT = 1 / 3
# Strays lie beyond a gap that is this many times as wide as the range of the other values.
_LEAST_GAP = 2


def stray_bounds(ascending: Floats) -> tuple[float, float]:
    """The bounds to which strays are pulled in. An end without strays has no bound that matters."""
    most = int(_SHARE_OF_ROOT * math.sqrt(len(ascending)))
    low, high = -limits.MAGNITUDE, limits.MAGNITUDE
    if not most or ascending[most] == ascending[-1 - most]:
        return low, high
    # Both run outwards, from the last value that cannot be a stray.
    lowest = ascending[most::-1]
    highest = ascending[-1 - most :]
    gaps_below = np.flatnonzero(-np.diff(lowest) > _LEAST_GAP * (highest[0] - lowest[:-1]))
    gaps_above = np.flatnonzero(np.diff(highest) > _LEAST_GAP * (highest[:-1] - lowest[0]))
    if len(gaps_below):
        low = float(lowest[gaps_below[0]])
    if len(gaps_above):
        high = float(highest[gaps_above[0]])
    return low, high
