"""A mix of each feature's size and rank, which spreads out skewed features."""

from dataclasses import dataclass

import numpy as np

from boostsvm.support.arrays import Floats
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_moderate, require_vectors
from boostsvm.svm.points import Points
from boostsvm.views.view import View, dense_points

# A z-score is squashed to stay within this bound.
_SQUASH_BOUND = 3
# Each feature's ranks are interpolated between at most this many of its values.
_MOST_KNOTS = 512
# A standardised rank stays below the root of the number of rows, and so far below this.
_LARGEST_RANK = 1e6


def squashed(scores: Floats) -> Floats:
    """Z-scores, drawn in smoothly towards a bound."""
    return scores / np.sqrt(1 + (scores / _SQUASH_BOUND) ** 2)


def _origins(width: int) -> Floats:
    """Each feature's zero on one long axis, so far apart that their squashed values never meet."""
    return np.arange(width, dtype=float)[:, None] * (4 * _SQUASH_BOUND)


@dataclass(frozen=True, eq=False)
class Mixed(View, name="mixed"):
    """Maps z-scores to their squashed value plus their standardised mid-rank.

    All features lie on one axis, one after another, so that one interpolation ranks them all.
    """

    # Places on that axis, and the rank at each.
    knots: Floats
    ranks: Floats

    @classmethod
    def learn(cls, points: Points) -> "Mixed":
        origins = _origins(points.values.shape[1])
        placed = np.sort(squashed(points.values.T) + origins, axis=1)
        _, ties, counts = np.unique(placed, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(counts) - counts / 2)[ties].reshape(placed.shape)
        ranks = (ranks - ranks.mean(axis=1)[:, None]) / (ranks.std(axis=1)[:, None] + 1e-9)
        kept = np.linspace(0, len(points) - 1, min(len(points), _MOST_KNOTS)).astype(int)
        # A knot at each end keeps a value beyond the training range at that end's rank.
        knots = np.hstack([origins - _SQUASH_BOUND, placed[:, kept], origins + _SQUASH_BOUND])
        knots, first = np.unique(knots, return_index=True)
        return cls(knots, ranks[:, [0, *kept, -1]].ravel()[first])

    def apply(self, points: Points) -> Points:
        sizes = squashed(points.values.T)
        placed = np.ascontiguousarray(sizes + _origins(len(sizes)))
        # np.interp starts each search at the last one's place, so ascending values are far quicker.
        feature_starts = np.arange(len(placed))[:, None] * len(points)
        ascending = (placed.argsort(axis=1) + feature_starts).ravel()
        ranks = np.empty(placed.size)
        ranks[ascending] = np.interp(placed.take(ascending), self.knots, self.ranks)
        mixed = sizes + ranks.reshape(placed.shape)
        return dense_points(np.ascontiguousarray(mixed.T))

    def check(self, width: int) -> None:
        require_vectors(self.knots, self.ranks)
        require(len(self.knots) and (np.diff(self.knots) > 0).all())
        require_moderate(self.ranks, largest=_LARGEST_RANK)
