"""What the learned metric lowers: the leave-one-out error of a Laplace kernel on a batch of rows.

For squared error, that has a closed form. With A the kernel plus the noise on its diagonal, and
α = A⁻¹ y, row i is missed by α_i / (A⁻¹)_ii when it is left out. This only shapes a view: the
members that use the view are solved by LIBSVM.
"""

import numpy as np

from boostsvm.svm.featurewise import Singles

# This constant in the kernel plays the part of an SVM's bias.
_BIAS_VARIANCE = 0.5
# Rows that are closer than this are copies. The kernel has no gradient between them.
_LEAST_DISTANCE = 2e-3
# NumPy inverts a matrix up to this size itself.
_SMALL_MATRIX = 40
# The error that scales the gradients moves by this share towards that of each new batch.
_ERROR_UPDATE = 0.3


def _inverse_factor(matrix: Singles) -> Singles:
    """L⁻¹, where L Lᵀ is the matrix. By halves, it takes a fifth of the time of NumPy's inverse."""
    if len(matrix) <= _SMALL_MATRIX:
        return np.linalg.inv(np.linalg.cholesky(matrix))
    half = len(matrix) // 2
    inverse = np.zeros_like(matrix)
    upper = _inverse_factor(matrix[:half, :half])
    below = matrix[half:, :half] @ upper.T
    lower = _inverse_factor(matrix[half:, half:] - below @ below.T)
    inverse[:half, :half] = upper
    inverse[half:, half:] = lower
    inverse[half:, :half] = -lower @ (below @ upper)
    return inverse


def _distances(points: Singles) -> Singles:
    # In single precision, rounding would part copies of a row that lie far from the centre.
    exact = points.astype(float)
    squares = exact @ exact.T
    norms = squares.diagonal() / 2
    squares -= norms
    squares -= norms[:, None]
    return np.sqrt(np.maximum(-2 * squares.astype(np.float32), 1e-12))


class LeaveOneOut:
    def __init__(self) -> None:
        self._error: float | None = None

    def gradients(self, points: Singles, targets: Singles, noise: float) -> tuple[Singles, float]:
        """How fast the log of the RMS error falls as each point moves, and as log noise rises.

        `points` and `targets` each have a row for every row of the batch.
        """
        points = points - points.mean(axis=0)
        distances = _distances(points)
        kernel = np.exp(-distances)
        system = kernel + np.float32(_BIAS_VARIANCE)
        np.fill_diagonal(system, 1 + _BIAS_VARIANCE + noise)
        factor = _inverse_factor(system)
        inverse = factor.T @ factor

        alphas = inverse @ (targets - targets.mean(axis=0))
        diagonal = inverse.diagonal()[:, None]
        misses = alphas / diagonal
        # A batch of easy rows has almost no error, and would otherwise get a huge gradient.
        error = float((misses**2).sum()) + 1e-6
        before = error if self._error is None else self._error
        self._error = before + _ERROR_UPDATE * (error - before)

        # This is how fast the error falls as each entry of A rises.
        pulls = inverse @ (misses / diagonal)
        stretched = inverse * np.sqrt(2 * (misses**2 / diagonal).sum(axis=1))
        by_entry = np.hstack([pulls, alphas]) @ np.hstack([alphas, pulls]).T
        by_entry -= stretched @ stretched.T
        by_noise = float(np.trace(by_entry)) * noise / 2

        by_entry *= kernel
        by_entry /= distances
        by_entry[distances < _LEAST_DISTANCE] = 0
        by_point = by_entry @ points - by_entry.sum(axis=1)[:, None] * points
        return by_point / self._error, by_noise / self._error
