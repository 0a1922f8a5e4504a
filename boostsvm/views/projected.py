"""A linear map of the features."""

from dataclasses import dataclass

import numpy as np

from boostsvm.support.arrays import Floats
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_moderate
from boostsvm.svm.points import Points
from boostsvm.views.view import View, dense_points

# No learned map has a larger entry, and a larger one could make distances overflow.
_LARGEST_ENTRY = 1e12


@dataclass(frozen=True, eq=False)
class Projected(View, name="projected"):
    # By old feature and new feature.
    matrix: Floats

    def apply(self, points: Points) -> Points:
        return dense_points(np.asarray(points.values @ self.matrix))

    def check(self, width: int) -> None:
        require(self.matrix.ndim == 2 and len(self.matrix) == width)
        require_moderate(self.matrix, largest=_LARGEST_ENTRY)
