"""A weighting like TF-IDF, for wide sparse data such as text."""

from dataclasses import dataclass

import numpy as np

from boostsvm.support.arrays import Floats, Ints, as_sparse, multiplied
from boostsvm.support.records import require
from boostsvm.support.stored_parts import require_moderate
from boostsvm.svm.points import Points
from boostsvm.views.view import View, class_indicators

# This keeps a row or a feature of zeros from a division by zero.
_TINY = 1e-30


@dataclass(frozen=True, eq=False)
class UnitRows(View, name="unit-rows"):
    """Each value's square root times its feature's weight, with each row scaled to length 1."""

    weights: Floats

    @classmethod
    def by_rarity(cls, points: Points) -> "UnitRows":
        """Each feature weighs its inverse document frequency."""
        filled = np.ravel((points.values != 0).sum(axis=0))
        return cls((np.log((1 + len(points)) / (1 + filled)) + 1) * (filled > 0))

    @classmethod
    def by_relevance(cls, points: Points, strata: Ints) -> "UnitRows":
        """As `by_rarity`, times the root of the share of the feature that the classes explain."""
        rarity = cls.by_rarity(points)
        values = rarity.apply(points).values
        indicators = class_indicators(strata)
        sizes = indicators.sum(axis=0)
        means = values.T @ indicators / sizes
        between_classes = (means - (means @ sizes / len(points))[:, None]) ** 2 @ sizes
        squares = np.ravel((values * values).sum(axis=0))
        return cls(rarity.weights * np.sqrt(between_classes / (squares + _TINY)))

    def apply(self, points: Points) -> Points:
        values = as_sparse(points.values).copy()
        values.data = np.sign(values.data) * np.sqrt(abs(values.data))
        weighted = Points.of(multiplied(values, self.weights))
        return Points.of(multiplied(weighted.values, 1 / np.sqrt(weighted.norms[:, None] + _TINY)))

    def check(self, width: int) -> None:
        require(self.weights.shape == (width,))
        require_moderate(self.weights)
