"""svm-scale's map of each feature to a common range."""

from dataclasses import dataclass

import numpy as np

from boostsvm.data.preprocessing.coding import Coded, filled_in
from boostsvm.errors import option
from boostsvm.support import arrays
from boostsvm.support.arrays import (
    SPARSE_SHARE,
    WIDE_FEATURES,
    Floats,
    Ints,
    Matrix,
    dense,
    entries,
)
from boostsvm.support.memory import require_memory

# Sparse data with more cells than this is not filled in for a kernel that cannot tell.
_MANY_CELLS = 1 << 24


# What rounding can leave of a value that scaling maps to zero.
_ROUNDING = 1e-12


_NO_SCALING = f"use {option('scale', 'none')}"


def six_digits(values: Floats) -> Floats:
    """Values as they come back from svm-scale's text: rounded to six significant digits."""
    size = abs(values)
    exponent = 5 - np.floor(np.log10(size, out=np.zeros_like(size), where=size > 0))
    power = 10.0 ** np.clip(exponent, 0, 22)
    shifted = values * power
    rounded = np.rint(shifted)
    # Near a tie, or where the power is not exact, only decimal formatting knows the answer.
    doubtful = (abs(abs(shifted - rounded) - 0.5) < 1e-6) | (exponent < 0) | (exponent > 22)
    rounded /= power
    doubts, places = np.unique(values[doubtful], return_inverse=True)
    rounded[doubtful] = np.array([float(f"{value:g}") for value in doubts.tolist()])[places]
    return rounded


@dataclass(frozen=True, eq=False)
class Scaling:
    """svm-scale's map of each feature's `low` to -1 and `high` to 1. Constant features go.

    Every method is such a map, so each can be exported as a range file.
    """

    features: Ints
    low: Floats
    high: Floats
    keeps_zeros: bool

    @classmethod
    def learn(cls, coded: Coded, method: str, may_shift: bool) -> "Scaling":
        """`may_shift` says that the kernel gives the same SVM wherever the origin is."""
        values, usual = coded
        low, high = (np.ravel(dense(end(axis=0))) + usual for end in (values.min, values.max))
        features = np.flatnonzero(low < high)
        usual, low, high = usual[features], low[features], high[features]
        rows, width = values.shape[0], len(features)
        is_large = may_shift and not arrays.is_dense(values) and rows * width > _MANY_CELLS
        is_wide = width > WIDE_FEATURES
        if is_wide or is_large:
            unusual = np.ravel((values != 0).sum(axis=0))[features]
            is_wide &= np.where(usual, rows - unusual, unusual).sum() < SPARSE_SHARE * rows * width
        if method == "standard":
            values = values[:, features]
            spread = np.sqrt(arrays.column_variances(values))
            centre = 0.0 if is_wide else np.ravel(values.mean(axis=0)) + usual
            # A spread too small to show beside the mean leaves the minimum and maximum in place.
            shows = centre - spread < centre + spread
            low = np.where(shows, centre - spread, low)
            high = np.where(shows, centre + spread, high)
        if is_wide:
            high = np.maximum(abs(low), abs(high))
            low = -high
        elif is_large:
            # A feature that is mostly at its usual value keeps its slope, but has that at zero.
            half = (high - low) / 2
            moves = (2 * unusual < rows) & (usual - half < usual + half)
            low, high = np.where(moves, usual - half, low), np.where(moves, usual + half, high)
        return cls(features, low, high, bool(is_wide or is_large))

    def apply(self, coded: Coded, memory: int) -> Matrix:
        values, usual = coded.values, coded.usual[self.features]
        if self.keeps_zeros:
            values = values[:, self.features]
            rows, columns, numbers = entries(values)
            scaled = _scaled(numbers + usual[columns], self.low[columns], self.high[columns])
            others = _scaled(usual, self.low, self.high)
            others[abs(others) < _ROUNDING] = 0
            return filled_in(rows, columns, scaled, others, values.shape[0], memory)
        shape = values.shape[0], len(self.features)
        require_memory(16 * shape[0] * shape[1], memory, "scaling", _NO_SCALING)
        scaled = np.empty(shape)
        for block in arrays.spans(len(scaled), 32_768 // (1 + values.shape[1])):
            cells = dense(values[block])[:, self.features] + usual
            scaled[block] = _scaled(cells, self.low, self.high)
        return scaled


def _scaled(values: Floats, low: Floats, high: Floats) -> Floats:
    with np.errstate(over="ignore"):
        # A test value far outside a narrow training range must still have a finite square.
        return six_digits(np.clip(-1.0 + 2.0 * (values - low) / (high - low), -1e100, 1e100))
