"""Ramps, whose weighted sum can bend a feature into any rising broken line."""

from dataclasses import dataclass

from boostsvm.support.arrays import Floats, Ints, dense
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_below, require_moderate, require_vectors
from boostsvm.svm.points import Points
from boostsvm.views.view import View, dense_points

# No learned ramp has a larger bound or slope, and a larger one could make distances overflow.
_LARGEST_NUMBER = 1e12


@dataclass(frozen=True, eq=False)
class Ramps(View, name="ramps"):
    """Each ramp follows one feature from its low to its high bound, and is flat beyond them."""

    features: Ints
    lows: Floats
    highs: Floats
    slopes: Floats

    def __getitem__(self, kept: Ints) -> "Ramps":
        return Ramps(self.features[kept], self.lows[kept], self.highs[kept], self.slopes[kept])

    def apply(self, points: Points) -> Points:
        ramps = dense(points.values).take(self.features, axis=1)
        ramps.clip(self.lows, self.highs, out=ramps)
        ramps -= self.lows
        ramps *= self.slopes
        return dense_points(ramps)

    def check(self, width: int) -> None:
        require_vectors(self.features, self.lows, self.highs, self.slopes)
        require_below(self.features, width)
        require((self.lows <= self.highs).all())
        require_moderate(self.lows, self.highs, self.slopes, largest=_LARGEST_NUMBER)
