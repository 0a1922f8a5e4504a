"""Maps of the features that a member applies before its kernel. Their fields are arrays."""

from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from boostsvm.support.arrays import (
    Floats,
    Ints,
    Matrix,
    as_sparse,
    dense,
    is_dense,
    row_entries,
    spans,
)
from boostsvm.svm.kernels import Points

# A z-score is squashed towards this bound.
_SQUASH = 3
_MOST_KNOTS = 512
_BLOCK_ENTRIES = 1 << 17
# Soft bins over the range of mixed values, and the rows' worth of prior that each starts with.
_BIN_CENTRES, _BIN_WIDTH, _BIN_PRIOR = np.linspace(-5, 5, 16), 0.6, 5
# Values are rounded to these first, so that encoding is a look-up.
_STEPS = np.linspace(-6, 6, 193)


class View(Protocol):
    # As model files call it.
    name: ClassVar[str]

    def apply(self, points: Points) -> Points: ...


def viewed(points: Points, views: tuple[View, ...]) -> Points:
    """A block of rows at a time, since a view can take several copies of those that it works on."""
    blocks = list(spans(len(points), _BLOCK_ENTRIES // row_entries(points.values)))
    if views and len(blocks) > 1 and is_dense(points.values) and not isinstance(views[0], UnitRows):
        parts = [viewed(points[rows], views) for rows in blocks]
        return Points(np.vstack([p.values for p in parts]), np.hstack([p.norms for p in parts]))
    for view in views:
        points = view.apply(points)
    return points


def _points(values: Floats) -> Points:
    return Points(values, np.einsum("ij,ij->i", values, values))


def _indicators(strata: Ints) -> Floats:
    return (strata[:, None] == np.flatnonzero(np.bincount(strata))).astype(float)


def _times(values: Matrix, factors: Floats) -> Matrix:
    return values * factors if is_dense(values) else values.multiply(factors).tocsr()


@dataclass(frozen=True, eq=False)
class Stretch:
    """A factor for each feature."""

    name: ClassVar = "stretch"
    factors: Floats

    def apply(self, points: Points) -> Points:
        factors = self.factors.reshape(points.values.shape[1])
        return Points.of(_times(points.values, factors), points.unseen_norms)


@dataclass(frozen=True, eq=False)
class Standard:
    """Some features, each less its mean and over its spread."""

    name: ClassVar = "standard"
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
        scores = (dense(points.values)[:, self.columns] - self.means) / self.spreads
        # Far outliers must still have finite squares in single precision.
        return _points(scores.clip(-1e6, 1e6, out=scores))


@dataclass(frozen=True, eq=False)
class Mixed:
    """Each z-score, squashed, plus its standardised mid-rank. It spreads out skewed features.

    The squashed features lie one after another on one axis, so one interpolation ranks them all.
    """

    name: ClassVar = "mixed"
    knots: Floats
    ranks: Floats

    @staticmethod
    def _squashed(scores: Floats) -> tuple[Floats, Floats]:
        """By feature and row; and each feature's place on the axis."""
        starts = np.arange(scores.shape[1], dtype=float)[:, None] * (4 * _SQUASH)
        return scores.T / np.sqrt(1 + (scores.T / _SQUASH) ** 2), starts

    @classmethod
    def learn(cls, points: Points) -> "Mixed":
        squashed, starts = cls._squashed(points.values)
        placed = np.sort(squashed + starts, axis=1)
        _, runs, counts = np.unique(placed, return_inverse=True, return_counts=True)
        ranks = (np.cumsum(counts) - counts / 2)[runs].reshape(placed.shape)
        ranks = (ranks - ranks.mean(axis=1)[:, None]) / (ranks.std(axis=1)[:, None] + 1e-9)
        kept = np.linspace(0, len(points) - 1, min(len(points), _MOST_KNOTS)).astype(int)
        # A knot at each end keeps a value beyond the training range at that end's rank.
        knots = np.hstack([starts - _SQUASH, placed[:, kept], starts + _SQUASH])
        knots, first = np.unique(knots, return_index=True)
        return cls(knots, ranks[:, [0, *kept, -1]].ravel()[first])

    def apply(self, points: Points) -> Points:
        squashed, starts = self._squashed(points.values)
        placed = np.ascontiguousarray(squashed + starts)
        return _points(
            np.ascontiguousarray((squashed + np.interp(placed, self.knots, self.ranks)).T)
        )


@dataclass(frozen=True, eq=False)
class Whitened:
    """Shrinks each axis along which the classes spread, until they are round."""

    name: ClassVar = "whitened"
    axes: Floats
    cuts: Floats

    @classmethod
    def learn(cls, points: Points, strata: Ints, caution: float, least: float) -> "Whitened":
        """The covariance gains its mean diagonal times caution × (features / rows)², or `least`."""
        values, members = points.values, _indicators(strata)
        rows, width = values.shape
        within = (
            values - members @ (members.T @ values / members.sum(axis=0)[:, None])
        ) / rows**0.5
        ridge = np.clip(caution * (width / rows) ** 2, least, 1) * (within**2).sum() / width + 1e-12
        variances, axes = np.linalg.eigh(within.T @ within if width <= rows else within @ within.T)
        variances = variances.clip(1e-12)
        if width > rows:
            axes = within.T @ axes / np.sqrt(variances)
        return cls(axes, 1 - np.sqrt(ridge / (variances + ridge)))

    def apply(self, points: Points) -> Points:
        return _points(points.values - (points.values @ self.axes * self.cuts) @ self.axes.T)


@dataclass(frozen=True, eq=False)
class Encoded:
    """Each mixed feature as the roots of the classes' shares among the rows with such a value."""

    name: ClassVar = "encoded"
    # By feature, bin and class.
    shares: Floats

    @staticmethod
    def _steps(values: Floats) -> Ints:
        """By row and feature, a place among all features' `_STEPS`."""
        steps = np.rint((values - _STEPS[0]) / (_STEPS[1] - _STEPS[0])).clip(0, len(_STEPS) - 1)
        return steps.astype(np.int64) + len(_STEPS) * np.arange(values.shape[1])

    @staticmethod
    def _bins() -> Floats:
        """By step and bin: how much of the step lies in the bin."""
        bins = np.exp(-(((_STEPS[:, None] - _BIN_CENTRES) / _BIN_WIDTH) ** 2) / 2)
        return bins / bins.sum(axis=1, keepdims=True)

    @classmethod
    def learn(cls, points: Points, strata: Ints) -> "Encoded":
        _, codes, sizes = np.unique(strata, return_inverse=True, return_counts=True)
        shape = (points.values.shape[1], len(_STEPS), len(sizes))
        cells = cls._steps(points.values) * len(sizes) + codes[:, None]
        by_step = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        counts = cls._bins().T @ by_step.astype(float) + _BIN_PRIOR * sizes / len(strata)
        return cls(counts / counts.sum(axis=2, keepdims=True))

    def apply(self, points: Points) -> Points:
        roots = np.sqrt(self._bins() @ self.shares).reshape(-1, self.shares.shape[2])
        found = roots.take(self._steps(points.values), axis=0)
        return _points(found.reshape(len(points), self.shares[:, 0].size))


@dataclass(frozen=True, eq=False)
class UnitRows:
    """For wide sparse data: each value's root, times its feature's weight, in rows of length 1."""

    name: ClassVar = "unit-rows"
    weights: Floats

    @classmethod
    def by_rarity(cls, points: Points) -> "UnitRows":
        filled = np.ravel((points.values != 0).sum(axis=0))
        return cls((np.log((1 + len(points)) / (1 + filled)) + 1) * (filled > 0))

    @classmethod
    def by_relevance(cls, points: Points, strata: Ints) -> "UnitRows":
        """Rarity, times the root of the share of the feature's square that the classes explain."""
        rarity, members = cls.by_rarity(points), _indicators(strata)
        values, sizes = rarity.apply(points).values, members.sum(axis=0)
        means = values.T @ members / sizes
        between = (means - (means @ sizes / len(points))[:, None]) ** 2 @ sizes
        squares = np.ravel((values * values).sum(axis=0))
        return cls(rarity.weights * np.sqrt(between / (squares + 1e-30)))

    def apply(self, points: Points) -> Points:
        values = as_sparse(points.values).copy()
        values.data = np.sign(values.data) * np.sqrt(abs(values.data))
        weighted = Points.of(_times(values, self.weights))
        return Points.of(_times(weighted.values, 1 / np.sqrt(weighted.norms[:, None] + 1e-30)))
