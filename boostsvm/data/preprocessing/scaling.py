"""svm-scale's map of each feature to a common range."""

from dataclasses import dataclass

import numpy as np

from boostsvm.data.preprocessing.coding import BLOCK_CELLS
from boostsvm.data.preprocessing.offsets import DENSE_CELL_BYTES, OffsetFeatures, filled_in
from boostsvm.errors import option
from boostsvm.support import arrays
from boostsvm.support.arrays import (
    SPARSE_SHARE,
    WIDE_FEATURES,
    Flags,
    Floats,
    Ints,
    Matrix,
    dense,
    entries,
)
from boostsvm.support.memory import require_memory

# Sparse data with more cells than this stays sparse, if the kernel allows its origin to be moved.
_MAX_DENSIFIED_CELLS = 1 << 24
# In wide sparse data, a feature is shifted only if it is nonzero in this share of the rows.
_DENSE_SHARE = 0.95
# A scaled value smaller than this is what rounding has left of a zero.
_ROUNDING_ERROR = 1e-12
# Scaled values are cut off here, so that a new row far out of range still has a finite square.
_MAX_SCALED_VALUE = 1e100
# Powers of ten up to this exponent are exact floats.
_MAX_EXACT_EXPONENT = 22
_EXACT_POWERS = np.array([float(10**exponent) for exponent in range(_MAX_EXACT_EXPONENT + 1)])
# A value this near the middle between two roundings may have been pushed across it by an error.
_NEAR_TIE = 1e-6


def six_digits(values: Floats) -> Floats:
    """Values as they come back from svm-scale's text: rounded to six significant digits."""
    size = abs(values)
    # Multiplying by 10 to this power puts six digits before the decimal point.
    exponent = 5 - np.floor(np.log10(size, out=np.zeros_like(size), where=size > 0))
    power = _EXACT_POWERS.take(exponent.astype(np.intp), mode="clip")
    shifted = values * power
    rounded = np.rint(shifted)
    # Near a tie, or where the power is not exact, only the slow decimal formatting is sure.
    is_near_tie = abs(abs(shifted - rounded) - 0.5) < _NEAR_TIE
    is_doubtful = is_near_tie | (exponent < 0) | (exponent > _MAX_EXACT_EXPONENT)
    rounded /= power
    doubtful, places = np.unique(values[is_doubtful], return_inverse=True)
    rounded[is_doubtful] = np.array([float(f"{value:g}") for value in doubtful.tolist()])[places]
    return rounded


def _scaled(values: Floats, low: Floats, high: Floats) -> Floats:
    with np.errstate(over="ignore"):
        scaled = -1.0 + 2.0 * (values - low) / (high - low)
        return six_digits(np.clip(scaled, -_MAX_SCALED_VALUE, _MAX_SCALED_VALUE))


def _range_around(
    centre: Floats | float, radius: Floats, low: Floats, high: Floats, wanted: Flags | bool = True
) -> tuple[Floats, Floats]:
    """The range centre ± radius for the `wanted` features, and `low` to `high` for the others."""
    # A radius too small to show beside the centre would give an empty range.
    is_moved = wanted & (centre - radius < centre + radius)
    return np.where(is_moved, centre - radius, low), np.where(is_moved, centre + radius, high)


@dataclass(frozen=True, eq=False)
class Scaling:
    """A linear map of each feature that takes its `low` to -1 and its `high` to 1.

    Every way of scaling is such a map, so each can be exported as svm-scale's range file.
    """

    # The features that are kept. Those that are constant in training are dropped.
    features: Ints
    low: Floats
    high: Floats
    # Whether the ranges were chosen so that sparse data stays sparse.
    keeps_zeros: bool

    @classmethod
    def learn(cls, coded: OffsetFeatures, method: str, may_shift: bool) -> "Scaling":
        """`may_shift` says that the kernel gives the same SVM wherever the origin is."""
        differences = coded.differences
        low = np.ravel(dense(differences.min(axis=0))) + coded.usual
        high = np.ravel(dense(differences.max(axis=0))) + coded.usual
        features = np.flatnonzero(low < high)
        usual = coded.usual[features]
        low = low[features]
        high = high[features]

        # svm-scale's ranges turn zeros into other values. Two kinds of sparse data would become too
        # large that way, and get ranges that keep their zeros: wide data, and data of many cells.
        rows = differences.shape[0]
        cells = rows * len(features)
        is_large = may_shift and not arrays.is_dense(differences) and cells > _MAX_DENSIFIED_CELLS
        is_wide_and_sparse = False
        stays_at_zero = np.zeros(len(features), dtype=bool)
        if is_large or len(features) > WIDE_FEATURES:
            unusual_rows = np.ravel((differences != 0).sum(axis=0))[features]
            nonzero_rows = np.where(usual, rows - unusual_rows, unusual_rows)
            is_sparse = nonzero_rows.sum() < SPARSE_SHARE * cells
            is_wide_and_sparse = len(features) > WIDE_FEATURES and is_sparse
            # A dense feature, such as a measurement beside a wide category, has few zeros to keep.
            stays_at_zero = is_wide_and_sparse & (nonzero_rows < _DENSE_SHARE * rows)

        if method == "standard":
            kept = differences[:, features]
            means = np.ravel(kept.mean(axis=0)) + usual
            centre = np.where(stays_at_zero, 0.0, means)
            low, high = _range_around(centre, np.sqrt(arrays.column_variances(kept)), low, high)
        if is_wide_and_sparse:
            # A range that is symmetric about 0 maps 0 to 0.
            radius = np.maximum(abs(low), abs(high))
            low, high = _range_around(0.0, radius, low, high, stays_at_zero)
        elif is_large:
            # A feature that is mostly at its usual value keeps its slope, but maps that value to 0.
            is_mostly_usual = 2 * unusual_rows < rows
            low, high = _range_around(usual, (high - low) / 2, low, high, is_mostly_usual)
        return cls(features, low, high, keeps_zeros=bool(is_wide_and_sparse or is_large))

    def apply(self, coded: OffsetFeatures, memory: int) -> Matrix:
        if self.keeps_zeros:
            return self._apply_sparsely(coded, memory)
        row_count, width = coded.differences.shape
        usual = coded.usual[self.features]
        needed = DENSE_CELL_BYTES * row_count * len(self.features)
        require_memory(needed, memory, "scaling", f"use {option('scale', 'none')}")
        scaled = np.empty((row_count, len(self.features)))
        for block in arrays.spans(row_count, BLOCK_CELLS // (1 + width)):
            values = dense(coded.differences[block])[:, self.features] + usual
            scaled[block] = _scaled(values, self.low, self.high)
        return scaled

    def _apply_sparsely(self, coded: OffsetFeatures, memory: int) -> Matrix:
        """Scale only the stored entries, and each feature's usual value once."""
        usual = coded.usual[self.features]
        rows, columns, differences = entries(coded.differences[:, self.features])
        scaled = _scaled(differences + usual[columns], self.low[columns], self.high[columns])
        scaled_usual = _scaled(usual, self.low, self.high)
        scaled_usual[abs(scaled_usual) < _ROUNDING_ERROR] = 0
        return filled_in(rows, columns, scaled, scaled_usual, coded.differences.shape[0], memory)
