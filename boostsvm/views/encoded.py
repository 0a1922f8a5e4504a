"""Target encoding: each value becomes the classes' shares among the rows with such a value."""

from dataclasses import dataclass

import numpy as np

from boostsvm.support.arrays import Floats, Ints
from boostsvm.support.records import require
from boostsvm.svm.points import Points
from boostsvm.views.view import View, dense_points

# The shares are counted in overlapping, bell-shaped bins over the range of the mixed view.
_BIN_CENTRES = np.linspace(-5, 5, 16)
# This is the standard deviation of each bell.
_BIN_WIDTH = 0.6
# Each bin starts with this many rows' worth of the classes' overall shares.
_PRIOR_ROWS = 5
# Values are first rounded to these steps, so that encoding them is a look-up.
_STEPS = np.linspace(-6, 6, 193)


def _step_places(values: Floats) -> Ints:
    """By row and feature: the value's place in a list of every feature's steps."""
    steps = np.rint((values - _STEPS[0]) / (_STEPS[1] - _STEPS[0])).clip(0, len(_STEPS) - 1)
    return steps.astype(np.int64) + len(_STEPS) * np.arange(values.shape[1])


def _bin_memberships() -> Floats:
    """By step and bin: how much of the step lies in the bin."""
    bins = np.exp(-(((_STEPS[:, None] - _BIN_CENTRES) / _BIN_WIDTH) ** 2) / 2)
    return bins / bins.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Encoded(View, name="encoded"):
    """Maps each mixed feature to the square roots of those shares, one for each class."""

    # By feature, bin and class.
    shares: Floats

    @classmethod
    def learn(cls, points: Points, strata: Ints) -> "Encoded":
        _, codes, sizes = np.unique(strata, return_inverse=True, return_counts=True)
        shape = (points.values.shape[1], len(_STEPS), len(sizes))
        cells = _step_places(points.values) * len(sizes) + codes[:, None]
        by_step = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        counts = _bin_memberships().T @ by_step.astype(float) + _PRIOR_ROWS * sizes / len(strata)
        return cls(counts / counts.sum(axis=2, keepdims=True))

    def apply(self, points: Points) -> Points:
        features, _, classes = self.shares.shape
        roots = np.sqrt(_bin_memberships() @ self.shares).reshape(-1, classes)
        encoded = roots.take(_step_places(points.values), axis=0)
        return dense_points(encoded.reshape(len(points), features * classes))

    def check(self, width: int) -> None:
        require(self.shares.ndim == 3 and self.shares.shape[:2] == (width, len(_BIN_CENTRES)))
        require(0 <= self.shares.min() <= self.shares.max() <= 1)
