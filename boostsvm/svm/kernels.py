"""LIBSVM's four kernels and three more, computed for a block of rows at a time.

Each kernel is a function of one measure between two rows, such as their dot product. The matrix
of that measure is called the base. It does not depend on γ, so a search computes it only once.
"""

from dataclasses import dataclass

import numpy as np

from boostsvm.errors import BoostSVMError, option
from boostsvm.options.settings import Settings
from boostsvm.support import limits
from boostsvm.support.arrays import Floats, dense, spans
from boostsvm.svm.featurewise import manhattan_distances, overlaps
from boostsvm.svm.points import Points, squared_norms

# Laplace's kernel is exp(−γ d) of the Euclidean distance d, and Manhattan's is the same of the
# L1 distance. The overlap is the share of features that are equal.
MEASURES = {
    "linear": "product",
    "polynomial": "product",
    "sigmoid": "product",
    "rbf": "squared distance",
    "laplace": "squared distance",
    "manhattan": "absolute distance",
    "overlap": "overlap",
}
# Past this γ·‖x‖², ‖a‖² + ‖b‖² − 2 a·b loses digits that the RBF kernel needs.
_CANCELLATION_LIMIT = 1e7
# The rounding error of such a squared distance is at most this share of the two norms.
_ROUNDING_SHARE = 1e-13
# In double precision, exp(−x) is 0 from this x on.
_UNDERFLOW_EXPONENT = 750
# Differences between rows are taken for about this many values at a time.
_BLOCK_VALUES = 1_000_000


def _raise_in_place(values: Floats, degree: int) -> Floats:
    """By repeated squaring in LIBSVM's order, which gives the same last bits."""
    power = values.copy()
    values[...] = 1.0
    with np.errstate(over="ignore"):
        while degree:
            if degree % 2:
                values *= power
            power *= power
            degree //= 2
    return values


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
        if self.name == "polynomial":
            return self.coef0 >= 0
        return self.name != "sigmoid"

    @property
    def is_sound(self) -> bool:
        """Whether a kernel read from a file has a known name, and parameters within bounds."""
        return (
            self.name in MEASURES
            and 0 <= self.gamma < np.inf
            and abs(self.coef0) <= limits.MAGNITUDE
            and 0 <= self.degree <= limits.DEGREE
        )

    def loses_precision(self, points: Points) -> bool:
        """Whether the points lie so far from 0 that their dot products hide their distances."""
        return self.name == "rbf" and self.gamma * points.norms.max(initial=0) > _CANCELLATION_LIMIT

    def refuse_overflow(self, points: Points) -> None:
        """LIBSVM's solver keeps kernel values in single precision, so they must fit in that."""
        if self.measure != "product":
            return
        extreme_products = points.norms.max() * np.array([1.0, -1.0])
        extreme_values = self.from_base(extreme_products, out=extreme_products)
        if abs(extreme_values).max() > np.finfo(np.float32).max:
            raise BoostSVMError(
                f"the {self.name} kernel overflows LIBSVM's numbers on this data; "
                f"use {option('scale', 'minmax')}, or a smaller gamma or degree"
            )

    def base(self, left: Points, right: Points) -> Floats:
        """The kernel's measure between each left row and each right row."""
        if self.measure == "product":
            return dense(left.values @ right.values.T)
        if self.measure == "absolute distance":
            return manhattan_distances(left.by_feature, left.steps, right.by_feature)
        if self.measure == "overlap":
            return overlaps(left.by_feature, right.by_feature, left.norms.dtype)
        distances = dense((left.values * -2.0) @ right.values.T)
        distances += left.norms[:, None]
        distances += right.norms
        return distances

    def base_diagonal(self, points: Points) -> Floats:
        """The measure between each row and itself, free of the rounding errors of `base`."""
        if self.measure == "product":
            return points.norms
        return np.full(len(points), 1.0 if self.measure == "overlap" else 0.0)

    def from_base(self, base: Floats, out: Floats) -> Floats:
        """The kernel's values, written to `out`, which may be `base` itself."""
        if self.name == "laplace":
            # Rounding can leave a squared distance just below 0.
            base = np.sqrt(np.abs(base, out=out), out=out)
        if self.name in ("rbf", "laplace", "manhattan"):
            np.multiply(base, -self.gamma, out=out)
            return np.exp(out, out=out)
        if self.name in ("linear", "overlap"):
            out[...] = base
            return out
        np.multiply(base, self.gamma, out=out)
        out += self.coef0
        if self.name == "sigmoid":
            return np.tanh(out, out=out)
        return _raise_in_place(out, self.degree)

    def between(self, left: Points, right: Points) -> Floats:
        """The kernel's value for each left row and each right row."""
        base = self.base(left, right)
        if self.loses_precision(left):
            self._recompute_close_pairs(base, left, right)
        return self.from_base(base, out=base)

    def _recompute_close_pairs(self, distances: Floats, left: Points, right: Points) -> None:
        """Sum squared differences, as svm-predict does, wherever the kernel may be above 0."""
        rounding = _ROUNDING_SHARE * (left.norms[:, None] + right.norms)
        rows, columns = np.nonzero(self.gamma * (distances - rounding) < _UNDERFLOW_EXPONENT)
        unseen_norms = right.unseen_norms
        for block in spans(len(rows), _BLOCK_VALUES // (left.values.shape[1] + 1)):
            differences = left.values[rows[block]] - right.values[columns[block]]
            exact = squared_norms(differences) + unseen_norms[columns[block]]
            distances[rows[block], columns[block]] = exact


def kernel_of(settings: Settings, gamma: float) -> Kernel:
    return Kernel(settings.kernel, gamma, settings.degree, settings.coef0)
