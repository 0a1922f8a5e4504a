"""The scores that cell members add up, and the loss whose slopes they are fitted to."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from boostsvm.methods.boost_plus.task import class_sizes
from boostsvm.support.arrays import Floats, Ints

# A class's score counts only up to this size, so that its exponential fits single precision.
_LARGEST_SCORE = 30
# Even a row that the scores are sure of keeps this curvature.
_LEAST_CURVATURE = 1e-6
# Residuals count as at least this large, in the target's standard deviations.
_LEAST_RESIDUAL = 1e-6


class Scores(ABC):
    """By class and row. The training rows come first, and then the held-out rows."""

    def __init__(self, intercepts: Floats, weights: Floats, training_rows: int) -> None:
        self.intercepts = intercepts
        self.values = np.repeat(intercepts[:, None].astype(np.float32), len(weights), axis=1)
        self._weights = weights
        self._held_out = slice(training_rows, None)

    def add(self, output: int, steps: NDArray[np.float32]) -> None:
        self.values[output] += steps

    @abstractmethod
    def derivatives(self, output: int, rows: slice) -> tuple[Floats, Floats, float]:
        """Those rows' slopes and curvatures, and the unit of the steps that they imply."""

    @abstractmethod
    def held_out_loss(self) -> float: ...


class NumberScores(Scores):
    """Squared error. Residuals are measured in their own spread, as a grid's gain assumes."""

    def __init__(self, targets: Floats, weights: Floats, training_rows: int) -> None:
        super().__init__(np.zeros(1), weights, training_rows)
        self._targets = targets

    def derivatives(self, output: int, rows: slice) -> tuple[Floats, Floats, float]:
        weights = self._weights[rows]
        residuals = self._targets[rows] - self.values[0, rows]
        slopes = weights * residuals
        spread = max(float(np.sqrt(slopes @ residuals / weights.sum())), _LEAST_RESIDUAL)
        return slopes / spread, weights, spread

    def held_out_loss(self) -> float:
        residuals = self._targets[self._held_out] - self.values[0, self._held_out]
        return float(self._weights[self._held_out] @ residuals**2)


class ClassScores(Scores):
    """Log loss, with each class's probability in proportion to the exponential of its score."""

    def __init__(self, targets: Ints, classes: int, weights: Floats, training_rows: int) -> None:
        sizes = class_sizes(targets[:training_rows], weights[:training_rows], classes)
        super().__init__(np.log(sizes / sizes.sum()), weights, training_rows)
        self._targets = targets
        self._odds = np.exp(self.values)

    def add(self, output: int, steps: NDArray[np.float32]) -> None:
        super().add(output, steps)
        np.exp(self.values[output].clip(-_LARGEST_SCORE, _LARGEST_SCORE), out=self._odds[output])

    def derivatives(self, output: int, rows: slice) -> tuple[Floats, Floats, float]:
        odds = self._odds[:, rows]
        weights = self._weights[rows]
        chances = odds[output] / odds.sum(axis=0)
        errors = (self._targets[rows] == output) - chances
        return weights * errors, weights * (chances * (1 - chances) + _LEAST_CURVATURE), 1.0

    def held_out_loss(self) -> float:
        odds = self._odds[:, self._held_out]
        targets = self._targets[self._held_out]
        own_odds = odds[targets, np.arange(len(targets))]
        return float(self._weights[self._held_out] @ np.log(odds.sum(axis=0) / own_odds))
