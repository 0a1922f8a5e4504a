"""Coding and scaling, learned from training rows alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from boostsvm.data.dataset import Dataset, Schema
from boostsvm.data.infer.drift import overall_span
from boostsvm.data.preprocessing.coding import Coding
from boostsvm.data.preprocessing.columns import with_gaps_marked
from boostsvm.data.preprocessing.offsets import OffsetFeatures
from boostsvm.data.preprocessing.scaling import Scaling
from boostsvm.support import arrays
from boostsvm.support.arrays import Floats, Ints, Matrix

# These kernels give the same SVM when a constant is added to a feature.
_SHIFT_INVARIANT_KERNELS = ("rbf", "linear")
# Where no feature spans this much, even the grid's largest γ makes all rows look alike.
_TINY_RANGE = 0.1


def values_need_scaling(features: Matrix) -> bool:
    """Whether the values leave [-1, 1], or fill only a sliver of it."""
    low, high = overall_span(features)
    widest = np.ptp(features, axis=0).max(initial=0) if arrays.is_dense(features) else high - low
    return bool(low < -1 or high > 1 or 0 < widest < _TINY_RANGE)


def needs_scaling(data: Dataset) -> bool:
    """Whether --scale auto scales these training rows. It always scales a table."""
    return data.schema.kind == "table" or values_need_scaling(data.features)


def _chosen_scale(data: Dataset, scale: str) -> str:
    if scale != "auto":
        return scale
    return "minmax" if needs_scaling(data) else "none"


def _coded(data: Dataset, coding: Coding | None, memory: int) -> OffsetFeatures:
    if coding is None:
        return OffsetFeatures.of(data.features)
    return coding.apply(data.features, memory)


@dataclass(frozen=True, eq=False)
class Preprocessor:
    # The way of scaling that was used. It is never "auto".
    scale: str
    # Only a table has a coding.
    coding: Coding | None
    scaling: Scaling | None
    # Whether it passes the columns on as they are, for a model whose views code and scale them.
    keeps_columns: bool = False

    @classmethod
    def keeping_columns(cls, data: Dataset, scale: str) -> Self:
        return cls(_chosen_scale(data, scale), None, None, keeps_columns=True)

    @classmethod
    def fitted(
        cls, data: Dataset, scale: str, memory: int, kernel: str | None = None
    ) -> tuple[Self, Matrix, Floats]:
        """The preprocessor learned from training rows, followed by what `apply` gives for them.

        Without a `kernel`, the result suits every kernel.
        """
        scale = _chosen_scale(data, scale)
        coding = Coding.learn(data) if data.schema.kind == "table" else None
        coded = _coded(data, coding, memory)
        may_shift = kernel in _SHIFT_INVARIANT_KERNELS
        scaling = None if scale == "none" else Scaling.learn(coded, scale, may_shift)
        learned = cls(scale, coding, scaling)
        return learned, *learned._scale(coded, data, memory)

    def apply(self, data: Dataset, memory: int) -> tuple[Matrix, Floats]:
        """The features that SVMs see, and each row's squared norm in those that training lacked."""
        if self.keeps_columns:
            return with_gaps_marked(data.features), np.zeros(len(data))
        return self._scale(_coded(data, self.coding, memory), data, memory)

    def _scale(self, coded: OffsetFeatures, data: Dataset, memory: int) -> tuple[Matrix, Floats]:
        if self.scaling is None:
            return coded.values(memory), data.unseen_norms
        # Like svm-scale, scaling drops the features that training never saw.
        return self.scaling.apply(coded, memory), np.zeros(len(data))

    def indices(self, known: Ints, scaled: bool = True) -> Ints:
        """Each feature's LIBSVM index, given the schema's. Scaling drops the constant features."""
        if self.coding is not None:
            known = np.arange(1, len(self.coding.sources) + 1)
        return known[self.scaling.features] if scaled and self.scaling else known

    def width(self, schema: Schema) -> int:
        """The number of features that `apply` gives."""
        if self.keeps_columns and schema.kind == "table":
            return len(schema.columns)
        return len(self.indices(schema.indices))

    def describe(self) -> str:
        if self.keeps_columns:
            return "by each member's own view of the columns"
        if self.scaling is not None and self.scaling.keeps_zeros:
            return f"{self.scale}, keeping zeros zero because the data is wide and sparse"
        return self.scale
