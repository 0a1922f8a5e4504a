"""Mahalanobis distances under the classes' pooled covariance."""

from dataclasses import dataclass

import numpy as np

from boostsvm.support.arrays import Floats, Ints
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_moderate, require_vectors
from boostsvm.svm.points import Points
from boostsvm.views.view import View, class_indicators, dense_points

# An axis has length 1, but rounding can stretch one of no variance by up to about this much.
_LONGEST_AXIS = 10
# Every variance counts as at least this, so that it can be divided by.
_LEAST_VARIANCE = 1e-12


@dataclass(frozen=True, eq=False)
class Whitened(View, name="whitened"):
    """Shrinks each axis along which the classes spread, until they are round."""

    # By feature and axis.
    axes: Floats
    # By axis, the share of a row's extent along it that is taken away.
    cuts: Floats

    @classmethod
    def learn(cls, points: Points, strata: Ints, caution: float, least: float) -> "Whitened":
        """A ridge steadies the covariance. It is a share of the mean variance.

        That share is `caution` × (features / rows)², held within `least` and 1.
        """
        values = points.values
        rows, width = values.shape
        indicators = class_indicators(strata)
        class_means = indicators.T @ values / indicators.sum(axis=0)[:, None]
        within = (values - indicators @ class_means) / rows**0.5
        ridge_share = np.clip(caution * (width / rows) ** 2, least, 1)
        ridge = ridge_share * (within**2).sum() / width + _LEAST_VARIANCE
        # The smaller of the two products has the same variances, and is quicker to decompose.
        variances, axes = np.linalg.eigh(within.T @ within if width <= rows else within @ within.T)
        variances = variances.clip(_LEAST_VARIANCE)
        if width > rows:
            axes = within.T @ axes / np.sqrt(variances)
        return cls(axes, 1 - np.sqrt(ridge / (variances + ridge)))

    def apply(self, points: Points) -> Points:
        return dense_points(points.values - (points.values @ self.axes * self.cuts) @ self.axes.T)

    def check(self, width: int) -> None:
        require_vectors(self.cuts)
        require(self.axes.shape == (width, len(self.cuts)))
        require_moderate(self.axes, largest=_LONGEST_AXIS)
        require_moderate(self.cuts, largest=1)
