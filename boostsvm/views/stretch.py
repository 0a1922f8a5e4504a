"""A factor for each feature."""

from dataclasses import dataclass

from boostsvm.support.arrays import Floats, multiplied
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_moderate
from boostsvm.svm.points import Points
from boostsvm.views.view import View


@dataclass(frozen=True, eq=False)
class Stretch(View, name="stretch"):
    factors: Floats

    def apply(self, points: Points) -> Points:
        return Points.of(multiplied(points.values, self.factors), points.unseen_norms)

    def check(self, width: int) -> None:
        require(self.factors.shape == (width,))
        require_moderate(self.factors)
