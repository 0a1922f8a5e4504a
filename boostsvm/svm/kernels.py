"""LIBSVM's four kernels and three more, computed a block at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from boostsvm.errors import BoostSVMError, option
from boostsvm.support import limits
from boostsvm.support.arrays import (
    Flags,
    Floats,
    Ints,
    Matrix,
    column_variances,
    dense,
    is_dense,
    spans,
)

# Past this γ·‖x‖², norms minus dot products lose the digits that the RBF kernel needs.
_CANCELLATION_LIMIT = 1e7
# What each kernel is a function of. Laplace's is exp(−γ d), Manhattan's the same of the L1
# distance, and the overlap is the share of equal features.
MEASURES = {
    "linear": "product",
    "polynomial": "product",
    "sigmoid": "product",
    "rbf": "squared distance",
    "laplace": "squared distance",
    "manhattan": "absolute distance",
    "overlap": "overlap",
}
_CACHED_BYTES = 1 << 18
_FEW_STEPS, _STEP_ENTRIES = 4, 1 << 18

Singles: TypeAlias = NDArray[np.float32]


def _squared_norms(values: Matrix) -> Floats:
    # Summed left to right, as in LIBSVM: the solver reads the diagonal in full precision.
    if not is_dense(values):
        return values.multiply(values) @ np.ones(values.shape[1])
    norms = np.zeros(len(values))
    if values.shape[1]:
        for rows in spans(len(values), 65_536 // values.shape[1]):
            norms[rows] = np.cumsum(np.square(values[rows]), axis=1)[:, -1]
    return norms


class _Steps(NamedTuple):
    """The features that have few values, each as its least value and steps up to the others."""

    is_stepped: Flags
    floors: Singles
    # By step: its feature and its ends; and by row and step, whether the row is above it.
    features: Ints
    lows: Singles
    highs: Singles
    taken: Floats


@dataclass(frozen=True, eq=False)
class Points:
    """Rows of features with their squared norms."""

    values: Matrix
    norms: Floats

    @classmethod
    def of(cls, values: Matrix, unseen_norms: Floats | float = 0.0) -> "Points":
        """`unseen_norms` is each row's squared norm in features that training never saw."""
        return cls(values, _squared_norms(values) + unseen_norms)

    def __len__(self) -> int:
        return len(self.norms)

    def __getitem__(self, rows: Any) -> "Points":
        return Points(self.values[rows], self.norms[rows])

    @cached_property
    def by_feature(self) -> Singles:
        return np.ascontiguousarray(dense(self.values).T, dtype=np.float32)

    @cached_property
    def steps(self) -> _Steps:
        values = np.sort(self.by_feature, axis=1)
        rises = values[:, 1:] > values[:, :-1]
        # A step costs about as much as a dozen rows do.
        is_stepped = rises.sum(axis=1) < min(_FEW_STEPS + 1, len(self) // 16)
        features, places = np.nonzero(rises & is_stepped[:, None])
        lows, highs = values[features, places, None], values[features, places + 1, None]
        taken = (self.by_feature[features] > lows).T.astype(self.norms.dtype)
        return _Steps(
            is_stepped, values[is_stepped, :1].reshape(-1, 1), features, lows, highs, taken
        )

    def total_variance(self) -> float:
        """The mean squared distance from the centre, or 1 if all the points are one."""
        return float(column_variances(self.values).sum()) or 1.0

    @property
    def unseen_norms(self) -> Floats:
        return self.norms - _squared_norms(self.values)


def _summed(operation: np.ufunc, left: Singles, right: Singles, kind: type) -> NDArray[Any]:
    """Σ operation(a, b) over the features, for all pairs of rows, in blocks that fit the cache."""
    sums: NDArray[Any] = np.zeros((left.shape[1], right.shape[1]), kind)
    for rows in spans(len(sums), _CACHED_BYTES // (1 + sums[:1].nbytes)):
        total, term = sums[rows], np.empty_like(sums[rows])
        # Writing truths as such spares a conversion.
        out = term.view(bool) if kind is np.uint8 else term
        for own, other in zip(left[:, rows, None], right, strict=True):
            operation(own, other, out=out)
            total += term
    return sums


def _manhattan(left: Points, right: Points) -> Floats:
    """|a − b| = 2 max(a, b) − a − b, which takes one pass fewer.

    Where a has few values, max(a, b) is the sum of the steps up to a, as far as they are above b,
    and so a matrix product.
    """
    steps, precision, others = left.steps, left.norms.dtype, right.by_feature
    is_stepped = steps.is_stepped
    maxima = _summed(np.maximum, left.by_feature[~is_stepped], others[~is_stepped], np.float32)
    base = maxima.astype(precision, copy=False)
    for part in spans(len(steps.features), _STEP_ENTRIES // (1 + len(right))):
        rises = np.maximum(others[steps.features[part]], steps.lows[part], dtype=precision)
        np.subtract(steps.highs[part], rises, out=rises)
        base += steps.taken[:, part] @ np.maximum(rises, 0, out=rises)
    base *= 2
    floors = np.maximum(others[is_stepped], steps.floors).sum(axis=0, dtype=precision)
    base += 2 * floors - others.sum(axis=0, dtype=precision)
    base -= left.by_feature.sum(axis=0, dtype=precision)[:, None]
    return base


@dataclass(frozen=True)
class Kernel:
    name: str
    gamma: float
    degree: int = 3
    coef0: float = 0.0

    @property
    def measure(self) -> str:
        return MEASURES[self.name]

    @property
    def is_convex(self) -> bool:
        """Whether the kernel is positive semi-definite, which makes the SVM's problem convex."""
        return self.name != "sigmoid" and (self.name != "polynomial" or self.coef0 >= 0)

    @property
    def is_sound(self) -> bool:
        """Whether a kernel from a file is one that svm-train could have used."""
        is_moderate = 0 <= self.gamma < np.inf and abs(self.coef0) <= limits.MAGNITUDE
        return self.name in MEASURES and is_moderate and 0 <= self.degree <= limits.DEGREE

    def cancels(self, points: Points) -> bool:
        return self.name == "rbf" and self.gamma * points.norms.max(initial=0) > _CANCELLATION_LIMIT

    def refuse_overflow(self, points: Points) -> None:
        if self.measure == "product":
            extremes = points.norms.max() * np.array([1.0, -1.0])
            if abs(self.from_base(extremes, out=extremes)).max() > np.finfo(np.float32).max:
                raise BoostSVMError(
                    f"the {self.name} kernel overflows LIBSVM's numbers on this data; "
                    f"use {option('scale', 'minmax')}, or a smaller gamma or degree"
                )

    def base(self, left: Points, right: Points) -> Floats:
        """What every γ shares: the kernel's measure between the rows."""
        if self.measure == "product":
            return dense(left.values @ right.values.T)
        if self.measure == "absolute distance":
            return _manhattan(left, right)
        if self.measure == "overlap":
            width = left.values.shape[1]
            kind = np.uint8 if width < 256 else np.float32
            equal = _summed(np.equal, left.by_feature, right.by_feature, kind)
            return np.divide(equal, width, dtype=left.norms.dtype)
        base = dense((left.values * -2.0) @ right.values.T)
        base += left.norms[:, None]
        base += right.norms
        return base

    def base_diagonal(self, points: Points) -> Floats:
        if self.measure == "product":
            return points.norms
        return np.full(len(points), float(self.measure == "overlap"))

    def from_base(self, base: Floats, out: Floats) -> Floats:
        if self.name == "laplace":
            base = np.sqrt(np.abs(base, out=out), out=out)
        if self.measure.endswith("distance"):
            return np.exp(np.multiply(base, -self.gamma, out=out), out=out)
        if self.name in ("linear", "overlap"):
            out[...] = base
            return out
        np.multiply(base, self.gamma, out=out)
        out += self.coef0
        if self.name == "sigmoid":
            return np.tanh(out, out=out)
        # Repeated squaring, in LIBSVM's order, gives its last bits.
        power, degree = out.copy(), self.degree
        out[...] = 1.0
        with np.errstate(over="ignore"):
            while degree:
                if degree % 2:
                    out *= power
                power *= power
                degree //= 2
        return out

    def between(self, left: Points, right: Points) -> Floats:
        base = self.base(left, right)
        if self.cancels(left):
            self._recompute_close_pairs(base, left, right)
        return self.from_base(base, out=base)

    def _recompute_close_pairs(self, distances: Floats, left: Points, right: Points) -> None:
        """Use differences, as svm-predict does, wherever the kernel may not be negligible."""
        rounding = 1e-13 * (left.norms[:, None] + right.norms)
        rows, columns = np.nonzero(self.gamma * (distances - rounding) < 750)
        unseen_norms = right.unseen_norms
        for part in spans(len(rows), 1_000_000 // (left.values.shape[1] + 1)):
            difference = left.values[rows[part]] - right.values[columns[part]]
            distances[rows[part], columns[part]] = (
                _squared_norms(difference) + unseen_norms[columns[part]]
            )
