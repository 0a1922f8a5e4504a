"""Rows of features, with what the kernels compute only once for them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from boostsvm.support.arrays import (
    Floats,
    Matrix,
    column_variances,
    dense,
    is_dense,
    spans,
    stored_values,
)
from boostsvm.svm.featurewise import Singles, Steps, steps_of

# Norms are summed for about this many values at a time, which bounds the scratch memory.
_BLOCK_VALUES = 1 << 16


def squared_norms(values: Matrix) -> Floats:
    """Summed from left to right as in LIBSVM, since the solver sees every bit of a diagonal."""
    if not is_dense(values):
        return values.multiply(values) @ np.ones(values.shape[1])
    norms = np.zeros(len(values))
    if values.shape[1]:
        for rows in spans(len(values), _BLOCK_VALUES // values.shape[1]):
            norms[rows] = np.cumsum(np.square(values[rows]), axis=1)[:, -1]
    return norms


@dataclass(frozen=True, eq=False)
class Points:
    """Rows of features with their squared norms."""

    values: Matrix
    norms: Floats

    @classmethod
    def of(cls, values: Matrix, unseen_norms: Floats | float = 0.0) -> "Points":
        """`unseen_norms` is each row's squared norm in features that training never saw."""
        return cls(values, squared_norms(values) + unseen_norms)

    def __len__(self) -> int:
        return len(self.norms)

    def __getitem__(self, rows: Any) -> "Points":
        return Points(self.values[rows], self.norms[rows])

    @cached_property
    def by_feature(self) -> Singles:
        """The values in single precision, transposed so that each feature is contiguous."""
        return np.ascontiguousarray(dense(self.values).T, dtype=np.float32)

    @cached_property
    def steps(self) -> Steps:
        """The features that have few values, in the form that speeds up Manhattan distances."""
        return steps_of(self.by_feature, self.norms.dtype)

    def stored_numbers(self) -> int:
        return int(stored_values(self.values).size)

    def total_variance(self) -> float:
        """The mean squared distance from the centre, or 1 if all the points coincide."""
        return float(column_variances(self.values).sum()) or 1.0

    @property
    def unseen_norms(self) -> Floats:
        return self.norms - squared_norms(self.values)
