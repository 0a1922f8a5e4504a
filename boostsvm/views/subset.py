"""Some of the features, as they are."""

from dataclasses import dataclass

from boostsvm.support.arrays import Ints, is_dense
from boostsvm.support.stored_parts import require_below, require_vectors
from boostsvm.svm.points import Points
from boostsvm.views.view import View


@dataclass(frozen=True, eq=False)
class Subset(View, name="subset"):
    features: Ints

    def apply(self, points: Points) -> Points:
        values = points.values
        if is_dense(values):
            # `take` keeps each row's values side by side, which indexing would not.
            return Points.of(values.take(self.features, axis=1))
        return Points.of(values[:, self.features])

    def check(self, width: int) -> None:
        require_vectors(self.features)
        require_below(self.features, width)
