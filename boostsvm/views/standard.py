"""Z-scores."""

from dataclasses import dataclass

import numpy as np

from boostsvm.support.arrays import Floats, Ints, dense
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_below, require_moderate, require_vectors
from boostsvm.svm.points import Points
from boostsvm.views.view import View, dense_points

# Scores are clipped to this, so that far outliers still have finite squares in single precision.
_LARGEST_SCORE = 1e6


@dataclass(frozen=True, eq=False)
class Standard(View, name="standard"):
    """Some features, each less its mean and divided by its spread."""

    columns: Ints
    means: Floats
    spreads: Floats

    @classmethod
    def learn(cls, points: Points) -> "Standard":
        """The z-scores of the features that vary."""
        values = dense(points.values)
        columns = np.flatnonzero((np.ptp(values, axis=0) > 0) & (values.std(axis=0) > 0))
        return cls(columns, values[:, columns].mean(axis=0), values[:, columns].std(axis=0))

    def apply(self, points: Points) -> Points:
        with np.errstate(over="ignore"):
            scores = (dense(points.values)[:, self.columns] - self.means) / self.spreads
        return dense_points(scores.clip(-_LARGEST_SCORE, _LARGEST_SCORE, out=scores))

    def check(self, width: int) -> None:
        require_vectors(self.columns, self.means, self.spreads)
        require_below(self.columns, width)
        require_moderate(self.means)
        require((self.spreads > 0).all())
